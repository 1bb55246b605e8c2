"""Score a graph's nodes, arrows and paths against a reference's.

Everything is counted by name, so no score depends on ids, on order, or on which of two boxes with one
label is paired with which.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from diagrambank_graphs.comparison.labels import Names, f1, overlap
from diagrambank_graphs.graph import Graph

MAX_NODES = 1_000  # since every pair of them is measured
_NO_STEP = 1e-6  # into a node without a label; to SciPy, zero would be no edge at all
Pair = tuple[str, str, bool]  # two names, and whether it leads from the first to the second


@dataclass(frozen=True)
class GraphScores:
    node_f1: float
    arrow_f1: float
    path_f1: float


def compare(predicted: Graph, reference: Graph) -> GraphScores:
    names = Names(node.label for node in reference.nodes)
    ours, theirs = Named(predicted, names), Named(reference, names)
    found, true = ours.paths(), theirs.paths()
    # A shortcut, or a step that was left out, earns only a part.
    right = sum(
        min(a, b) / max(a, b)
        for pair, lengths in true.items()
        for a, b in zip(sorted(lengths), sorted(found.get(pair, ())), strict=False)
    )
    return GraphScores(
        overlap(ours.nodes(), theirs.nodes()),
        overlap(ours.arrows(), theirs.arrows()),
        f1(right, sum(map(len, found.values())), sum(map(len, true.values()))),
    )


class Named:
    """A graph whose nodes go by a reference's names."""

    def __init__(self, graph: Graph, names: Names) -> None:
        self.graph = graph
        self.name_of = {node.id: names.nearest(node.label) for node in graph.nodes}
        self.joined = dict.fromkeys(end for edge in graph.edges for end in (edge.source, edge.target))

    def nodes(self) -> list[str]:
        """Bare text is a node only at a connector's end."""
        counted = (node.id for node in self.graph.nodes if node.shape != "text" or node.id in self.joined)
        return [name for node in counted if (name := self.name_of[node])]

    def arrows(self) -> list[Pair]:
        """Between labelled nodes. Two heads make two arrows, and an arrow that is drawn twice is one."""
        distinct = {_pair(*step) for step in self._steps()}
        named = (_pair(self.name_of[a], self.name_of[b], is_directed) for a, b, is_directed in distinct)
        return [pair for pair in named if pair[0] and pair[1]]

    def paths(self) -> dict[Pair, list[int]]:
        """The lengths of the shortest ways between labelled nodes, in labelled nodes entered.

        Only the shorter way round counts, or every pair in a loop would lead both ways whatever its arrows.
        """
        if not self.joined:
            return {}
        place = {node: at for at, node in enumerate(self.joined)}
        names = [self.name_of[node] for node in self.joined]
        is_named = np.array([*map(bool, names)])
        sources, targets = np.array([*{(place[a], place[b]) for a, b, _ in self._steps()}]).T
        steps = np.where(is_named[targets], 1, _NO_STEP), (sources, targets)
        there = dijkstra(csr_array(steps, (len(place), len(place)))).round()
        is_path = np.isfinite(there) & np.outer(is_named, is_named)
        is_path &= (there < there.T) | np.triu(there == there.T, 1)
        found = defaultdict(list)
        columns = *np.nonzero(is_path), there[is_path], (there < there.T)[is_path]
        for a, b, length, is_directed in zip(*(column.tolist() for column in columns), strict=True):
            found[_pair(names[a], names[b], is_directed)].append(length)
        return found

    def _steps(self) -> Iterator[Pair]:
        for edge in self.graph.edges:
            yield edge.source, edge.target, edge.direction != "none"
            if edge.direction != "forward":
                yield edge.target, edge.source, edge.direction != "none"


def _pair(a: str, b: str, is_directed: bool) -> Pair:
    return (a, b, is_directed) if is_directed or a <= b else (b, a, is_directed)
