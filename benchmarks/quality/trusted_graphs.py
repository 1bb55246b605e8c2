"""How accurate are the graphs that `evaluate` trusts? Scored by a corpus's own labelled arrows.

\b
Example:
  python -m benchmarks.quality.trusted_graphs ../shared/bench/wide
"""

import json
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import click

from diagrambank_builder.executors.local import LocalExecutor
from diagrambank_builder.vector.model import Limits
from diagrambank_builder.vector.stage import Task, Vectorized, vectorize_figures
from diagrambank_graphs.comparison.labels import f1
from diagrambank_graphs.comparison.trust import is_directed, trusted_graph


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(corpus: Path) -> None:
    sys.path.insert(0, str(corpus.parent))
    scorer = import_module("score_graphs")

    def lines(name: str) -> dict[tuple, dict]:
        return {(r["file"], r["page"], r["number"]): r for r in scorer.read_jsonl(corpus / name)}

    figures, limits = lines("truth.jsonl"), Limits()
    labelled = {
        Task(corpus / file, page + 1, tuple(figures[file, page, number]["bbox"]), 150, limits): truth
        for (file, page, number), truth in lines("graphs.jsonl").items()
        if truth["form"] != "raster"  # which is never trusted
    }
    totals = {"trusted": Counter[str](), "trusted and directed": Counter[str](), "others": Counter[str]()}
    for task, found in vectorize_figures(labelled, limits, LocalExecutor(1)):
        truth, row = labelled[task], found.columns if isinstance(found, Vectorized) else {"graph": None}
        arrows = [*scorer.arrows_of(row["graph"])] if row["graph"] else []
        extra, missed = scorer.pair_off(arrows, truth["arrows"])
        wrong, _ = scorer.pair_off(extra, truth["doubtful"])
        right = len(truth["arrows"]) - len(missed)
        counts = {"diagrams": 1, "right": right, "found": right + len(wrong), "true": len(truth["arrows"])}
        totals["trusted" if (graph := trusted_graph(row)) else "others"].update(counts)
        totals["trusted and directed"].update(counts if graph and is_directed(graph) else {})
    for name, n in totals.items():
        click.echo(f"{name}: {json.dumps(n)}, arrow F1 {f1(n['right'], n['found'], n['true']):.3f}")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.quality.trusted_graphs")
