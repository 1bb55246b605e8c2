"""How the PDF holds a figure, and which parts of it may have words that only OCR can read."""

import io
from functools import cached_property
from itertools import pairwise

from PIL import Image

from diagrambank_graphs.drawing import Box, Drawing, Form, Picture, Shape, Text
from diagrambank_graphs.svg.geometry import area, around, union

_FEW_LETTERS = 12  # as many as "(a)", "(b)" and a stray symbol come to


class Contents:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._area = drawing.width * drawing.height
        self._shapes = [element for element in drawing.elements if isinstance(element, Shape)]
        self._letters = sum(len(element.text) for element in drawing.elements if isinstance(element, Text))

    @cached_property
    def _pictures(self) -> list[tuple[Box, float]]:
        """All but the shadows, each with its share of the figure."""
        pictures = [element for element in self._drawing.elements if isinstance(element, Picture)]
        shares = [area(picture.bbox) / self._area for picture in pictures]
        return [
            (p.bbox, share)
            for p, share in zip(pictures, shares, strict=True)
            if share < 0.005 or not _is_faint(p)
        ]

    @property
    def form(self) -> Form:
        painted = sum(share for _, share in self._pictures)
        drawn = [shape for shape in self._shapes if shape.stroke or shape.fill != "#ffffff"]
        if self._pictures and len(drawn) < 3 and (painted > 0.4 or self._letters < _FEW_LETTERS):
            return "raster"
        return "mixed" if painted > 0.15 else "vector"

    @property
    def unread(self) -> list[Box]:
        """Large pictures, and rows of letters that are outlines, where they are more than a stray formula."""
        large = [box for box, share in self._pictures if share > 0.1]
        if self._letters < _FEW_LETTERS or self.form == "raster":
            large = [box for box, _ in self._pictures]
        boxes = [box for shape in self._shapes for box in _letter_boxes(shape)]
        letters, wordless = _letters_in_rows(boxes), self._letters < _FEW_LETTERS and len(boxes) > 2
        if wordless or (letters >= _FEW_LETTERS and letters > 0.4 * self._letters):
            return [(0, 0, self._drawing.width, self._drawing.height)]
        return large


def _is_faint(picture: Picture) -> bool:
    image = Image.open(io.BytesIO(picture.data))
    if image.mode != "RGBA":
        return False
    alpha = image.getchannel("A").histogram()
    return sum(alpha[200:]) < 0.005 * sum(alpha)


def _letter_boxes(shape: Shape) -> list[Box]:
    if not shape.fill or shape.stroke not in (None, shape.fill) or shape.reads:
        return []
    boxes = [
        around([subpath.start, *(segment[-1] for segment in subpath.segments)])
        for subpath in shape.subpaths
        if len(subpath.segments) > 8  # more than a rounded box has
    ]
    return [box for box in boxes if 1 < box[3] - box[1] < 30 and 1 < box[2] - box[0] < 30]


def _letters_in_rows(boxes: list[Box]) -> int:
    """How many lie in runs of three or more sizes, each painted beside the last and level with it."""
    runs = [boxes[:1]]
    for a, b in pairwise(boxes):
        x0, y0, x1, y1 = union(a, b)
        across, down = x1 - x0 - (a[2] - a[0]) - (b[2] - b[0]), y1 - y0 - (a[3] - a[1]) - (b[3] - b[1])
        size = max(a[3] - a[1], b[3] - b[1], a[2] - a[0], b[2] - b[0])
        level = min(abs(one - other) for one, other in zip(a, b, strict=True)) < 0.1 * size
        if level and min(across, down) < 0 and -0.3 * size < max(across, down) < 1.2 * size:
            runs[-1].append(b)
        else:
            runs.append([b])
    return sum(len(run) for run in runs if len({round(area(box), 1) for box in run}) > 2)
