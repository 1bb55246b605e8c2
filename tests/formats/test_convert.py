"""Naming a figure and its file, and the mistakes that users make in doing so."""

import json
import shutil
from pathlib import Path

import pymupdf
import pytest
from PIL import Image

import diagrambank
from diagrambank_builder.convert.formats import render
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_common.errors import UserError
from diagrambank_graphs.svg.write import to_svg
from formats.diagrams import pipeline
from hub_steps import run

SVG = to_svg(pipeline().drawing)


@pytest.fixture(autouse=True)
def own_svg(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.svg").write_text(SVG, "utf-8")


def test_another_dpi_gets_another_name_and_a_rerun_none():
    for dpi in (72, 144, 144, 72):
        assert run("convert", "mine.svg", "--to", "png", "--dpi", dpi, "--out", "out").exit_code == 0
    widths = {path.name: Image.open(path).width for path in Path("out").iterdir()}
    assert widths == {"mine.png": widths["mine.png"], "mine_144dpi.png": 2 * widths["mine.png"]}


@pytest.mark.parametrize("first", ["svg", "pdf"])
@pytest.mark.parametrize("credit", ["Figure 1 of “A <b> & C”.", None])
def test_a_second_conversion_keeps_the_credit(first, credit):
    Path(f"once.{first}").write_bytes(render(SVG, (), credit, first))
    assert json.loads(diagrambank.convert(f"once.{first}", "json").text).get("credit") == credit


def test_a_second_figure_of_one_number_can_be_named():
    shutil.copy(SAMPLE / "gated-memory.pdf", "once.pdf")
    with pymupdf.open("once.pdf") as paper, pymupdf.open("once.pdf") as again:
        paper.insert_pdf(again)
        paper.save("twice.pdf")
    assert diagrambank.convert("twice.pdf:1_2", "svg").original.names == ["twice", "twice_fig1_2"]
    with pytest.raises(UserError, match=r"it has 1, 2, .*1_2, 2_2"):
        diagrambank.convert("twice.pdf:1_3", "svg")


@pytest.mark.parametrize("name", ["lost.svg", "lost.pdf", "lost.pdf:1"])
def test_a_missing_file_is_named(name):
    with pytest.raises(UserError, match="there is no file lost"):
        diagrambank.convert(name, "svg")


def test_a_mistyped_option_converts_nothing():
    result = run("convert", "mine.svg", "--to", "png", "--dip", 600)
    assert result.exit_code == 2 and "--dip" in result.output and not Path("mine.png").exists()


def test_bad_arguments_are_user_errors():
    with pytest.raises(UserError, match="give the folder"):
        diagrambank.convert("mine.svg", "png").save("figure.PNG")
    with pytest.raises(UserError, match="is a file:"):
        diagrambank.convert("mine.svg", "dot", out="mine.svg")
    with pytest.raises(UserError, match="not text"):
        _ = diagrambank.convert("mine.svg", "png").text
    with pytest.raises(UserError, match="dpi must be"):
        diagrambank.extract(SAMPLE, dpi=0)


def test_a_tilde_in_the_folder_is_the_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert diagrambank.convert("mine.svg", "dot").save("~/figures") == tmp_path / "home/figures/mine.dot"


def test_a_row_converts_and_a_paper_or_a_plot_says_what_to_name(built_sample):
    release = built_sample / "diagrambank"
    rows = [row for row in diagrambank.load("candidates", release, split="train") if not row["link_only"]]
    kept, dropped = (next(row for row in rows if row["fate"] == fate) for fate in ("kept", "dropped"))
    assert kept["title"] in diagrambank.convert(kept, "svg", release=release).text
    with pytest.raises(UserError, match=f"is a paper.*{kept['figure_id']}"):
        diagrambank.convert(kept["paper_id"], "svg", release=release)
    with pytest.raises(UserError, match=f"not kept as a diagram.*paper.pdf:{dropped['figure_number']}$"):
        diagrambank.convert(dropped, "svg", release=release)
