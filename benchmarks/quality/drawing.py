"""Draw each graph of a corpus in several styles, check the geometry, and read the files back.

    diagrambank build ../shared/bench/papers --private --out /tmp/real
    python -m benchmarks.quality.drawing /tmp/real ../shared/bench/drawn --pictures /tmp/pictures

The styles are those of diagrams of different papers, spread evenly over the release. Every SVG is read
back, and so is one PDF and one draw.io file of each graph.
"""

import argparse
import io
import json
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pygraphviz
import pymupdf
from PIL import Image, ImageOps

import diagrambank
from diagrambank_builder.vector.pdf.trace import read_drawing
from diagrambank_graphs.formats.dot import to_dot
from diagrambank_graphs.graph import Edge, Graph, Node
from diagrambank_graphs.layout.boxes.packing import shrinkage
from diagrambank_graphs.layout.checks import SMALLEST_TYPE
from diagrambank_graphs.readers import read_graph
from diagrambank_graphs.recognition import recognize
from diagrambank_graphs.svg.read import from_svg
from diagrambank_release.format.release import Release
from diagrambank_search.drawing import Drawn
from diagrambank_search.drawing.exemplars import has_style

GRAPHVIZ_TYPE = 14  # points
PANEL = (460, 440)


def graph_in(pdf: pymupdf.Document) -> Graph | None:
    return recognize(read_drawing(pdf[0], tuple(pdf[0].rect))).graph


def graphs_of(corpus: Path, arrows_only: bool) -> Iterator[tuple[str, Graph]]:
    for truth in map(json.loads, (corpus / "graphs.jsonl").read_text("utf-8").splitlines()):
        edges = [Edge(a, b, "forward" if directed else "none") for a, b, directed in truth["arrows"]]
        names = dict.fromkeys(end for edge in edges for end in (edge.source, edge.target))
        listed = Graph(tuple(Node(n, n, "rectangle", (0, 0, 0, 0)) for n in names), (*dict.fromkeys(edges),))
        if graph := (edges and listed) if arrows_only else graph_in(pymupdf.open(corpus / truth["file"])):
            yield f"{Path(truth['file']).stem}-{truth['number']}", graph


def arrows_of(graph: Graph | None) -> Counter:
    """By the labels of their ends, less spaces. One with an unlabelled end cannot be told from another."""
    labels = {node.id: "".join((node.label or "").split()) for node in graph.nodes} if graph else {}
    arrows = [((labels[e.source], labels[e.target]), e.direction) for e in (graph.edges if graph else ())]
    return Counter((*(ends if way == "forward" else sorted(ends)), way) for ends, way in arrows if all(ends))


def read_back(drawn: Drawn, to: str) -> Graph | None:
    """Only draw.io holds the graph as such. In the others it is recognised from the ink."""
    if to == "drawio":
        return read_graph(drawn.to(to).text, "drawio")
    return (
        graph_in(pymupdf.open(to, drawn.to(to).data))
        if to == "pdf"
        else recognize(from_svg(drawn.text)).graph
    )


def plain(graph: Graph) -> Image.Image:
    """Graphviz's own picture, with a pixel for each point."""
    nodes = tuple(replace(node, fill=None, stroke=None) for node in graph.nodes)
    dot = pygraphviz.AGraph(string=to_dot(replace(graph, nodes=nodes), None))
    return Image.open(io.BytesIO(dot.draw(format="png", prog="dot", args="-Gdpi=72")))


def side_by_side(*pictures: Image.Image) -> Image.Image:
    panels = [ImageOps.contain(picture.convert("RGB"), PANEL) for picture in pictures]
    row = Image.new("RGB", ((PANEL[0] + 10) * len(panels), max(panel.height for panel in panels)), "white")
    for place, panel in enumerate(panels):
        row.paste(panel, ((PANEL[0] + 10) * place, 0))
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--styles", type=int, default=10)
    parser.add_argument("--each", type=int, default=10, help="how many of the styles each graph is drawn in")
    parser.add_argument(
        "--arrows", action="store_true", help="draw the labelled arrows, not the PDFs' graphs"
    )
    parser.add_argument(
        "--pictures", type=Path, help="a folder for exemplar, ours and Graphviz's, side by side"
    )
    args = parser.parse_args()
    rows = Release.open(args.release).candidates(["figure_id", "paper_id", "graph"]).sort_by("figure_id")
    exemplars = [*{r["paper_id"]: r["figure_id"] for r in rows.to_pylist() if has_style(r["graph"])}.values()]
    exemplars = exemplars[:: max(len(exemplars) // args.styles, 1)][: args.styles]
    counts, seconds = Counter[str](), []
    for number, (name, graph) in enumerate(graphs_of(args.corpus, args.arrows)):
        for turn in reversed(range(args.each)):
            like, start = exemplars[(number + turn) % len(exemplars)], time.process_time()
            drawn = diagrambank.draw(graph, like, release=args.release)
            seconds.append(time.process_time() - start)
            formats = ["svg"] if turn else ["svg", "pdf", "drawio"]
            wrong = [to for to in formats if arrows_of(read_back(drawn, to)) != arrows_of(graph)]
            counts.update(["drawings", *{fault.kind for fault in drawn.figure.faults}])
            counts.update(f"another graph from {to}" for to in wrong)
            if drawn.faults or wrong:
                print(name, like, *drawn.faults[:2], *wrong, sep=" | ", flush=True)
        theirs = plain(graph)
        counts.update(graphs=1, graphviz_small_type=GRAPHVIZ_TYPE * shrinkage(*theirs.size) < SMALLEST_TYPE)
        if args.pictures:
            files = diagrambank.convert(like, "png", dpi=100, release=args.release), drawn.to("png")
            args.pictures.mkdir(parents=True, exist_ok=True)
            side_by_side(*(Image.open(io.BytesIO(f.data)) for f in files), theirs).save(
                args.pictures / f"{name}.png"
            )
    times = dict(
        zip(("median", "95%", "most"), np.percentile(seconds[1:], (50, 95, 100)).round(2), strict=True)
    )
    print(json.dumps({**counts, "exemplars": len(exemplars), "cpu_seconds": times}))


if __name__ == "__main__":
    main()
