"""From a release to examples that a trainer takes, and from their completions to a score."""

import json
import shutil
from pathlib import Path

import datasets
import nbformat
import pytest
from nbclient import NotebookClient

import diagrambank
from diagrambank_evaluation.scoring.similarity import similarity
from diagrambank_graphs.svg.read import from_svg
from diagrambank_release.exports.sft import Sft
from hub_steps import run
from made_up_rows import paper, release_of


def exported(task, *options):
    result = run("export", "sft", "--task", task, "--out", "sft", "--json", *options)
    return json.loads(result.output), datasets.load_dataset(str(Path("sft").absolute()))


@pytest.mark.parametrize(
    ("task", "suffix"), [("text-to-mermaid", "mmd"), ("text-to-drawio", "drawio"), ("image-to-graph", "json")]
)
def test_a_model_that_learnt_its_completions_would_score_one(task, suffix, held_out, sample, out):
    done, splits = exported(task, "--release", sample, "--holdout", "MockML")
    assert (done["rows"], done["left_out"]["link-only"]) == ({n: len(s) for n, s in splits.items()}, 2)
    for example in splits["test"]:
        (row,) = (row for row in held_out if row["figure_id"] == example["figure_id"])
        (question,), (answer,) = example["prompt"], example["completion"]
        assert (question["role"], answer["role"]) == ("user", "assistant") and row["title"] in example[
            "credit"
        ]
        if task.startswith("image"):
            assert example["images"][0].tobytes() == row["image"].tobytes()
        else:
            assert row["section_text"] in question["content"] and "images" not in example
        (out / f"{row['figure_id']}.{suffix}").write_text(answer["content"], "utf-8")
    result = diagrambank.evaluate(out, release=sample, holdout="MockML")
    assert (result.node_f1, result.arrow_f1, result.path_f1, result.label_f1) == (1, 1, 1, 1)


def test_an_svg_completion_is_short_and_holds_no_pixels(rows, sample, out):
    done, splits = exported("text-to-svg", "--release", sample, "--temporal", "--max-characters", 6_000)
    assert done["left_out"]["over 6,000 characters"] == sum(len(row["svg"]) > 6_000 for row in rows) > 0
    assert splits["test"][0]["completion"][0]["content"] in [row["svg"].strip() for row in rows]
    icon = '<image x="3" y="4" width="5" height="6" href="data:image/png;base64,AAAA"/></svg>'
    example = Sft("text-to-svg").example(rows[0] | {"svg": rows[0]["svg"].replace("</svg>", icon)})
    assert from_svg(example["completion"][0]["content"]).elements[-1].bbox == (3, 4, 8, 10)


def test_examples_pass_the_gate_and_every_scored_row_has_a_prompt(rows, out):
    drawn = {name: rows[0][name] for name in ("graph", "graph_coverage", "form")}
    papers = [paper("open", drawn, {}), paper("closed", drawn | {"section_text": "withheld"}, license=None)]
    release_of(Path("diagrambank"), papers, kind="private")
    for options, ids in [
        ((), ["open_fig1"]),
        (("--private",), ["closed_fig1", "open_fig1"]),
        (("--prompts-only",), ["open_fig1", "open_fig2"]),
    ]:
        assert run("export", "sft", "--task", "text-to-mermaid", "--out", "sft", *options).exit_code == 0
        text = Path("sft/train.jsonl").read_text()
        assert sorted(json.loads(line)["figure_id"] for line in text.splitlines()) == ids
        assert ("withheld" in text) == ("--private" in options) and "As the figure shows." in text
        shutil.rmtree("sft")
    said = run("export", "sft", "--task", "image-to-graph", "--out", "sft", "--private", "--form", "raster")
    assert said.exit_code == 1 and not Path("sft").exists()


def test_an_empty_export_gives_each_cause_with_its_mend(out):
    release_of(Path("diagrambank"), [paper("open"), paper("closed", license=None)], kind="private")
    said = run("export", "sft", "--task", "image-to-graph", "--out", "sft")
    for part in ("no trusted graph: 1", "link-only: 1", "add --private", "another --task"):
        assert said.exit_code == 1 and part in said.output


@pytest.mark.parametrize("streaming", [False, True])
def test_filters_on_the_content_are_applied_and_declared(streaming, rows, sample):
    least = sorted(row["smallest_text"] for row in rows)[2]
    choice = {"source": sample, "form": "vector", "smallest_text": least, "graph_coverage": 0.9}
    choice["diagram_type"] = types = sorted({row["diagram_type"] for row in rows[:4]})
    due = {
        row["figure_id"]
        for row in rows
        if row["smallest_text"] >= least and row["graph_coverage"] >= 0.9 and row["diagram_type"] in types
    }
    loaded = diagrambank.load(**choice, split="train", columns=["figure_id"], streaming=streaming)
    assert {row["figure_id"] for row in loaded} == due and 0 < len(due) < len(rows)
    sentence = diagrambank.declaration(**choice)
    assert f"form vector; diagram_type {' or '.join(types)}; smallest_text at least {least:g}" in sentence
    assert f"graph_coverage at least 0.9): train {len(due)} rows" in sentence


@pytest.mark.parametrize("streaming", [False, True])
def test_dpi_draws_each_image_anew_from_its_svg(streaming, held_out, sample):
    loaded = diagrambank.load(source=sample, holdout="MockML", split="test", dpi=300, streaming=streaming)
    row = next(iter(loaded))
    (small,) = (other["image"].convert("RGB") for other in held_out if other["figure_id"] == row["figure_id"])
    assert "svg" not in row and row["image"].width == pytest.approx(2 * small.width, abs=4)
    assert similarity(row["image"], small) > 0.9
    enlarged = small.resize(row["image"].size)
    assert row["image"].convert("L").histogram()[255] > enlarged.convert("L").histogram()[255]  # no blur


def test_the_prompts_columns_follow_the_gate(sample):
    for row in diagrambank.load(source=sample, split="train").remove_columns("image"):
        assert row["figure_caption"].endswith(row["caption_text"]) and not row["caption_text"].startswith(
            "Fig"
        )
        assert (row["section_text"] is None) == row["link_only"]


def test_the_notebook_runs_on_the_sample(sample, out):
    shutil.copytree(sample, "diagrambank")
    notebook = nbformat.read(Path(__file__).parents[2] / "docs/training.ipynb", 4)
    NotebookClient(notebook, timeout=300).execute()
    assert "arrow_f1" in str(notebook.cells[-1].outputs)
