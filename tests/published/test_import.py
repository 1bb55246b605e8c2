import json
import shutil
import time
from datetime import date
from pathlib import Path
from unittest.mock import Mock

import datasets
import flask
import pytest
from click.testing import CliRunner

import diagrambank
import fake_hub
from diagrambank_builder import build
from diagrambank_builder.importer import Options, import_published
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_cli.main import main
from diagrambank_common.errors import UserError
from diagrambank_release.maintain.removal import take_down
from diagrambank_release.reports.verify import verify
from made_up_rows import files_of, rows_of
from published_dataset import png, publish, record, unpack

RECORDS = [
    record("aB3", "1"),
    record("aB3", "A.4", clip_type="plot", cascade_path="t2_vlm_consensus_gpt_confirmed", figure_context=""),
    record("old", year=2021, venue="NeurIPS", title="Twice", cdate="never", bibtex="@broken{"),
    record("twin", year=2021, venue="NeurIPS", title="Twice", decision="Accept (Oral)"),
    record("twin", "2", year=2021, venue="NeurIPS", title="Twice", decision="Accept (Oral)"),
]
IDS = {"aB3_fig1", "aB3_figA-4", "old_fig1", "old_fig2"}


def imported(source="published", **options):
    release = import_published(Options(source, workers=1, **options)).release
    assert verify(release.folder) == []
    return release


def images():
    rows = diagrambank.load(streaming=True)["train"].decode(False)
    return {row["figure_id"]: row["image"]["bytes"] for row in rows if row["image"]}


def test_a_private_import_keeps_labels_and_images_and_merges_double_papers():
    publish(Path("published"), RECORDS)
    imported(private=True)
    rows = {row["figure_id"]: row for row in datasets.load_dataset("diagrambank", "cascade_release")["train"]}

    assert images()["old_fig2"] == png(RECORDS[4]["figure_path"]) and images().keys() == IDS
    assert {
        "authors": ["Ann Lee", "Bo Wu"],
        "author_ids": ["~Ann_Lee1"],
        "areas": ["theory, broadly"],
        "figure_context": ["First of two.", "Second."],
        "cdate": date(2023, 9, 21),
        "tldr": None,
        "cascade_path": "t1_unanimous",
        "source_url": "https://openreview.net/forum?id=aB3",
    }.items() <= rows["aB3_fig1"].items()
    assert [vote["model"] for vote in rows["aB3_fig1"]["votes"]] == ["claude-haiku-4-5", "gpt-5.4-mini"]
    assert rows["old_fig1"]["cdate"] is None and rows["old_fig1"]["bibtex"].startswith("@inproceedings")


def test_no_view_is_offered_that_would_be_incomplete():
    publish(Path("published"), RECORDS)
    output = CliRunner().invoke(main, ["import", "published", "--no-images"]).output

    assert "--private" in output and "not offered" in output
    assert {"all_clip", "high_confidence", "candidates"}.isdisjoint(
        datasets.get_dataset_config_names("diagrambank")
    )
    with pytest.raises(ValueError, match="incomplete"):
        diagrambank.load("all_clip")


def test_the_gate_holds_and_the_work_store_can_lift_it():
    publish(Path("published"), RECORDS)
    assert all(row["image_hash"] for row in rows_of(imported(), "image_hash").values())
    assert images() == {}

    shutil.rmtree("published/data")
    take_down(Path("diagrambank"), "aB3_fig1", "asked", "images")
    imported(private=True)
    assert images().keys() == IDS - {"aB3_fig1"}

    shutil.rmtree(".diagrambank")
    imported()
    assert images().keys() == IDS - {"aB3_fig1"}


@pytest.mark.parametrize("pattern", ["*", "*oral"], ids=["finished", "under way"])
def test_the_folder_that_the_authors_downloader_leaves_gives_the_same_release(pattern):
    publish(Path("published"), RECORDS)
    packed = imported(private=True, out=Path("packed"), work=Path("elsewhere"))
    unpack(Path("published"), pattern)
    assert imported(private=True).sha256 == packed.sha256 and images().keys() == IDS


def test_images_that_are_unpacked_later_are_added_and_none_is_lost():
    unpack(publish(Path("published"), RECORDS))
    first, cut, _, _, late = (Path("published", row["figure_path"]) for row in RECORDS)
    late.rename("late.png")
    cut.write_bytes(cut.read_bytes()[:100])
    imported(private=True)
    assert images().keys() == {"aB3_fig1", "old_fig1"}

    Path("late.png").rename(late)
    first.unlink()
    imported()
    assert images().keys() == IDS - {"aB3_figA-4"}


def test_a_row_cannot_name_an_image_outside_its_folder():
    unpack(publish(Path("published"), RECORDS[:1]))
    Path("published/OpenReview/figures").mkdir()
    Path("mine.png").write_bytes(png("mine"))
    stray = record("stray", figure_path="OpenReview/./figures/../../../mine.png")
    Path("published/data.jsonl").write_text(json.dumps(stray))
    imported(private=True)
    assert images() == {}


def test_from_the_hub_a_copy_of_a_withheld_figure_is_withheld(logged_in, tmp_path):
    open_paper, closed = logged_in.add("ICLR", 2025), logged_in.add("ICLR", 2022)
    records = [
        record(open_paper.id),
        record(open_paper.id, "2"),
        record(closed.id, year=2022, authors="Cy Ng"),
    ]
    files = files_of(publish(Path("published"), records, lambda path: png(Path(path).name)))
    with fake_hub.serving(tmp_path / "hub") as hub:
        hub.put("org/published", files)
        release = imported("org/published")

    assert images().keys() == {f"{open_paper.id}_fig2"}
    assert release.papers[open_paper.id]["license_source"] == "openreview"


def test_a_paper_that_was_withdrawn_since_is_imported_as_withdrawn(logged_in):
    kept, withdrawn = logged_in.add("TMLR", 2023), logged_in.add("TMLR", 2023, status="withdrawn")
    publish(Path("published"), [record(paper.id, venue="TMLR", year=2023) for paper in (kept, withdrawn)])
    assert imported().papers[withdrawn.id]["decision"] == "withdrawn"
    assert images().keys() == {f"{kept.id}_fig1"}


def test_a_hub_that_cannot_be_reached_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._http.time", Mock(wraps=time, sleep=Mock()))
    with fake_hub.serving(tmp_path / "hub") as hub:
        hub.put("org/published", files_of(publish(Path("published"), RECORDS)))
        hub.before = lambda method, path: (
            flask.Response(["{"], headers={"Content-Length": "9"}) if "/tree/" in path else None
        )
        with pytest.raises(UserError, match="the Hub could not be reached"):
            imported("org/published")


def test_rows_that_were_saved_again_with_real_lists_give_the_same_paper():
    lists = {"authors": ["Ann Lee", "Bo Wu"], "keywords": ["pruning", "vision"], "areas": ["theory, broadly"]}
    publish(Path("published"), [record("as_text"), record("as_lists", **lists)])
    for paper in imported(no_images=True).papers.values():
        assert {name: paper[name] for name in lists} == lists


def test_venue_and_year_choose_and_later_imports_add():
    publish(Path("published"), RECORDS)
    assert list(imported(venue=["neurips"], no_images=True).papers) == ["old"]
    assert list(imported(year=[2025], no_images=True).papers) == ["aB3", "old"]
    with pytest.raises(UserError, match="no rows of that venue and year"):
        imported(year=[1999])


def test_a_cut_tarball_or_a_bad_image_costs_only_its_rows_and_a_rerun_finishes():
    publish(Path("published"), RECORDS, lambda path: b"no image" if "twin/Figure2" in path else png(path))
    tarball = Path("published/data/ICLR_2025_accept_poster.tar.gz")
    whole, notes = tarball.read_bytes(), []
    tarball.write_bytes(whole[: len(whole) // 2])
    summary = import_published(Options("published", private=True, workers=1), note=notes.append)

    assert "iclr_2025_accept_poster.tar.gz: it cannot be read" in notes[0]
    assert images().keys() == {"old_fig1"} and summary.release.manifest.counts.images_not_at_hand == 3
    tarball.write_bytes(whole)
    Path("published/data/NeurIPS_2021_accept_poster.tar.gz").write_bytes(b"never read again")
    imported()
    assert images().keys() == IDS - {"old_fig2"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "line 2 is not a row"),
        ('{"platform_id": "../x"}', "line 2 .* platform_id"),
        pytest.param("[" * 2**23, "line 2 is over the limit", id="long"),
    ],
)
def test_a_bad_line_is_named(line, message):
    publish(Path("published"), RECORDS[:1])
    with Path("published/data.jsonl").open("a") as file:
        file.write(line)
    with pytest.raises(UserError, match=message):
        imported()


def test_a_harvest_builds_on_top_and_rescore_brings_all_under_one_recipe(desk, logged_in):
    known = logged_in.add("ICLR", 2025, SAMPLE / "haze-removal.pdf")
    new = logged_in.add("ICLR", 2025, SAMPLE / "gated-memory.pdf")
    publish(Path("published"), [record(known.id), record("aB3", year=2024)])
    imported(private=True)
    mixed = build.build(build.Options(["ICLR:2025"])).release

    assert dict(logged_in.served) == {new.id: 1}
    assert [mixed.papers[i]["recipe"] == "imported" for i in (known.id, "aB3", new.id)] == [True, True, False]
    assert len(mixed.manifest.recipes) == 2 and verify(mixed.folder) == []

    one = build.build(build.Options(["ICLR:2025"], rescore=True)).release
    assert len(one.manifest.recipes) == 1 and verify(one.folder) == []
    assert rows_of(one, "diagram_probability")["aB3_fig1"]["diagram_probability"] is not None
    assert imported().sha256 == one.sha256
