"""The tools that give a figure's graph, convert a figure, and draw the client's own graph."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Annotated, Literal

from mcp.server.mcpserver import Image
from mcp.types import BlobResourceContents, EmbeddedResource
from pydantic import Field

from diagrambank_builder.convert.figures import Converted, convert
from diagrambank_builder.convert.formats import FORMATS
from diagrambank_common.errors import UserError
from diagrambank_search import drawing
from diagrambank_search.drawing.exemplars import CANDIDATES, best_of, graph_of, shareable
from diagrambank_search.drawing.sources import parsed
from diagrambank_search.query.hits import Hit
from diagrambank_search.searcher import Searcher

Format = Literal["svg", "pdf", "png", "drawio", "pptx", "mermaid", "dot", "json"]
Part = str | Image | EmbeddedResource
MOST_BYTES = 8 * 2**20
_BINARY = {
    "pdf": "application/pdf",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}
_PAINTING = Lock()  # MuPDF serves one thread at a time


@dataclass(frozen=True)
class Tools:
    """A client names a figure by its id alone, and gives its graph as text, so it can have no file read."""

    open_searcher: Callable[[], Searcher]
    send_private: bool

    def graph(self, figure_id: str, format: Literal["mermaid", "dot", "json"] = "mermaid") -> list[Part]:
        """A diagram's boxes, containers and arrows, as a program read them. JSON has their places too."""
        hit = self._shareable(figure_id)
        if not (graph := graph_of(hit)):
            raise UserError(f"no graph could be read from {figure_id}: fetch its image")
        return [_json(figure_id=figure_id, credit=hit.credit), drawing.STRUCTURAL[format](graph, hit.credit)]

    def convert(self, figure_id: str, to: Format) -> list[Part]:
        """A diagram as a file that can be edited, with its credit inside."""
        hit = self._shareable(figure_id)
        with _PAINTING:
            return [_json(figure_id=figure_id, credit=hit.credit), _file(convert(hit, to))]

    def draw(
        self,
        graph: Annotated[str, Field(description="Your own diagram, in Mermaid, DOT or JSON.")],
        like_figure: Annotated[str | None, Field(description="The figure_id whose style it takes.")] = None,
        request: Annotated[str, Field(description="Or words by which to find such a figure.")] = "",
        to: Format = "svg",
    ) -> list[Part]:
        """Lay out your graph as a paper's figure. Gives its faults and credit, the file, and a preview."""
        if like_figure and request:
            raise UserError("give like_figure or request, but not both")
        source, like = parsed(graph), self._shareable(like_figure) if like_figure else None
        if request:
            hits = self.open_searcher().search(request, k=CANDIDATES, redistributable=not self.send_private)
            like = best_of(hits)
        with _PAINTING:
            drawn = drawing.draw(source, like, to)
            preview = [] if to == "png" else [_file(drawn.to("png"))]
        return [
            _json(exemplar=drawn.exemplar, fits=drawn.fits, credit=drawn.credit, faults=drawn.faults),
            _file(drawn),
            *preview,
        ]

    def _shareable(self, figure_id: str) -> Hit:
        return shareable(self.open_searcher().hit(figure_id), self.send_private)


def _json(**values: object) -> str:
    return json.dumps(values, ensure_ascii=False)


def _file(figure: Converted) -> Part:
    if len(figure.data) > MOST_BYTES:
        raise UserError(f"the file has over {MOST_BYTES >> 20} MB: use the `diagrambank` command to write it")
    if figure.format == "png":
        return Image(data=figure.data, format="png")
    if figure.format not in _BINARY:
        return figure.text
    blob = BlobResourceContents(
        uri=f"diagrambank:///figure{FORMATS[figure.format].extension}",
        mime_type=_BINARY[figure.format],
        blob=base64.b64encode(figure.data).decode(),
    )
    return EmbeddedResource(type="resource", resource=blob)
