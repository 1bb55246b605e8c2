import itertools
import subprocess
import sys
import threading

import numpy as np
import pytest
import torch
from PIL import Image

from diagrambank_builder.classify.classifier import BUNDLE, Classifier, Picture
from diagrambank_builder.classify.model.zero_shot import label_vectors
from diagrambank_builder.classify.settings import DIAGRAM_TYPES, LABELS, Settings
from diagrambank_builder.classify.stage import score_columns
from diagrambank_common.errors import UserError
from diagrambank_common.threads import threaded
from drawn_figures import encoded, flowchart, line_chart

DIAGRAMS = [Picture(encoded(flowchart(seed)), "Figure 1: Overview of our model.") for seed in range(3)]
PLOTS = [Picture(encoded(line_chart(seed)), "Figure 2: Training loss by epoch.") for seed in range(7)]


@pytest.fixture(scope="module")
def classifier():
    return Classifier(Settings(), workers=2)


def scores_of(classifier, pictures):
    [(_, scores)] = classifier.score([("paper", pictures)])
    return scores


def test_diagrams_are_kept_and_always_scored_by_clip(classifier):
    for scores in scores_of(classifier, DIAGRAMS):
        assert scores.diagram_probability > 0.9
        assert scores.head_label == max(scores.clip, key=scores.clip.get) == "diagram"
        assert scores.diagram_type in DIAGRAM_TYPES[:2]


def test_a_look_stops_between_batches_after_ctrl_c(classifier, monkeypatch):
    begun, batches, encode = threading.Event(), [], classifier.encoder.encode
    monkeypatch.setattr(
        classifier.encoder, "encode", lambda *a: begun.set() or batches.append(1) or encode(*a)
    )
    look, squares = classifier.looks[-1], [torch.zeros(1, 3, 224, 224, dtype=torch.uint8)]

    def bundles():
        yield [0] * 100 * look.batch
        begun.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(threaded(lambda rows: look.take(squares, rows), bundles(), threads=1, ahead=2))
    assert 0 < len(batches) < 100


def test_plain_plots_are_settled_at_a_glance_and_their_rows_say_so(classifier):
    width, height = line_chart(0).size
    panels = Image.new("RGB", (4 * width, height))
    for place in range(4):
        panels.paste(line_chart(place), (place * width, 0))
    scores = scores_of(classifier, [Picture(encoded(panels), PLOTS[0].caption), *PLOTS[:3]])
    assert {(each.look, each.head_label) for each in scores} == {(112, "plot")}
    row = score_columns(scores[0])
    assert row["diagram_probability"] < 0.005
    assert [value for name, value in row.items() if name.startswith("clip_")] == [None] * 4


def test_the_pixels_outweigh_a_misleading_or_missing_caption(classifier):
    pictures = [
        Picture(DIAGRAMS[0].image, PLOTS[0].caption),
        Picture(DIAGRAMS[0].image, ""),
        Picture(PLOTS[0].image, DIAGRAMS[0].caption),
        Picture(PLOTS[0].image, "图 2：损失"),
    ]
    assert [scores.head_label for scores in scores_of(classifier, pictures)] == ["diagram"] * 2 + ["plot"] * 2


def test_scores_do_not_depend_on_workers_or_company(classifier, monkeypatch):
    pictures = PLOTS[:4] + DIAGRAMS + PLOTS[4:]
    together = scores_of(classifier, pictures)
    assert scores_of(classifier, pictures[::-1]) == together[::-1]
    monkeypatch.setitem(BUNDLE, classifier.device, 1)
    for workers in (1, 3):
        monkeypatch.setattr(classifier, "workers", workers)
        alone = dict(classifier.score(enumerate([picture] for picture in pictures)))
        assert [alone[index][0] for index in range(len(pictures))] == together


def test_the_head_serves_full_precision_too(classifier):
    exact = Classifier(Settings(precision="fp32", first_look=False), workers=2)
    pictures = DIAGRAMS[:2] + PLOTS[:1]
    scores = scores_of(exact, pictures)
    assert exact.precision == "fp32" and {each.look for each in scores} == {224}
    for ours, theirs in zip(scores_of(classifier, pictures), scores, strict=True):
        assert ours.diagram_probability == pytest.approx(theirs.diagram_probability, abs=0.02)
        assert ours.head_label == theirs.head_label == max(theirs.clip, key=theirs.clip.get)
        assert tuple(theirs.clip) == LABELS and sum(theirs.clip.values()) == pytest.approx(1)
    assert scores_of(exact, pictures[1:]) == scores[1:]


def test_the_heads_label_vectors_are_those_of_the_default_prompts(classifier):
    assert classifier.labels is classifier.head.labels
    assert np.allclose(classifier.labels, label_vectors(classifier.encoder.folder, Settings()), atol=1e-4)


def test_png_and_webp_score_alike_and_any_shape_is_scored(classifier):
    webp, png = (Picture(encoded(line_chart(0), kind), "") for kind in ("WEBP", "PNG"))
    odd = [
        Picture(encoded(Image.new("L", size, 255), "PNG"), "") for size in [(1, 1), (20_000, 3), (3, 20_000)]
    ]
    first, second, *rest = scores_of(classifier, [webp, png, *odd])
    assert first == second
    assert all(0 <= scores.diagram_probability <= 1 for scores in rest)


def test_papers_without_figures_come_back_and_are_read_lazily(classifier):
    numbers = itertools.count()
    results = classifier.score((number, []) for number in numbers)
    assert next(results) == (0, [])
    assert next(numbers) < 10 * BUNDLE[classifier.device]


def test_a_failing_source_stops_the_stream_with_its_error(classifier):
    def papers():
        yield "first", PLOTS[:1]
        raise UserError("the disk is full")

    with pytest.raises(UserError, match="disk is full"):
        list(classifier.score(papers()))


def with_room_for(figures, classifier, monkeypatch):
    encode = classifier.encoder.encode

    def limited(pixels, *args):
        if len(pixels) > figures:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return encode(pixels, *args)

    monkeypatch.setattr(classifier.encoder, "encode", limited)
    for look in classifier.looks:
        monkeypatch.setattr(look, "batch", look.batch)  # so that it is restored


def test_batches_shrink_until_they_fit_in_memory(classifier, monkeypatch):
    with_room_for(1, classifier, monkeypatch)
    assert [scores.head_label for scores in scores_of(classifier, [DIAGRAMS[0], PLOTS[0]])] == [
        "diagram",
        "plot",
    ]


def test_no_memory_at_all_is_explained(classifier, monkeypatch):
    with_room_for(0, classifier, monkeypatch)
    with pytest.raises(UserError, match="no room"):
        scores_of(classifier, PLOTS[:1])


def test_a_downloaded_model_loads_and_scores_offline_and_in_silence(classifier, tmp_path, monkeypatch):
    (tmp_path / "plot.webp").write_bytes(PLOTS[0].image)
    program = f"""
from diagrambank_builder.classify.classifier import Classifier, Picture, Settings
picture = Picture(open("plot.webp", "rb").read(), {PLOTS[0].caption!r})
print(dict(Classifier(Settings(), 1).score([(0, [picture])]))[0])
"""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == (f"{scores_of(classifier, PLOTS[:1])}\n", "")
