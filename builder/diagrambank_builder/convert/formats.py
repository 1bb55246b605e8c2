"""The formats that a figure can be given in, each made from its stored SVG and words alone."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape, unescape

import pymupdf
from PIL.PngImagePlugin import PngInfo

from diagrambank_builder.convert.lettering import with_live_text
from diagrambank_builder.convert.paint import as_pdf, as_pixels
from diagrambank_common.errors import UserError
from diagrambank_graphs.drawing import Drawing, Word
from diagrambank_graphs.formats.dot import to_dot
from diagrambank_graphs.formats.drawio import to_drawio
from diagrambank_graphs.formats.json import to_json
from diagrambank_graphs.formats.mermaid import to_mermaid
from diagrambank_graphs.formats.pptx import to_pptx
from diagrambank_graphs.formats.text import one_line
from diagrambank_graphs.graph import Graph, Recognition
from diagrambank_graphs.recognition import recognize
from diagrambank_graphs.svg.read import BadSvg, from_svg
from diagrambank_graphs.svg.write import to_svg

MOST_PIXELS = 80_000_000  # of a PNG: a whole page at 900 dpi, and fewer than Pillow warns of
_RIGHTS = '<rights xmlns="http://purl.org/dc/elements/1.1/">'
_CREATOR = "DiagramBank"


@dataclass(frozen=True)
class Request:
    svg: str
    words: Sequence[Word]
    credit: str | None
    dpi: int


@dataclass(frozen=True)
class Format:
    extension: str
    write: Callable[[Request], bytes]


def render(svg: str, words: Sequence[Word], credit: str | None, to: str, dpi: int = 150) -> bytes:
    """The bytes of the figure's file in the format `to`, with the credit inside it."""
    if to not in FORMATS:
        raise UserError(f"{to!r} is not a format. Choose one of {', '.join(FORMATS)}.")
    try:
        return FORMATS[to].write(Request(svg, words, one_line(credit) if credit else None, dpi))
    except BadSvg as error:
        raise UserError(f"The figure's SVG cannot be used: {error}.") from error


def _svg(request: Request) -> bytes:
    """Written anew, because a stored SVG may be anyone's."""
    root, rest = to_svg(from_svg(request.svg)).split(">", 1)
    rights = f"{_RIGHTS}{escape(request.credit or '')}</rights>"
    about = f"\n<metadata>{rights}</metadata>" if request.credit else ""
    return f"{root}>{about}{rest}".encode()


def credit_in_svg(svg: str) -> str | None:
    """That of an earlier conversion, which the next one passes on."""
    found = re.search(f"{re.escape(_RIGHTS)}([^<]+)", svg)
    return unescape(found[1]) if found else None


def credit_in_pdf(document: pymupdf.Document) -> str | None:
    about = document.metadata or {}
    return (about.get("subject") or None) if about.get("creator") == _CREATOR else None


def _pdf(request: Request) -> bytes:
    with as_pdf(from_svg(request.svg)) as document:
        document.subset_fonts()
        document.set_metadata({"subject": request.credit or "", "creator": _CREATOR})
        return bytes(document.tobytes(garbage=3, deflate=True, no_new_id=True))


def _png(request: Request) -> bytes:
    drawing, dpi = from_svg(request.svg), request.dpi
    finest = int(72 * (MOST_PIXELS / max(drawing.width, 1) / max(drawing.height, 1)) ** 0.5)
    if not 1 <= dpi <= finest:
        raise UserError(
            f"This figure cannot be drawn at {dpi} dpi: a PNG may have {MOST_PIXELS:,} pixels. "
            f"Give a dpi from 1 to {finest}, or convert it to pdf or svg."
        )
    width, height = (max(round(side * dpi / 72), 1) for side in (drawing.width, drawing.height))
    about = PngInfo()
    if request.credit:
        about.add_itxt("Copyright", request.credit)
    as_pixels(drawing, width, height).save(png := io.BytesIO(), "PNG", dpi=(dpi, dpi), pnginfo=about)
    return png.getvalue()


def _editable(write: Callable[[Drawing, Recognition, str | None], bytes]) -> Callable[[Request], bytes]:
    def whole_figure(request: Request) -> bytes:
        drawing = with_live_text(from_svg(request.svg), request.words)
        return write(drawing, recognize(drawing, request.words), request.credit)

    return whole_figure


def _structural(write: Callable[[Graph, str | None], str]) -> Callable[[Request], bytes]:
    def graph_alone(request: Request) -> bytes:
        graph = recognize(from_svg(request.svg), request.words).graph
        if graph is None:
            raise UserError(
                "No graph of boxes and arrows could be read from this figure. "
                "Convert it to drawio, pptx or svg, which keep it as a drawing."
            )
        return write(graph, request.credit).encode()

    return graph_alone


FORMATS = {
    "svg": Format(".svg", _svg),
    "pdf": Format(".pdf", _pdf),
    "png": Format(".png", _png),
    "drawio": Format(".drawio", _editable(to_drawio)),
    "pptx": Format(".pptx", _editable(to_pptx)),
    "mermaid": Format(".mmd", _structural(to_mermaid)),
    "dot": Format(".dot", _structural(to_dot)),
    "json": Format(".json", _structural(to_json)),
}
