"""Laying out an author's graph, and converting a paper's figures."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.inputs import Inputs
from benchmarks.measure import command, medians, parts, whole
from benchmarks.report import Line
from diagrambank_release.format.release import Release

FORMATS = ("svg", "pdf", "drawio", "pptx")


def graph_of(nodes: int, name: str = "Step") -> str:
    """A pipeline in DOT, in which every third step skips ahead."""
    arrows = [(n, n + 1) for n in range(1, nodes)] + [(n, n + 2) for n in range(1, nodes - 1, 3)]
    return "digraph { " + "; ".join(f'"{name} {a}" -> "{name} {b}"' for a, b in arrows) + " }"


def once_started(nodes: int) -> dict[str, float]:
    """Each graph has labels of another width, so that no layout is remembered."""
    import pygraphviz

    import diagrambank

    def ours(to: str, turn: int) -> None:
        diagrambank.draw(graph_of(nodes, "i" * (4 * turn + FORMATS.index(to) + 1)), to=to)

    def plain(_: int) -> None:
        pygraphviz.AGraph(string=graph_of(nodes)).draw(format="svg", prog="dot")

    return medians({to: partial(ours, to) for to in FORMATS} | {"plain": plain}, range(5))


def draw(given: Inputs) -> Iterator[Line]:
    nodes = 40 if given.is_large else 10
    Path("graph.dot").write_text(graph_of(nodes))
    ours, floor = command("draw", "graph.dot"), whole(peers.only_import, "pygraphviz")
    yield Line("`draw`", f"{nodes} nodes", ours, "`import pygraphviz`", floor)
    steps = parts(once_started, nodes)
    for to in FORMATS:
        yield Line(
            f"`draw`, once started: {to}", f"{nodes} nodes", steps[to], "plain Graphviz", steps["plain"]
        )


def convert(given: Inputs) -> Iterator[Line]:
    release = given.built / "private"
    rows = Release.open(release).candidates(["figure_id", "graph_coverage"]).to_pylist()
    figures = [row["figure_id"] for row in rows if row["graph_coverage"]]
    floor = whole(peers.only_import, "datasets")
    for to in FORMATS:
        ours = command("convert", *figures, "--to", to, "--release", release, "--out", to)
        yield Line(f"`convert --to {to}`", f"{len(figures)} figures", ours, "`import datasets`", floor)


CASES = {"draw": draw, "convert": convert}
