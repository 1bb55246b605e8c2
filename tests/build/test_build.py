"""Whole builds of the sample's papers, through the real extractor and model."""

import csv
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import pymupdf
import pytest
from click.testing import CliRunner

import diagrambank
from diagrambank_builder.build import Options, build
from diagrambank_builder.recipe import Recipe
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_builder.vector.stage import Task, vectorize_figure
from diagrambank_cli.main import main
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import locked
from diagrambank_release.format.release import Release
from diagrambank_release.reports.verify import verify
from made_up_rows import files_of, rows_of

UNLICENSED = "pdfs/late-clients.pdf"


def run(*args):
    return CliRunner().invoke(main, args, catch_exceptions=False)


def images_in(folder="diagrambank"):
    return sum(shard.images for shard in Release.open(Path(folder)).manifest.shards)


def papers_in(folder="diagrambank"):
    return list(Release.open(Path(folder)).papers.values())


def test_the_sample_fills_every_config_but_rejected(built_sample, monkeypatch):
    monkeypatch.chdir(built_sample)
    assert set(datasets.get_dataset_config_names("diagrambank")) == {
        *("cascade_release", "all_clip", "high_confidence", "temporal", "confidence", "candidates", "vector"),
        *("holdout_sampleconf", "holdout_mockml", "holdout_demovision"),
    }
    rows = datasets.load_dataset("diagrambank", "cascade_release", split="train")

    assert verify("diagrambank") == []
    assert len(rows) == 10
    for row in rows:
        assert row["figure_caption"].startswith(f"Figure {row['figure_number']}") and row["figure_context"]
        assert row["abstract"] and row["bibtex"].startswith("@inproceedings") and row["diagram_type"]
        if row["license"]:
            assert row["image"].size == (row["width"], row["height"]) and row["figure_text"]
            assert "Sample Author" not in row["figure_text"]
        else:
            assert (row["image"], row["figure_text"]) == (None, None)


def test_fresh_builds_give_the_same_bytes_with_any_workers(built_sample, tmp_path):
    build(Options(out=tmp_path / "out", work=tmp_path / "work", workers=1))
    assert files_of(tmp_path / "out") == files_of(built_sample / "diagrambank")


def test_a_rerun_loads_no_model_opens_no_pdf_and_touches_no_file(desk):
    build(Options(["pdfs"]))
    dates = {path: path.stat().st_mtime_ns for path in Path("diagrambank").rglob("[!.]*") if path.is_file()}
    code = (
        "from diagrambank_builder.build import *; import sys; build(Options(['pdfs'])); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout

    assert {"torch", "open_clip", "pymupdf"}.isdisjoint(modules.split())
    assert dates == {path: path.stat().st_mtime_ns for path in dates}


def test_papers_are_added_and_leave_only_by_prune(desk):
    build(Options(["pdfs/gated-memory.pdf"]))
    shutil.rmtree(".diagrambank/cache/crops")  # the release alone is enough to build onto
    build(Options(["pdfs/haze-removal.pdf"]))
    assert len(papers_in()) == 2 and verify("diagrambank") == []

    assert build(Options(["pdfs/haze-removal.pdf"], prune=True)).papers == {
        "already released": 1,
        "pruned": 1,
    }
    assert len(papers_in()) == 1 and verify("diagrambank") == []


def test_with_no_licence_no_image_is_released_and_the_user_is_told(desk):
    result = run("build", UNLICENSED)
    assert "--private" in result.stderr
    assert "licence is not known" in result.stdout and "--private" in result.stdout
    assert images_in() == 0


def test_a_licence_from_the_command_lasts_until_it_is_taken_back(desk):
    build(Options([UNLICENSED], license="cc by 4.0"))
    build(Options([UNLICENSED]))
    assert images_in() == 2 and papers_in()[0]["license_source"] == "command"

    build(Options([UNLICENSED], license="unknown"))
    assert images_in() == 0


def test_private_is_a_one_way_street(desk):
    build(Options([UNLICENSED]))
    build(Options(private=True))
    assert images_in() == 2
    assert build(Options(["pdfs"])).release.manifest.kind == "private"
    assert verify("diagrambank") == []


def test_a_real_build_replaces_the_sample_but_never_the_reverse(desk):
    build(Options())
    build(Options([UNLICENSED]))
    assert len(papers_in()) == 1 and verify("diagrambank") == []
    assert "the sample never replaces" in run("build").stderr


def test_a_new_threshold_applies_to_the_whole_release_with_no_pdf_or_model(desk):
    before = build(Options(["pdfs"], private=True)).release.manifest.counts
    shutil.rmtree(".diagrambank/cache/scores")
    Path("all.toml").write_text("[cascade]\nthreshold = 0\ndoubt = [0, 0]")

    assert build(Options(recipe="all.toml")).release.manifest.counts.fates == {"kept": before.figures}
    assert build(Options(["pdfs"])).release.manifest.counts.fates == {"kept": before.figures}  # inherited
    assert not Path(".diagrambank/cache/scores").exists() and verify("diagrambank") == []


def test_released_scores_are_redone_only_when_asked(desk):
    def widths():
        return [row["width"] for row in rows_of(Release.open(Path("diagrambank")), "width").values()]

    build(Options([UNLICENSED]))
    before = widths()
    Path("small.toml").write_text("[extract]\ndpi = 75")

    assert build(Options([UNLICENSED], recipe="small.toml")).earlier_scores == 1
    assert widths() == before
    assert build(Options([UNLICENSED], rescore=True)).earlier_scores == 0
    assert widths() == pytest.approx([width / 2 for width in before], abs=2)


def test_a_maintainer_can_overrule(desk):
    rows = rows_of(build(Options(["pdfs/gated-memory.pdf"])).release, "fate")
    plot = next(figure_id for figure_id, row in rows.items() if row["fate"] == "dropped")
    Path("list.csv").write_text(f"Figure ID;Verdict\n{plot};Keep\n")
    build(Options(overrule=Path("list.csv")))
    build(Options(["pdfs"]))

    [row] = diagrambank.load(paths="maintainer_kept")["train"]
    assert row["figure_id"] == plot and row["image"]
    Path("list.csv").write_text("figure_id,verdict\nnobody_fig1,drop\n")
    assert "line 2 names 'nobody_fig1'" in run("build", "--overrule", "list.csv").stderr


def test_an_overrule_lapses_when_a_revision_has_another_picture_there(desk):
    Path("ids.csv").write_text("file,paper_id,title,authors\ngated-memory.pdf,p,T,A\nhaze-removal.pdf,p,T,A")
    Path("list.csv").write_text("figure_id,verdict\np_fig3,keep")
    build(Options(["pdfs/gated-memory.pdf"], metadata=Path("ids.csv"), overrule=Path("list.csv")))
    revised = build(Options(["pdfs/haze-removal.pdf"], metadata=Path("ids.csv"))).release
    assert list(revised.papers) == ["p"] and revised.manifest.overrules == {}


def test_prune_never_takes_an_unreadable_pdf_for_a_missing_one(desk):
    build(Options(["pdfs"]))
    Path(UNLICENSED).unlink()
    Path(UNLICENSED).symlink_to("unmounted")
    assert "unreadable" in run("build", "pdfs", "--prune").stderr
    Path(UNLICENSED).unlink()
    Path(UNLICENSED).touch()
    assert "unreadable" in run("build", "pdfs", "--prune").stderr and len(papers_in()) == 6


def test_the_summary_names_what_is_pruned_and_what_is_another_version(desk):
    build(Options(["pdfs"]))
    pymupdf.open(UNLICENSED).save("pdfs/saved-again.pdf", garbage=4, deflate=True)
    Path("again.csv").write_text("file,year\nhaze-removal.pdf,2031")
    output = run("build", "pdfs", "--metadata", "again.csv").stdout
    assert "saved-again.pdf has the title of" in output and "after 2025" in output
    assert run("build", UNLICENSED, "--prune", "--dry-run").stdout.count("  pruned ") == 6


def test_the_advice_for_a_damaged_shard_mends_it_and_the_build_says_so(desk):
    release = build(Options(["pdfs"])).release
    shard = release.folder / release.manifest.of_kind("images")[0].path
    shard.write_bytes(shard.read_bytes()[::-1])
    assert verify("diagrambank")[0].endswith("delete it, and run the build again")
    shard.unlink()
    assert verify("diagrambank")[0].endswith("is missing: run the build again")
    assert "shards written: 1." in run("build", "pdfs").stdout and verify("diagrambank") == []


def test_a_takedown_outlasts_a_rebuild(desk):
    build(Options(["pdfs"]))
    assert run("takedown", papers_in()[0]["paper_id"], "--rows", "--reason", "asked").exit_code == 0
    assert build(Options(["pdfs"], private=True)).papers == {"already released": 5, "taken down earlier": 1}
    assert len(papers_in()) == 5 and verify("diagrambank") == []


def test_guesses_can_be_corrected_and_handed_back(desk):
    Path("pdfs/papers.csv").unlink()
    summary = build(Options(["pdfs"]))
    assert (
        build(Options(["pdfs"], metadata=summary.guesses)).release.manifest.shards
        == summary.release.manifest.shards
    )

    guesses = build(Options(["pdfs"], out=Path("other"))).guesses
    rows = list(csv.DictReader(guesses.read_text("utf-8-sig").splitlines()))
    rows[0] |= {"title": "Corrected", "venue": "unknown"}
    with guesses.open("w") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    build(Options(["pdfs"], out=Path("other")))  # which must not overwrite the edit
    build(Options(["pdfs"], metadata=guesses))
    build(Options(["pdfs"]))

    [paper] = [paper for paper in papers_in() if paper["title"] == "Corrected"]
    assert paper["venue"] is None and "Corrected" in paper["bibtex"]


def test_untouched_cells_of_the_guesses_never_undo_a_later_correction(desk):
    table = Path("pdfs/papers.csv")
    table.write_text("file,license,title\ngated-memory.pdf,CC BY 4.0,\n")
    guesses = build(Options(["pdfs/gated-memory.pdf"])).guesses
    [row] = csv.DictReader(guesses.read_text("utf-8-sig").splitlines())
    with guesses.open("w") as file:
        csv.writer(file).writerows([row.keys(), (row | {"authors": "Ann Lee"}).values()])

    table.write_text("file,license,title\ngated-memory.pdf,all rights reserved,Stated\n")
    release = build(Options(["pdfs/gated-memory.pdf"], metadata=guesses)).release
    [paper] = papers_in()
    assert (paper["title"], paper["authors"]) == ("Stated", ["Ann Lee"])
    assert not any(shard.images for shard in release.manifest.shards)


def test_old_guesses_change_nothing_in_a_release(desk):
    pdf, table, kept = Path("pdfs/gated-memory.pdf"), Path("pdfs/papers.csv"), Path("kept.csv")
    table.write_text("file,year\ngated-memory.pdf,2020\n")
    Path("m.csv").write_text("file,license\ngated-memory.pdf,MIT\n")
    shutil.copy(build(Options([pdf], metadata=Path("m.csv"))).guesses, kept)
    [paper] = build(Options([pdf], metadata=kept, out=Path("other"))).release.papers.values()
    assert (paper["license"], paper["year"]) == ("MIT", 2020)

    table.write_text("file,year,license\ngated-memory.pdf,2021,CC BY-NC 4.0\n")
    build(Options([pdf]))
    assert not build(Options([pdf], metadata=kept)).changed
    table.unlink()
    assert not build(Options([pdf], metadata=kept)).changed

    shutil.move("pdfs/haze-removal.pdf", pdf)
    with pytest.raises(UserError, match=r"describes an earlier gated-memory\.pdf"):
        build(Options([pdf], metadata=kept))


@pytest.mark.parametrize("source", ["ICLR", "ICLR2025", "iclr-2025"])
def test_a_misspelt_venue_is_shown_its_spelling(desk, source):
    with pytest.raises(UserError, match="ICLR:2025"):
        build(Options([source]))


def test_nothing_is_built_inside_a_release(desk, monkeypatch):
    build(Options(["pdfs"]))
    monkeypatch.chdir("diagrambank")
    with pytest.raises(UserError, match="inside the release"):
        build(Options(["../pdfs"]))
    with pytest.raises(UserError, match="you are inside one"):
        Release.open(Path("diagrambank"))
    assert not Path(".diagrambank").exists()


def test_a_pdf_with_no_figure_is_named(desk):
    with pymupdf.open("pdfs/gated-memory.pdf") as pdf:
        pdf.new_page().insert_textbox((72, 72, 500, 700), "An invoice for three nights at the inn. " * 60)
        pdf.select([len(pdf) - 1])
        pdf.save("pdfs/invoice.pdf")
    assert "  no figure was found in 1: pdfs/invoice.pdf" in build(Options(["pdfs"])).lines()


def test_names_do_not_make_papers(desk):
    for name, source in [
        ("a/test.pdf", "gated-memory"),
        ("b/test.pdf", "haze-removal"),
        ("copy.PDF", "haze-removal"),
    ]:
        Path("mine", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SAMPLE / f"{source}.pdf", Path("mine", name))
    build(Options(["mine"]))
    assert len(papers_in()) == 2
    assert list(datasets.load_dataset("diagrambank")) == ["train"]


def test_bad_pdfs_are_named_and_the_rest_finish(desk):
    Path("pdfs/empty.pdf").touch()
    Path("pdfs/page.pdf").write_text("<html>Not found</html>")
    Path("pdfs/dangling.pdf").symlink_to("nowhere")
    pymupdf.open(UNLICENSED).save("pdfs/locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x")
    summary = json.loads(run("build", "pdfs", "--json").stdout)

    assert summary["papers"] == {"added": 6}
    assert {Path(skip["file"]).stem: skip["reason"] for skip in summary["skipped"]} == {
        "empty": "empty",
        "page": "not_a_pdf",
        "dangling": "unreadable",
        "locked": "encrypted",
    }
    assert "skipped pdfs/locked.pdf: encrypted" in run("build", "pdfs").stdout


def test_a_build_in_which_nothing_succeeds_changes_nothing(desk):
    build(Options(["pdfs"]))
    before = files_of(Path("diagrambank"))
    Path("empty.pdf").touch()
    result = run("build", "empty.pdf", "--private")

    assert result.exit_code == 1 and "empty.pdf: empty" in result.stderr
    assert files_of(Path("diagrambank")) == before


def test_a_damaged_cache_entry_is_made_again(desk):
    expected = build(Options([UNLICENSED], out=Path("first"))).release.sha256
    for entry in Path(".diagrambank/cache/crops").rglob("*.zip"):
        entry.write_bytes(entry.read_bytes()[:1000])
    assert build(Options([UNLICENSED])).release.sha256 == expected


@pytest.mark.parametrize(
    ("args", "recipe", "message"),
    [
        (["nowhere"], "", "nowhere does not exist"),
        (["pdfs", "--out", "pdfs"], "", "holds something other than a release"),
        (["pdfs", "--out", "r.toml"], "", "holds something other than a release"),
        (["pdfs", "--work", "diagrambank/work"], "", "inside the release"),
        (["pdfs", "--license", "CC BY"], "", "names no version"),
        (["--prune"], "", "name them"),
        (["pdfs", "--recipe", "best"], "", "one of default, paper"),
        (["pdfs", "--recipe", "r.toml"], "[extract]\ndip = 150", "`extract.dip` is not a known key"),
        (["pdfs", "--recipe", "r.toml"], "[cascade]\nthreshold = 5", "cascade.threshold"),
        (["pdfs", "--recipe", "r.toml"], "[cascade", "not valid TOML"),
        (["pdfs", "--recipe", "r.toml"], "[temporal]\ntest = [2024, 2024]", "validation = [first, last]"),
        (
            ["pdfs", "--recipe", "r.toml"],
            '[[cascade.voters]]\nmodel = "m"\napi_key = "secret"',
            "not a known key",
        ),
        (
            ["pdfs", "--recipe", "r.toml"],
            '[[cascade.voters]]\nmodel = "m"\nbase_url = "http://u:secret@127.0.0.1"',
            "no login",
        ),
    ],
)
def test_bad_input_gets_one_line(desk, args, recipe, message):
    Path("r.toml").write_text(recipe)
    result = run("build", *args)
    [line] = result.output.splitlines()

    assert result.exit_code == 1 and message in line and "secret" not in line
    assert not Path("diagrambank").exists()


def test_a_second_build_on_one_store_is_refused(desk):
    with locked(Path(".diagrambank")):
        assert "another diagrambank command is using .diagrambank" in run("build").stderr


def test_the_default_recipe_states_the_defaults(desk):
    assert build(Options(recipe="default")).release.sha256 == build(Options()).release.sha256


def test_verify_reports_through_its_exit_code(desk):
    build(Options())
    assert run("verify").exit_code == 0
    Path("diagrambank/references.bib").write_text("")
    result = run("verify", "diagrambank", "--json")
    assert result.exit_code == 1 and "references.bib" in json.loads(result.stdout)["faults"][0]


def test_a_worker_does_a_recipes_task_without_the_slow_imports():
    recipe = Recipe()
    task = Task(SAMPLE / "gated-memory.pdf", 1, (50, 50, 550, 400), 150, recipe.vector)
    code = "import pickle, sys; stage, task, _ = pickle.load(sys.stdin.buffer)"
    code += "; assert stage(task).svg; print(*sys.modules)"
    sent = pickle.dumps((vectorize_figure, task, recipe.extract))
    modules = subprocess.check_output([sys.executable, "-c", code], input=sent).decode()
    assert {"datasets", "pandas", "torch"}.isdisjoint(modules.split())


def test_help_imports_none_of_the_work():
    code = "from diagrambank_cli.main import main; main(['-h'], standalone_mode=False)"
    code += "; import sys; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert {"datasets", "pyarrow", "pydantic", "pymupdf", "torch"}.isdisjoint(modules.split())
