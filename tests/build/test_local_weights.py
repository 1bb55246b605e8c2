"""A head or model of the user's own: its path stays out of the release, which can still be built on."""

import json
import shutil

import pytest

from diagrambank_builder.classify.settings import SHIPPED_HEAD
from diagrambank_builder.recipe import resolve
from diagrambank_builder.store import key_of
from made_up_rows import paper, release_of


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
