"""`diagrambank.draw`: lay out an author's own graph in an exemplar's style."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from diagrambank_builder.convert.figures import Converted, Original, folder_to_write
from diagrambank_builder.convert.formats import FORMATS, render
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_graphs.formats.dot import to_dot
from diagrambank_graphs.formats.drawio import to_drawio
from diagrambank_graphs.formats.json import to_json
from diagrambank_graphs.formats.mermaid import to_mermaid
from diagrambank_graphs.formats.pptx import to_pptx
from diagrambank_graphs.formats.text import one_line
from diagrambank_graphs.graph import Graph
from diagrambank_graphs.layout import Figure, lay_out
from diagrambank_graphs.readers import BadGraph
from diagrambank_graphs.readers.sketch import FLOWS
from diagrambank_graphs.style.model import Flow, Style
from diagrambank_graphs.svg.write import to_svg
from diagrambank_search.drawing.exemplars import best_for, exemplar_of
from diagrambank_search.drawing.sources import Source, read_source

_EDITABLE = {"drawio": to_drawio, "pptx": to_pptx}
STRUCTURAL = {"mermaid": to_mermaid, "dot": to_dot, "json": to_json}


@dataclass(frozen=True, repr=False)
class Drawn(Converted):
    figure: Figure
    exemplar: str | None
    """The `figure_id`, or the file's stem, of the figure whose style it has."""
    fits: bool = True
    """False if nothing in the release fits the request, so that the exemplar is only the nearest."""

    @property
    def credit(self) -> str | None:
        return self.original.credit

    @property
    def faults(self) -> list[str]:
        """What keeps it from being fit for a paper."""
        return [fault.detail for fault in self.figure.faults]

    def save(self, folder: str | Path = ".", force: bool = False) -> Path:
        """Beside an earlier drawing, which may hold someone's edits, or with `force` in its place."""
        if not force:
            return super().save(folder)
        path = folder_to_write(folder) / (self.original.names[0] + FORMATS[self.format].extension)
        with replacing(path) as out:
            out.write(self.data)
        return path

    def to(self, format: str) -> "Drawn":
        """The same figure in another format."""
        if format in _EDITABLE:
            data = _EDITABLE[format](self.figure.drawing, self.figure.recognition, self.credit)
        elif format in STRUCTURAL:
            data = STRUCTURAL[format](cast(Graph, self.figure.recognition.graph), self.credit).encode()
        else:
            data = render(self.original.svg, (), self.credit, format, dpi=200)
        return replace(self, format=format, data=data)


def draw(
    graph: str | Path | Mapping[str, Any] | Graph | Source,
    like: Any = None,
    to: str = "svg",
    *,
    request: str | None = None,
    flow: str | None = None,
    release: str | Path = "diagrambank",
    out: str | Path | None = None,
) -> Drawn:
    """`graph` is Mermaid, DOT or JSON, the path of such a file, or a dictionary such as a hit's `graph`.

    `like` is any figure that `convert` takes, and `request` searches the release for one. `flow` is LR, TB,
    RL or BT, and holds whatever the exemplar's is and whatever would fit the column better.
    """
    if like is not None and request:
        raise UserError("name an exemplar or give a request to find one, but not both")
    if flow and flow.upper() not in FLOWS:
        raise UserError(f"{flow!r} is not a direction of flow. Choose one of {', '.join(FLOWS)}.")
    try:
        source = read_source(graph)
        like = best_for(request, release) if request else like
        exemplar = None if like is None else exemplar_of(like, release)
        style = exemplar.style if exemplar else Style(flow=cast(Flow, source.flow or "LR"))
        style = replace(style, flow=cast(Flow, FLOWS[flow.upper()])) if flow else style
        figure = lay_out(source.graph, style, keep_colours=not exemplar, keep_flow=bool(flow))
    except BadGraph as error:
        raise UserError(f"the graph cannot be drawn: {error}") from error
    names = [source.name, *(f"{source.name}-{number}" for number in range(2, 1000))]
    original = Original(names, to_svg(figure.drawing), [], exemplar and one_line(exemplar.credit))
    fits = getattr(like, "fits", True)
    drawn = Drawn(to, b"", original, figure, exemplar and exemplar.name, fits).to(to.lower())
    if out is not None:
        drawn.save(out)
    return drawn
