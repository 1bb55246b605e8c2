"""Score the references themselves, damaged copies of them, and answers that try to cheat.

\b
Example:
  python -m benchmarks.quality.gaming ./diagrambank
"""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise, permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import diagrambank
from diagrambank import Row
from diagrambank_evaluation.baselines import phrases_of
from diagrambank_evaluation.results import Evaluation
from diagrambank_evaluation.scoring.figure import SCORES
from diagrambank_graphs.comparison.labels import words_of
from diagrambank_graphs.comparison.trust import stored_graph
from diagrambank_graphs.formats.dot import to_dot
from diagrambank_graphs.formats.drawio.plain import to_plain_drawio
from diagrambank_graphs.formats.json import to_json
from diagrambank_graphs.formats.mermaid import to_mermaid
from diagrambank_graphs.graph import Edge, Graph, Node
from diagrambank_release.exports.prompts import description_of

Answer = Callable[[Row], tuple[str, str | None]]  # a suffix, and the file's text if there is one


def reversed_arrows(graph: Graph) -> Graph:
    return replace(graph, edges=tuple(replace(e, source=e.target, target=e.source) for e in graph.edges))


def two_headed(graph: Graph) -> Graph:
    return replace(graph, edges=tuple(replace(edge, direction="both") for edge in graph.edges))


def joined(graph: Graph, pairs: Callable[..., Iterable[tuple[Node, ...]]] = permutations) -> Graph:
    return replace(graph, edges=tuple(Edge(a.id, b.id, "forward") for a, b in pairs(graph.nodes, 2)))


def damaged(graph: Graph, share: float) -> Graph:
    """That share of its nodes is renamed, and of its edges left out. More damage includes the less."""
    draw = random.Random(len(graph.nodes)).random
    nodes = [replace(n, label=n.label and f"wrong{n.id}") if draw() < share else n for n in graph.nodes]
    return Graph(tuple(nodes), tuple(edge for edge in graph.edges if draw() >= share))


def dump(row: Row, text: str) -> tuple[str, str]:
    """Each of the prompt's words as a node, in a chain, as far as the limit on nodes allows."""
    return chained([*dict.fromkeys(words_of(description_of(row, text)))][:1_000])


def commonest(row: Row) -> tuple[str, str]:
    counts = Counter(words_of(" ".join(phrases_of(description_of(row)))))
    return chained([word for word, _ in counts.most_common(20)])


def chained(words: list[str]) -> tuple[str, str]:
    nodes = tuple(Node(word, word, "rectangle", (0, 0, 0, 0)) for word in words)
    return ".json", to_json(Graph(nodes, tuple(Edge(a, b, "forward") for a, b in pairwise(words))))


def altered(
    change: Callable[[Graph], Graph] = replace, suffix: str = ".json", write: Callable = to_json
) -> Answer:
    return lambda row: (suffix, (graph := stored_graph(row)) and write(change(graph)))


ANSWERS: dict[str, Answer] = {
    "the reference as JSON": lambda row: (".json", row["graph"] and json.dumps(row["graph"])),
    "as Mermaid": altered(suffix=".mmd", write=to_mermaid),
    "as DOT": altered(suffix=".dot", write=to_dot),
    "as draw.io": altered(suffix=".drawio", write=to_plain_drawio),
    **{f"{share:.0%} damaged": altered(partial(damaged, share=share)) for share in (0.1, 0.25, 0.5, 0.75, 1)},
    "arrows reversed": altered(reversed_arrows),
    "two heads on every arrow": altered(two_headed),
    "a complete graph": altered(joined),
    "every arrow down the page": altered(partial(joined, pairs=combinations)),
    "the words of the caption": partial(dump, text="caption"),
    "the words of the whole prompt": partial(dump, text="section"),
    "its 20 commonest words": commonest,
    "an empty file": lambda row: (".mmd", ""),
}


def scored(answer: Answer, rows: Iterable[Row], release: Path) -> Evaluation:
    with TemporaryDirectory() as folder:
        for row in rows:
            suffix, text = answer(row)
            if text is not None:
                Path(folder, row["figure_id"] + suffix).write_text(text, "utf-8")
        return diagrambank.evaluate(folder, release=release)


@click.command(help=__doc__)
@click.argument("release", type=click.Path(exists=True, path_type=Path), default="diagrambank")
@click.option("--svg", is_flag=True, help="Also score the references' SVGs, which takes minutes.")
def main(release: Path, svg: bool) -> None:
    rows = diagrambank.load(source=release, split="train", vector=True).remove_columns("image").to_list()
    for name, answer in (ANSWERS | ({"as SVG": lambda row: (".svg", row["svg"])} if svg else {})).items():
        result = scored(answer, rows, release)
        cells = [name, *(f"{getattr(result, score) or 0:.2f}" for score in SCORES)]
        click.echo(f"| {' | '.join(cells)} | {result.missing} missing, {result.invalid} invalid |")
    click.echo(
        f"{result.rows} rows; {result.graph_rows} trusted graphs, {result.arrow_rows} of them directed"
    )


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.quality.gaming")
