"""Draw what was found on a page, or in a figure, over it."""

import io
import math
from typing import Any

from PIL import Image, ImageDraw

from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.render import draw

_DPI = 100
_LONGEST_SIDE = 2000  # pixels, for posters
WALL, TABLE, CAPTION, FIGURE, LOST = "#999999", "#e69f00", "#0072b2", "#009e73", "#d50000"


def draw_layout(layout: Layout) -> Image.Image:
    page = layout.page
    dpi = max(1, min(_DPI, int(72 * _LONGEST_SIDE / max(page.box.width, page.box.height))))
    image = draw(page, page.as_shown(page.box), dpi)
    pen = ImageDraw.Draw(image, "RGBA")

    def outline(box: Box, colour: str, name: str = "") -> None:
        x0, y0, x1, y1 = (edge * dpi / 72 for edge in (box.x0, box.y0, box.x1, box.y1))
        pen.rectangle(
            (x0, y0, max(x0, x1), max(y0, y1)), colour + ("22" if name else "66"), colour, 2 if name else 0
        )
        pen.text((x0 + 4, y0 + 2), name, colour, stroke_width=2, stroke_fill="white")

    for wall in layout.walls:
        outline(wall, WALL)
    for table in layout.tables:
        outline(table, TABLE, "table")
    for caption in layout.captions:
        outline(caption, CAPTION if caption in layout.figures else LOST, " ")
    for caption, box in layout.figures.items():
        outline(box, FIGURE, f"figure {caption.label.number if caption.label else ''}")
    return image


def draw_graph(svg: str, graph: dict[str, Any]) -> bytes:
    """A PNG of the figure, paled, under its nodes and its edges. A dot marks each end that has a head."""
    from diagrambank_builder.convert.paint import as_pixels
    from diagrambank_graphs.svg.read import from_svg

    drawing = from_svg(svg)
    zoom = min(3, _LONGEST_SIDE / max(drawing.width, drawing.height))
    image = as_pixels(drawing, math.ceil(drawing.width * zoom), math.ceil(drawing.height * zoom))
    pen = ImageDraw.Draw(image, "RGBA")
    pen.rectangle((0, 0, *image.size), "#ffffff88")
    for node in graph["nodes"]:
        pen.rectangle(box := [edge * zoom for edge in node["bbox"]], outline=FIGURE, width=2)
        pen.text((box[0] + 3, box[1] + 1), node["id"], FIGURE, stroke_width=2, stroke_fill="white")
    for edge in graph["edges"]:
        pen.line(route := [(x * zoom, y * zoom) for x, y in edge["points"]], LOST, 2)
        for end in {"forward": route[-1:], "both": route[:1] + route[-1:], "none": []}[edge["direction"]]:
            pen.circle(end, 5, LOST)
    image.save(png := io.BytesIO(), "PNG")
    return png.getvalue()
