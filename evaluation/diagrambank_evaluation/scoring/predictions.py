"""Find a model's files and read them as text or graphs. Any may be malformed, huge or hostile."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from more_itertools import map_reduce

from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import read_text
from diagrambank_graphs.comparison.structure import MAX_NODES
from diagrambank_graphs.graph import Graph
from diagrambank_graphs.readers import BadGraph, GraphFormat, read_graph
from diagrambank_graphs.readers.answers import code_in

GRAPHS: dict[str, GraphFormat] = {
    ".json": "json",
    ".mmd": "mermaid",
    ".mermaid": "mermaid",
    ".dot": "dot",
    ".gv": "dot",
    ".drawio": "drawio",
}
PICTURES = (".svg", ".png", ".webp", ".jpg", ".jpeg")
MAX_BYTES = 32 * 2**20
Reading = tuple[Graph | None, str]  # a figure's graph, and all of its text


class Invalid(Exception):
    """A prediction that cannot be read. The message goes on from the file's name."""


@dataclass(frozen=True)
class Prediction:
    """A figure's files. Its `main` one gives the graph and the labels, and its `picture` the similarity."""

    main: Path
    picture: Path | None

    @property
    def is_graph(self) -> bool:
        return self.main.suffix.lower() in GRAPHS

    @property
    def format(self) -> GraphFormat:
        return GRAPHS[self.main.suffix.lower()]


def predictions_in(folder: Path) -> dict[str, Prediction]:
    """By figure id."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder: name the one that holds a file for each figure_id")
    order = [*GRAPHS, *PICTURES]
    files = [
        path for path in sorted(folder.iterdir()) if path.suffix.lower() in order and path.name[0] != "."
    ]
    files.sort(key=lambda path: order.index(path.suffix.lower()))
    return dict(map_reduce(files, lambda path: path.stem, None, _prediction))


def _prediction(files: Iterable[Path]) -> Prediction:
    return Prediction(next(iter(files)), next((f for f in files if f.suffix.lower() in PICTURES), None))


def checked(path: Path) -> Path:
    """A link could lead to any file, the reference's included, and a pipe would never end."""
    if path.is_symlink() or not path.is_file():
        raise Invalid("it is a link or no plain file: copy the file itself")
    if not 0 < (size := path.stat().st_size) <= MAX_BYTES:
        raise Invalid(f"it has over {MAX_BYTES >> 20} MB" if size else "it is empty")
    return path


def text_in(path: Path) -> str:
    """The code in a graph's file or an SVG, without what a chat model says round it."""
    try:
        text = read_text(checked(path))
    except UserError:
        raise Invalid("it is not text") from None
    return code_in(text, GRAPHS.get(path.suffix.lower(), "svg"))


def graph_in(prediction: Prediction) -> Graph:
    try:
        graph = read_graph(text_in(prediction.main), prediction.format)
    except BadGraph as error:
        raise Invalid(str(error)) from None
    if len(graph.nodes) > MAX_NODES:
        raise Invalid(f"it has over {MAX_NODES:,} nodes")
    return graph
