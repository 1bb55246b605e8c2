"""Releases, paid votes and audit labels that earlier versions stored. Never remake an archive."""

import json
import shutil
from pathlib import Path

import datasets
import mlcroissant
import pytest

import diagrambank
from diagrambank_builder.cascade.settings import Settings
from diagrambank_builder.cascade.votes import open_votes
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_release.format.release import Release
from diagrambank_release.write.assemble import amend
from made_up_rows import paper, release_of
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
    _, *given = Path("labels.csv").read_text().splitlines()
    assert (labeller["name"], labeller["labels"]) == ("always-diagram", len(given))


def test_adding_a_paper_rewrites_no_shard_and_older_shards_read_null():
    before = Release.open(Path("diagrambank")).manifest
    release_of(
        Path("diagrambank"), [paper("later", {"image_signature": "AAAA"}, year=2030, recipe=before.recipe)]
    )
    after = Release.open(Path("diagrambank")).manifest
    assert after.format == diagrambank.FORMAT and {s.path for s in before.shards} < {
        s.path for s in after.shards
    }
    assert {shard.contents for shard in before.shards} < {shard.contents for shard in after.shards}
    run("verify")
    run("export", "jsonl", "--out", "rows")

    some = ["year", "image_signature"]
    loaded = [
        datasets.load_dataset("diagrambank", split="train"),
        diagrambank.load(split="train"),
        diagrambank.load(split="train", columns=some),
        diagrambank.load(split="train", columns=some, streaming=True),
    ]
    for rows in loaded:
        assert {row["year"] == 2030: bool(row["image_signature"]) for row in rows}[True]
        assert before.format > 1 or not any(row["image_signature"] for row in rows if row["year"] != 2030)


def test_its_shards_hash_as_they_did(monkeypatch):
    monkeypatch.setattr("diagrambank_release.write.changes._as_released", lambda *_: ())
    release = Release.open(Path("diagrambank"))
    assert amend(release).manifest.shards == release.manifest.shards


def test_a_build_with_its_pdfs_fills_in_the_new_columns():
    run("build", SAMPLE / "gated-memory.pdf", "--recipe", "default")
    run("verify")
    rows = diagrambank.load(split="train", require_image=True)
    assert all(all(rows[name]) for name in ("image_signature", "caption_text", "section_text"))


def test_captions_that_the_old_rule_let_pass_are_judged_again(monkeypatch):
    monkeypatch.setattr("diagrambank_release.format.upgrade.is_reproduced", lambda text: "Figure 1" in text)
    release = Release.open(Path("diagrambank"))
    rows = amend(release).candidates(["figure_number", "link_only"]).to_pylist()
    assert release.manifest.format > 1 or all(row["link_only"] for row in rows if row["figure_number"] == "1")
    run("verify")


def test_croissant_reads_a_release_that_mixes_older_shards_with_new_ones():
    recipe = Release.open(Path("diagrambank")).manifest.recipe
    release_of(Path("diagrambank"), [paper("later", year=2030, recipe=recipe)])
    assert len([*mlcroissant.Dataset("diagrambank/croissant.json").records("cascade_release")]) == 5
