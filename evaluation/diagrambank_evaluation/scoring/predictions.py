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
from diagrambank_graphs.readers.answers import code_and_format, code_in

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
_UNNAMED = "it is not named .svg, .png, .jpg or .webp, and cannot be read as a graph"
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
        return self.main.suffix.lower() not in PICTURES


def predictions_in(folder: Path) -> dict[str, Prediction]:
    """By figure id. A file of any other extension comes last, since it may be a note on the others."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder: name the one that holds a file for each figure_id")
    order = {suffix: place for place, suffix in enumerate([*GRAPHS, *PICTURES])}
    files = [path for path in folder.iterdir() if path.name[0] != "." and not path.is_dir()]
    files.sort(key=lambda path: (order.get(path.suffix.lower(), len(order)), path))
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


def _text_in(path: Path) -> str:
    try:
        return read_text(checked(path))
    except UserError:
        raise Invalid("it is not text") from None


def svg_in(path: Path) -> str:
    """Without what a chat model says round it."""
    return code_in(_text_in(path), "svg")


def graph_code_in(path: Path) -> tuple[str, GraphFormat]:
    """In the format that the extension names, or else in the one that the text shows."""
    text, format = _text_in(path), GRAPHS.get(path.suffix.lower())
    return (code_in(text, format), format) if format else code_and_format(text)


def graph_in(prediction: Prediction) -> Graph:
    try:
        graph = read_graph(*graph_code_in(prediction.main))
    except (BadGraph, Invalid) as error:
        is_named = prediction.main.suffix.lower() in GRAPHS
        raise Invalid(str(error) if is_named else f"{_UNNAMED}: {error}") from None
    if len(graph.nodes) > MAX_NODES:
        raise Invalid(f"it has over {MAX_NODES:,} nodes")
    return graph
