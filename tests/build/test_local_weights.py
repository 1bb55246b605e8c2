"""A head or model of the user's own: its path stays out of the release, which can still be built on."""

import json
import shutil
from pathlib import Path

import pytest

from diagrambank_builder.build import Options, build
from diagrambank_builder.classify.settings import SHIPPED_HEAD
from diagrambank_builder.recipe import resolve
from diagrambank_builder.store import key_of
from made_up_rows import files_of, paper, release_of
from tiny_encoder import tiny_encoder


def recipe_in(folder):
    (folder / "encoder").mkdir(parents=True)
    for name in ("open_clip_config.json", "open_clip_model.safetensors"):
        (folder / "encoder" / name).write_text("never loaded")
    shutil.copy(SHIPPED_HEAD, folder / "mine.safetensors")
    text = f"[classify]\nmodel = '{folder / 'encoder'}'\nhead = 'mine.safetensors'"
    (folder / "recipe.toml").write_text(text)
    return folder / "recipe.toml"


def released_under(tables, folder):
    return release_of(folder / "bank", [paper("a")], recipes={"made_up": tables}).manifest


@pytest.fixture
def first(tmp_path):
    return resolve(recipe_in(tmp_path / "ann"), None).pinned(tmp_path / "work")


def test_a_release_gets_names_and_the_next_build_finds_the_files(first, tmp_path):
    assert "ann" not in json.dumps(first.for_papers())
    again = resolve(None, released_under(first.for_papers(), tmp_path)).pinned(tmp_path / "work")
    assert (again.classify, again.id) == (first.classify, first.id)
    assert again.classify.head == str(tmp_path / "ann/mine.safetensors")


def test_the_scores_hold_on_a_machine_that_has_the_files_elsewhere_or_not_at_all(first, tmp_path):
    manifest = released_under(first.for_papers(), tmp_path)
    assert resolve(None, manifest).pinned(tmp_path / "new").scoring == first.scoring
    assert resolve(recipe_in(tmp_path / "bo"), manifest).pinned(tmp_path / "new").id == first.id


def test_a_release_that_holds_paths_keeps_its_scores(first, tmp_path):
    with_paths = first.classify.model_dump(mode="json")
    manifest = released_under(first.for_papers() | {"classify": with_paths}, tmp_path)
    for name in (None, tmp_path / "ann/recipe.toml"):
        assert resolve(name, manifest).pinned(tmp_path / "work").scoring == key_of(with_paths)


def test_a_build_leaves_no_path_in_the_release_and_builds_on(desk):
    Path("own.toml").write_text(f"[classify]\nmodel = '{tiny_encoder(desk / 'encoder')}'")
    build(Options(["pdfs/late-clients.pdf"], recipe="own.toml", workers=1))
    summary = build(Options(["pdfs/haze-removal.pdf"], workers=1))
    assert (len(summary.release.papers), summary.earlier_scores) == (2, 0)
    assert "local:encoder" in Path("diagrambank/README.md").read_text()
    assert not any(bytes(desk) in data for data in files_of(desk / "diagrambank").values())
