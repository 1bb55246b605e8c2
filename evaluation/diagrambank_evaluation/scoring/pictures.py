"""Read an SVG or a picture as the bank reads its own figures. This runs only in a worker."""

import io
import warnings
from pathlib import Path

from PIL import Image

from diagrambank_builder.convert.paint import as_pdf, as_pixels
from diagrambank_builder.vector.contents import Contents
from diagrambank_builder.vector.figure import read_drawing
from diagrambank_builder.vector.model import Budget, Limits
from diagrambank_builder.vector.ocr import read_lines
from diagrambank_builder.vector.pdf.trace import upright_page
from diagrambank_common.images import on_white
from diagrambank_evaluation.scoring.predictions import Invalid, Reading, checked, svg_in
from diagrambank_graphs.comparison.structure import MAX_NODES
from diagrambank_graphs.drawing import Drawing
from diagrambank_graphs.svg.read import BadSvg, from_svg

MAX_PIXELS = 40_000_000
SIDE = 1024  # in pixels, of an SVG's longer side when it is drawn
_OCR_SIDE = 2000


def drawing_of(svg: str) -> Drawing:
    try:
        return from_svg(svg)
    except BadSvg as error:
        raise Invalid(str(error)) from None


def painted(drawing: Drawing) -> Image.Image:
    zoom = SIDE / max(drawing.width, drawing.height)
    return as_pixels(drawing, max(round(drawing.width * zoom), 1), max(round(drawing.height * zoom), 1))


def decoded(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):  # of a large picture, which is refused here
            image = Image.open(io.BytesIO(data), formats=("PNG", "WEBP", "JPEG"))
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        return on_white(image)
    except Image.DecompressionBombError:
        raise Invalid(f"it has over {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError):
        raise Invalid("it is not a whole PNG, WebP or JPEG") from None


def is_svg(path: Path) -> bool:
    return path.suffix.lower() == ".svg"


def picture_in(path: Path) -> Image.Image:
    return painted(drawing_of(svg_in(path))) if is_svg(path) else decoded(checked(path).read_bytes())


def read(figure: str | bytes) -> Reading:
    """An SVG's text, or a picture's bytes. A picture gives no graph, since tracing misses most arrows."""
    if isinstance(figure, str):
        return _read_drawing(drawing_of(figure))
    return None, _read_pixels(decoded(figure))


def _read_drawing(drawing: Drawing) -> Reading:
    """What is outlined, or lies in a picture, is read by OCR."""
    frame, budget = (0, 0, drawing.width, drawing.height), Budget(Limits())
    with as_pdf(drawing) as document:
        page = upright_page(document[0], frame)
        own, seen, recognition = read_drawing(page, frame, drawing, Contents(drawing), budget)
    if (graph := recognition.graph) and len(graph.nodes) > MAX_NODES:
        raise Invalid(f"it has over {MAX_NODES:,} nodes")
    return graph, "\n".join(line.word.text for line in own + seen)


def _read_pixels(image: Image.Image) -> str:
    image.thumbnail((_OCR_SIDE, _OCR_SIDE))
    return "\n".join(word.text for word in read_lines(image)) if min(image.size) >= 16 else ""
