"""Releases, paid votes and audit labels that earlier versions stored. Never remake an archive."""

import json
import shutil
from pathlib import Path

import datasets
import pytest

import diagrambank
from diagrambank_builder.cascade.settings import Settings
from diagrambank_builder.cascade.votes import open_votes
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_release.format.release import Release
from stored.make import run


@pytest.fixture(autouse=True, params=sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path, monkeypatch):
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)


def test_the_release_verifies_and_loads():
    run("verify")
    for rows in (datasets.load_dataset("diagrambank"), diagrambank.load()):
        assert sorted(row["image"] is None for row in rows["train"]) == [False, False, True, True]


def test_it_can_be_built_onto_and_its_takedown_holds():
    run("build", SAMPLE / "late-clients.pdf", SAMPLE / "haze-removal.pdf", "--recipe", "default", "--private")
    run("verify")
    assert len(diagrambank.load(require_image=True)["train"]) == 3


def test_the_paid_votes_are_still_found():
    manifest = Release.open(Path("diagrambank")).manifest
    cascade = Settings.model_validate(manifest.recipes[manifest.recipe]["cascade"])
    figure = diagrambank.load()["train"][0] | {"votes": []}
    with open_votes(Path(".diagrambank")) as votes:
        assert votes.answers(figure, cascade) == {"voter_1": "diagram", "voter_2": "diagram"}


def test_the_audits_labels_are_still_read():
    [labeller] = json.loads(run("audit", "report", "--json"))["labellers"]
    assert (labeller["name"], labeller["labels"]) == ("always-diagram", 4)
