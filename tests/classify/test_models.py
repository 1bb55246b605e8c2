"""Naming, pinning and loading models and heads."""

import os
import subprocess
import sys

import huggingface_hub
import open_clip
import pytest
import torch
from PIL import Image
from pydantic import ValidationError

from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.classifier import Classifier, Picture
from diagrambank_builder.classify.settings import LABELS, SHIPPED_HEAD, Settings, pin
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of
from drawn_figures import encoded, flowchart
from tiny_encoder import tiny_encoder


@pytest.fixture
def tiny(tmp_path):
    return tiny_encoder(tmp_path / "model")


def python(program, **environment):
    command = [sys.executable, "-c", f"from diagrambank_builder.classify.settings import *\n{program}"]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_pinning_names_the_weights_without_torch():
    run = python("import sys; print(pin(Settings()).model_dump_json()); assert 'torch' not in sys.modules")
    assert run.returncode == 0, run.stderr
    pinned = Settings.model_validate_json(run.stdout)
    assert len(pinned.revision) == 40
    assert pinned.head_sha256 == sha256_of(SHIPPED_HEAD)


def test_pinned_settings_are_not_looked_up_again():
    for head in ("none", "auto"):
        settings = Settings(model="no such model", revision="1", head=head)
        assert pin(settings) == settings


def test_open_clips_own_name_is_the_same_model():
    alias, default = pin(Settings(model="ViT-B-16-SigLIP/webli")), pin(Settings())
    assert (alias.revision, alias.head_sha256) == (default.revision, default.head_sha256)
    with pytest.raises(UserError, match="datacomp_xl_s13b_b90k"):
        pin(Settings(model="ViT-B-32/datacomp"))


def test_a_copy_of_the_default_in_a_folder_gets_the_shipped_head():
    default = pin(Settings())
    folder, _ = checkpoints.fetch(default.model, default.revision)
    assert pin(Settings(model=str(folder))).head_sha256 == default.head_sha256


@pytest.mark.parametrize("cached", [[], [checkpoints.CONFIG], [checkpoints.CONFIG, "tokenizer_config.json"]])
def test_weights_that_another_program_cached_get_their_tokenizer(cached, tmp_path, monkeypatch):
    revision, downloads = "a" * 40, []
    snapshot = tmp_path / "models--some--model" / "snapshots" / revision
    snapshot.mkdir(parents=True)
    for name in [checkpoints.WEIGHTS[0], *cached]:
        (snapshot / name).write_text('{"hf_tokenizer_name": "some/model"}')
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda repo, **_: downloads.append(repo))
    assert checkpoints.fetch("some/model", revision)[0] == snapshot
    assert downloads == ([] if "tokenizer_config.json" in cached else ["some/model"])


def test_a_model_that_cannot_be_had_is_one_line(tmp_path):
    program = "try: pin(Settings())\nexcept UserError as error: print(error)"
    run = python(program, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert run.stdout.startswith("Cannot get the model timm/ViT-B-16-SigLIP")
    assert (run.stdout.count("\n"), run.stderr) == (1, "")


@pytest.mark.parametrize("table", [{"modle": "x"}, {"precision": "fp8"}, {"prompts": {"plot": []}}])
def test_mistakes_in_the_table_are_refused(table):
    with pytest.raises(ValidationError):
        Settings(**table)


def test_another_encoder_gets_no_head_and_open_clips_own_zero_shot_scores(tiny):
    settings = Settings(model=tiny, resize="crop", precision="fp32")
    image = flowchart(0).resize((640, 320))
    [(_, [scores])] = Classifier(settings, 1).score([(0, [Picture(encoded(image), "")])])
    assert pin(settings).head_sha256 is None
    assert (scores.diagram_probability, scores.head_label, scores.diagram_type) == (None, None, None)

    model, _, preprocess = open_clip.create_model_and_transforms(f"local-dir:{tiny}")
    with torch.no_grad():
        phrases = [open_clip.tokenize(list(getattr(settings.prompts, label))) for label in LABELS]
        labels = torch.stack([model.eval().encode_text(tokens, normalize=True).mean(0) for tokens in phrases])
        cosines = torch.cosine_similarity(model.encode_image(preprocess(image)[None]), labels)
    assert list(scores.clip.values()) == pytest.approx((100 * cosines).softmax(0).tolist(), abs=0.02)


def test_a_centre_crop_ignores_the_ends_and_a_squash_does_not(tiny):
    plain = Image.new("RGB", (300, 100), "white")
    marked = plain.copy()
    marked.paste("red", (0, 0, 90, 100))
    pictures = [Picture(encoded(image), "") for image in (plain, marked)]
    for resize, same in [("crop", True), ("squash", False)]:
        [(_, [first, second])] = Classifier(Settings(model=tiny, resize=resize), 1).score([(0, pictures)])
        assert (first == second) is same


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"head": str(SHIPPED_HEAD)}, "was not trained on"),
        ({"head": str(SHIPPED_HEAD), "head_sha256": "0"}, "not the one that the recipe pins"),
        ({"head": "missing.safetensors"}, "There is no head"),
        ({"head": __file__}, "is not a head"),
        ({"revision": "0"}, "are not revision 0"),
        ({"precision": "int8"}, "int8 needs"),
    ],
)
def test_what_does_not_fit_the_model_is_refused(tiny, table, message):
    with pytest.raises(UserError, match=message):
        Classifier(Settings(model=tiny, **table), 1)


def test_new_weights_in_a_folder_are_a_new_revision(tmp_path):
    revisions = {pin(Settings(model=tiny_encoder(tmp_path, seed))).revision for seed in (0, 0, 1)}
    assert len(revisions) == 2


def test_a_broken_folder_is_explained(tmp_path):
    with pytest.raises(UserError, match="is not an open_clip model"):
        pin(Settings(model=str(tmp_path)))
    tiny_encoder(tmp_path)
    os.truncate(tmp_path / checkpoints.WEIGHTS[0], 1000)
    with pytest.raises(UserError, match="Cannot load the model"):
        Classifier(Settings(model=str(tmp_path)), 1)


def test_a_lack_of_memory_is_not_blamed_on_the_files(tiny, monkeypatch):
    def refuse(*args, **kwargs):
        raise RuntimeError("unable to mmap 812658408 bytes from file: Cannot allocate memory (12)")

    monkeypatch.setattr(open_clip, "create_model", refuse)
    with pytest.raises(UserError, match=r"give it more memory\.$"):
        Classifier(Settings(model=tiny), 1)
