"""Splits that do not leak, credit that is true, and counts of what is left out."""

import json
from pathlib import Path

import pytest

import diagrambank
from diagrambank import sha256
from diagrambank_release.citations.credit import credit_line
from diagrambank_release.duplicates.versions import later_versions
from diagrambank_release.exports.export import export
from diagrambank_release.exports.formats import JsonLines
from diagrambank_release.exports.rows import Selection
from diagrambank_release.index.cache import THUMBNAIL, Cache
from diagrambank_release.metadata.provenance import key_of_paper
from diagrambank_release.reports.overview import release_lines
from diagrambank_release.reports.verify import verify
from hub_steps import take_down
from made_up_rows import corpus, paper, picture, release_of, rows_of

ARXIV = {"arxiv_id": "2401.00001"}


@pytest.mark.parametrize("second", [ARXIV, {"doi": "10.48550/arXiv.2401.00001"}])
def test_versions_with_other_titles_are_on_one_side(tmp_path, second):
    papers = [paper("v1", **ARXIV), paper("v2", venue="ICML", year=2025, **second), paper("x", venue="ICML")]
    release = release_of(tmp_path / "bank", papers)
    assert list(diagrambank.load(source=release.folder, holdout="ICML")["test"]["paper_id"]) == ["x"]
    assert verify(release.folder) == []


def test_verify_finds_versions_on_two_sides(tmp_path, monkeypatch):
    monkeypatch.setattr("diagrambank_release.duplicates.versions.later_versions", lambda *_: set())
    release = release_of(tmp_path / "bank", [paper("v1", **ARXIV), paper("v2", venue="ICML", **ARXIV)])
    assert "paper v1 is in both" in verify(release.folder)[0]


def test_versions_are_joined_through_a_third():
    papers = [paper("a", **ARXIV), paper("b", title="T", authors=None), paper("c", title="T", **ARXIV)]
    assert later_versions(["a", "b", "c"], {row["paper_id"]: row for row in papers}) == {"b", "c"}


def test_a_takedown_spares_another_paper_that_has_its_id(tmp_path):
    take_down(
        release_of(tmp_path / "bank", [paper("1", authors=["Ann Lee"]), paper("2")]).folder, "1", "rows"
    )
    other = paper("1", {"looks": "new"}, title="Other", authors=["Bo Wu"], pdf_sha256="0" * 64)
    assert not rows_of(release_of(tmp_path / "bank", [other]), "link_only")["1_fig1"]["link_only"]


def test_a_takedown_from_python_clears_the_index(tmp_path):
    folder = release_of(tmp_path / "bank", [paper("a"), paper("b")]).folder
    (folder / ".index").mkdir()
    Cache(folder / ".index").put((THUMBNAIL, sha256(picture(f"{name}/1")), b"small") for name in "ab")
    take_down(folder, "a")
    assert Cache(folder / ".index").keys(THUMBNAIL) == {sha256(picture("b/1"))}


@pytest.mark.parametrize(
    ("columns", "credit"),
    [
        ({"decision_text": "Under review"}, ", submitted to MockML 2024"),
        ({"decision": "rejected"}, ", submitted to MockML 2024"),
        ({"decision": "accepted", "decision_text": "Oral"}, ", MockML 2024"),
        ({}, ", MockML 2024"),
    ],
)
def test_a_submission_is_credited_as_one(columns, credit):
    row = paper("a", **columns)
    assert credit in credit_line(row) and ("Submitted to" in row["bibtex"]) == ("submitted" in credit)


def test_the_summary_and_the_card_count_what_the_protocols_leave_out(tmp_path):
    release_of(tmp_path / "bank", corpus())
    release = release_of(tmp_path / "bank", [paper("late", {}, {}, year=2031)])
    for text in ("\n".join(release_lines(release)), (release.folder / "README.md").read_text()):
        assert "left out of temporal, for a year after 2024: 2" in text
        assert "left out of the holdouts, for want of a venue: 1" in text
        assert "left out of temporal, for want of a year: 1" in text


def test_under_a_path_with_brackets_the_summary_gives_a_line_that_works(tmp_path):
    release = release_of(tmp_path / "drafts [2025]" / "bank", [paper("a")])
    line = list(release_lines(release))[-1]
    assert "`load_dataset` cannot open it" in line
    assert len(eval(line.removeprefix("Load it with: ").partition(". `")[0])["train"]) == 1


def test_an_export_withholds_the_copies_of_a_figure_that_was_withdrawn_since(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    original, copier = paper("first", year=2020, authors=["Ann Lee"]), paper("copier", {"looks": "first/1"})
    release_of(Path("public"), [original, copier, paper("other")])
    release_of(Path("private"), [original], kind="private", withdrawn={key_of_paper(original): None})
    export(Path("public"), Path("out"), JsonLines(), Selection())
    rows = map(json.loads, Path("out/train.jsonl").read_text().splitlines())
    assert [row["paper_id"] for row in rows if row["image"]] == ["other"]
