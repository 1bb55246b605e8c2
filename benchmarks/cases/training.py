"""Examples to train on, the baselines, and scoring."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.measure import command, returned
from benchmarks.report import Line

PREDICTIONS = 1_000
PICTURES = 20


def _choice(given: Inputs) -> tuple[object, ...]:
    return "--release", given.release, "--holdout", given.holdout


def sft(given: Inputs) -> Iterator[Line]:
    for task in ("text-to-mermaid", "image-to-graph"):
        ours = command("export", "sft", "--task", task, "--out", task, *_choice(given))
        yield Line(f"`export sft`, {task}", given.of_rows, ours, *given.reading_rows)


def baseline(given: Inputs) -> Iterator[Line]:
    for name in ("chain", "nearest"):
        ours = command("baseline", name, "--out", name, *_choice(given))
        yield Line(f"`baseline {name}`", given.of_rows, ours, *given.reading_rows)


def evaluate(given: Inputs) -> Iterator[Line]:
    """Graphs are the references themselves, in which every pair of nodes has to be looked up."""
    command("export", "sft", "--task", "text-to-mermaid", "--split", "test", "--out", "sft", *_choice(given))
    Path("graphs").mkdir()
    with Path("sft/test.jsonl").open() as lines:
        for row in map(json.loads, islice(lines, PREDICTIONS)):
            Path("graphs", f"{row['figure_id']}.mmd").write_text(row["completion"][0]["content"], "utf-8")
    ours = command("evaluate", "graphs", "--json", *_choice(given))
    rows, missing = (returned(ours)[name] for name in ("rows", "missing"))
    yield Line("`evaluate`, graphs", f"{rows - missing:,} of {rows:,} rows", ours, *given.reading_rows)

    release = ("--release", given.built / "private")
    command("export", "sft", "--task", "text-to-svg", "--private", "--out", "svg", *release)
    Path("svgs").mkdir()
    with Path("svg/train.jsonl").open() as lines:
        for row in (chosen := [*map(json.loads, islice(lines, PICTURES))]):
            Path("svgs", f"{row['figure_id']}.svg").write_text(row["completion"][0]["content"], "utf-8")
    plain = command("evaluate", "svgs", *release)
    yield Line("`evaluate`, SVG", f"{len(chosen)} predictions", plain, "", None)
    ours = command("evaluate", "svgs", "--report", "report.html", *release)
    yield Line("`evaluate --report`", f"{len(chosen)} predictions", ours, "without it", plain)


CASES = {"sft": sft, "baseline": baseline, "evaluate": evaluate}
