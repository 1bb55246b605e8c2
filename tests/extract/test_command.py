"""`diagrambank extract`, with real worker processes."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from PIL import Image

from diagrambank_builder.api.extract import extract_folder
from diagrambank_builder.executors.local import LocalExecutor
from diagrambank_builder.extract.model import Settings
from diagrambank_cli.main import main
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import locked
from diagrambank_common.files.pdfs import find_pdfs
from typeset import Paper


def extract(*arguments):
    return CliRunner().invoke(main, ["extract", *map(str, arguments)], catch_exceptions=False)


def rows(out):
    return [json.loads(line) for line in (out / "figures.jsonl").read_text().splitlines()]


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write(path, text=""):
    paper = Paper(path)
    paper.simple(text=text)
    return paper.save()


def test_rows_images_debug_pages_and_summary(tmp_path):
    write(tmp_path / "in/sub/a.PDF", "Both Figure 1 and Figure 9 show it.")
    (tmp_path / "in/bad.pdf").write_text("<html>")
    result = extract(tmp_path / "in", "--out", tmp_path / "out", "--debug", "--dpi", 72)
    assert result.exit_code == 0
    assert "Skipped bad.pdf: not_a_pdf" in result.output
    assert "sub/a.PDF, page 1, figure 9: cited_not_found" in result.output
    (row,) = rows(tmp_path / "out")
    assert (row["file"], row["page"], row["figure_number"]) == ("sub/a.PDF", 1, "1")
    assert Image.open(tmp_path / "out" / row["image"]).size == (312, 122)
    debug = Image.open(tmp_path / "out/debug/sub/a.PDF/page-001.webp")
    assert (0x00, 0x9E, 0x73) in {colour for _, colour in debug.getcolors(1 << 20)}


def test_equal_names_stay_apart_and_workers_change_nothing(tmp_path):
    folders = [write(tmp_path / name / "paper.pdf").parent for name in ("b", "a")]
    for workers in (1, 2):
        extract(*folders, "--out", tmp_path / f"out{workers}", "--workers", workers)
    assert [row["file"] for row in rows(tmp_path / "out1")] == ["b/paper.pdf", "a/paper.pdf"]
    assert files(tmp_path / "out1") == files(tmp_path / "out2")


def test_rerun_replaces_results_unless_nothing_is_read(tmp_path):
    pdf, out = write(tmp_path / "a.pdf"), tmp_path / "out"
    extract(pdf, "--out", out)
    result = extract(pdf, "--out", out, "--no-images", "--json")
    assert json.loads(result.stdout) == {"papers": 1, "figures": 1, "skipped": [], "problems": []}
    assert rows(out)[0]["image"] is None and not (out / "images").exists()
    before = files(out)
    pdf.write_bytes(b"")
    result = extract(pdf, "--out", out)
    assert (result.exit_code, files(out)) == (1, before)
    assert "No PDF could be read" in result.output


def test_a_first_run_that_fails_leaves_nothing(tmp_path):
    (pdf := tmp_path / "a.pdf").write_text("<html>")
    assert extract(pdf, "--out", tmp_path / "out").exit_code == 1
    assert list(tmp_path.iterdir()) == [pdf]


def test_foreign_or_busy_folder_is_refused(tmp_path):
    pdf = write(tmp_path / "a.pdf")
    for out in (tmp_path, pdf):
        assert "holds something other" in extract(pdf, "--out", out).output
    assert list(tmp_path.iterdir()) == [pdf]
    extract(pdf, "--out", tmp_path / "out")
    with locked(tmp_path / "out"):
        assert "another diagrambank command" in extract(pdf, "--out", tmp_path / "out").output


def test_endless_render_is_skipped_and_the_rest_finish(tmp_path):
    write(tmp_path / "in/good.pdf")
    paper = Paper(tmp_path / "in/endless.pdf")
    stream = paper.simple().page.get_contents()[0]
    # Quick to parse, and minutes of filling at 600 dpi.
    fills = b" 150 572 m 460 573 l 459 692 l 151 691 l f" * 100_000
    paper.document.update_stream(stream, b"0.5 g" + fills + b" 0 g " + paper.document.xref_stream(stream))
    paper.save()
    settings = Settings(dpi=600, max_seconds=6)
    report = extract_folder([tmp_path / "in"], tmp_path / "out", settings, LocalExecutor(1))
    assert [(skip["file"], skip["reason"]) for skip in report.skipped] == [("endless.pdf", "timeout")]
    assert [row["file"] for row in rows(tmp_path / "out")] == ["good.pdf"]


def test_only_workers_load_pymupdf():
    code = "import sys, diagrambank_builder.api.extract; print('pymupdf' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_find_pdfs(tmp_path):
    for name in ("b.pdf", "a/c.PDF", "._b.pdf", ".cache/d.pdf", "notes/e.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = find_pdfs([tmp_path, tmp_path / "a/c.PDF"])
    assert [(pdf.root, pdf.name) for pdf in found] == [(tmp_path, "a/c.PDF"), (tmp_path, "b.pdf")]
    with pytest.raises(UserError, match="does not exist"):
        find_pdfs([tmp_path / "gone"])
    with pytest.raises(UserError, match="holds no PDF"):
        find_pdfs([tmp_path / "notes"])
