"""The vector stage as part of a build, and everything that reads a release."""

import json
import shutil
from pathlib import Path

import datasets
import pyarrow.parquet as pq
import pytest

import diagrambank
from diagrambank_builder.build import Options, build
from diagrambank_builder.executors.workers import Failure
from diagrambank_builder.vector import stage
from diagrambank_release.hub.pull import pull
from diagrambank_release.hub.push import push
from diagrambank_release.reports.verify import verify
from fake_hub import serving
from hub_steps import run, take_down
from made_up_rows import files_of

REPO = "ada/vectors"  # `datasets` remembers a name for as long as the process lives
OPEN, CLOSED = "pdfs/gated-memory.pdf", "pdfs/late-clients.pdf"
WITHHELD = ("svg", "graph", "graph_coverage", "words", "words_source", "smallest_text", "figure_text")


def rows_in(folder="diagrambank", **options):
    assert verify(folder) == []
    return list(diagrambank.load(source=folder, split="train", vector=True, **options))


def leaked(folder, paper_id):
    """The withheld columns that any Parquet file holds of a paper."""
    rows = [row for path in Path(folder).rglob("*.parquet") for row in pq.read_table(path).to_pylist()]
    return {
        name for row in rows if row["paper_id"] == paper_id for name in WITHHELD if row.get(name) is not None
    }


def test_every_diagram_has_its_svg_and_graph_unless_it_is_link_only(built_sample, monkeypatch):
    monkeypatch.chdir(built_sample)
    rows = rows_in()
    for row in rows:
        assert row["form"] in ("vector", "mixed")
        if row["link_only"]:
            assert not leaked("diagrambank", row["paper_id"])
        else:
            assert (
                row["svg"].startswith("<svg") and len(row["svg"].encode()) == row["svg_size"] and row["image"]
            )
            assert row["figure_text"] == " ".join(word["text"] for word in row["words"])
            ends = {edge[end] for edge in row["graph"]["edges"] for end in ("source", "target")}
            assert ends and ends <= {node["id"] for node in row["graph"]["nodes"]}
    svgs = {row["figure_id"]: row["svg"] for row in rows}
    for other in (datasets.load_dataset("diagrambank", "vector", split="train"), rows_in(streaming=True)):
        assert {row["figure_id"]: row["svg"] for row in other} == svgs


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("view", ["cascade_release", "all_clip"])
def test_svgs_stay_with_their_rows_under_any_view_and_protocol(built_sample, view, streaming):
    folder = built_sample / "diagrambank"
    svgs = {row["figure_id"]: row["svg"] for row in rows_in(folder)}
    options = {
        "holdout": "MockML",
        "require_image": True,
        "streaming": streaming,
        "columns": ["figure_id", "svg"],
    }
    for rows in diagrambank.load(view, folder, **options).values():
        assert {row["svg"] == svgs.get(row["figure_id"]) for row in rows} == {True}


def test_the_main_config_downloads_no_svg_and_convert_only_one_shard(desk):
    with serving(desk) as hub:
        push(build(Options([OPEN, "pdfs/haze-removal.pdf"], out=Path("ada"))).release.folder, REPO)
        hub.forget_traffic()
        assert "svg" not in datasets.load_dataset(REPO, "cascade_release", split="train").column_names
        pull(REPO, Path("diagrambank"), configs=["cascade_release"])
        assert not any("data/vector/" in path for path, _ in hub.sent)
        figure_id = diagrambank.load(split="train")[0]["figure_id"]
        assert "<mxfile" in diagrambank.convert(figure_id, "drawio").text
        assert len({path for path, _ in hub.sent if "data/vector/" in path}) == 1


def test_what_the_gate_withheld_comes_back_with_a_licence_or_a_hydrate_and_goes_with_a_takedown(desk):
    private = rows_in(build(Options([CLOSED], out=Path("private"), private=True)).release.folder)
    [paper_id] = build(Options([CLOSED])).release.papers
    assert run("hydrate", "diagrambank", "--out", "full", "--pdfs", "pdfs").exit_code == 0
    build(Options([CLOSED], license="MIT"))
    run("share", "private", "--out", "shared")
    assert not leaked("shared", paper_id)
    for folder in ("full", "diagrambank"):
        assert [[row[n] for n in WITHHELD] for row in rows_in(folder)] == [
            [r[n] for n in WITHHELD] for r in private
        ]

    shutil.rmtree(".diagrambank/cache/vectors")
    assert run("build", "--from-manifest", "diagrambank", "--pdfs", "pdfs", "--out", "again").exit_code == 0
    take_down(Path("diagrambank"), paper_id)
    assert not leaked("diagrambank", paper_id) and verify("diagrambank") == []


def test_a_figure_past_a_limit_loses_only_its_vector_form(desk):
    sizes = sorted(
        row["svg_size"] for row in rows_in(build(Options([OPEN], out=Path("whole"))).release.folder)
    )
    Path("small.toml").write_text(f"[vector]\nmax_bytes = {sizes[0]}")
    assert (
        "kept figures with no vector form: 1 too_many_bytes"
        in run("build", OPEN, "--recipe", "small.toml").output
    )
    assert sorted((bool(row["svg"]), bool(row["image"] and row["figure_text"])) for row in rows_in()) == [
        (False, True),
        (True, True),
    ]


def test_a_crash_is_tried_again_and_what_was_done_is_not(desk, monkeypatch):
    shutil.rmtree(".diagrambank/cache/vectors")
    asked = []

    def first_crashes(tasks, limits, executor):
        for task in tasks:
            asked.append(task)
            yield task, stage.vectorize_figure(task) if asked[1:] else Failure("crashed", "its worker died")

    monkeypatch.setattr(stage, "vectorize_figures", first_crashes)
    assert build(Options([OPEN])).release.manifest.counts.vector_problems == {"crashed": 1}
    assert build(Options([OPEN])).release.manifest.counts.vector_problems == {}
    assert not build(Options([OPEN])).changed and len(asked) == 3 and all(row["svg"] for row in rows_in())


def test_a_release_without_vectors_gains_them_and_so_does_a_figure_that_is_kept_later(desk):
    Path("off.toml").write_text("[vector]\nenabled = false")
    figures = build(Options([OPEN], recipe="off.toml")).release.candidates(["figure_id", "fate"]).to_pylist()
    with pytest.raises(ValueError, match="no vector forms"):
        diagrambank.load(vector=True)
    build(Options([OPEN], recipe="default"))
    Path("keep.csv").write_text(
        f"figure_id,verdict\n{next(f for f in figures if f['fate'] == 'dropped')['figure_id']},keep"
    )
    build(Options([OPEN], overrule=Path("keep.csv")))
    assert [bool(row["svg"]) for row in rows_in()] == [True] * 3


@pytest.mark.parametrize("format", ["jsonl", "webdataset", "imagefolder"])
def test_an_export_has_the_svgs_that_may_be_shared(desk, format):
    build(Options([OPEN, CLOSED], private=True))
    assert run("export", format, "--vector", "--out", "out").exit_code == 0
    rows = [row.get("json", row) for row in datasets.load_dataset("out", split="train")]
    assert [row["license"] for row in rows if any(row[name] for name in WITHHELD)] == ["CC0-1.0"] * 2
    assert all(row["svg"] and row["graph"]["edges"] for row in rows if row["license"])


def test_verify_finds_an_svg_on_a_link_only_row(desk, monkeypatch):
    from diagrambank_release.write import rows

    completed = rows.RowBuilder.completed
    monkeypatch.setattr(
        rows.RowBuilder, "completed", lambda *args: [r | {"svg": "<svg/>"} for r in completed(*args)]
    )
    build(Options([CLOSED]))
    assert "holds its svg, which the licence gate forbids" in verify("diagrambank")[0]


def test_extract_gives_the_same_from_the_command_and_from_python(desk):
    assert run("extract", OPEN, "--out", "out", "--vector", "--debug", "--workers", 1).exit_code == 0
    lines = [*map(json.loads, Path("out/figures.jsonl").read_text().splitlines())]
    figures = diagrambank.extract(OPEN, vector=True)
    assert [(Path("out", line["svg"]).read_text(), line["graph"]) for line in lines] == [
        (f.svg, f.graph) for f in figures
    ]
    assert len([*Path("out/debug").rglob("graph-*.png")]) == sum(bool(f.graph) for f in figures) > 1
    assert json.loads(diagrambank.convert(figures[0], "json").text)["edges"] == figures[0].graph["edges"]


def test_convert_takes_any_figure_and_replaces_no_file(desk):
    rows = rows_in(build(Options([OPEN, CLOSED])).release.folder)
    shown, closed = (
        next(row["figure_id"] for row in rows if row["link_only"] == is_closed) for is_closed in (False, True)
    )
    result = run(
        "convert", shown, closed, f"{OPEN}:1", f"{OPEN}:2", f"{OPEN}:9", OPEN, "--to", "SVG", "--out", "out"
    )
    assert result.exit_code == 1 and "3 of 6 figures" in result.output
    for cause in ("is link-only", "has no figure 9; it has 1, 2", "is not one figure"):
        assert cause in result.output
    files = files_of(Path("out"))
    assert files.keys() == {f"{shown}.svg", "gated-memory.svg", "gated-memory_fig2.svg"}
    assert all(b"Gated Memory Transformers" in data for data in files.values())

    for to in ("pdf", "mermaid"):
        assert run("convert", "out/gated-memory.svg", "--to", to).exit_code == 0
    assert (
        diagrambank.convert("gated-memory.pdf", "dot").text.count("->")
        == Path("gated-memory.mmd").read_text().count("->")
        > 3
    )
    Path("gated-memory.mmd").write_text("my edits")
    assert "exists already" in run("convert", "out/gated-memory.svg", "--to", "mermaid").output
