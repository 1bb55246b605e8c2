"""The elements of a drawing that no item has taken yet."""

from collections.abc import Iterable
from itertools import pairwise

import shapely

from diagrambank_graphs.drawing import Box, Drawing, Element, Picture, Shape, Text
from diagrambank_graphs.formats.canvas.items import Item, Label
from diagrambank_graphs.formats.canvas.labels import blocks_of, label_of, reading_order
from diagrambank_graphs.formats.canvas.outlines import joined, paintable


class Pool:
    """An element is known by its place in the order of painting."""

    def __init__(self, drawing: Drawing) -> None:
        self.elements = drawing.elements
        self.free = dict(enumerate(drawing.elements))
        self._boxes = shapely.STRtree([shapely.box(*element.bbox) for element in drawing.elements])
        self._fills: dict[int, int] = {}  # for a border that was joined to the fill before it
        for (under, fill), (over, border) in pairwise(enumerate(drawing.elements)):
            if isinstance(fill, Shape) and isinstance(border, Shape) and (both := joined(fill, border)):
                self.free[under], self._fills[over] = both, under
                del self.free[over]

    def among(self, places: Iterable[int]) -> dict[int, Element]:
        """Those that are still free, in the order given."""
        places = (self._fills.get(place, place) for place in places)
        return {place: self.free[place] for place in places if place in self.free}

    def under(self, box: Box) -> dict[int, Element]:
        """All that reaches well into a box, free or not, from back to front."""
        area = shapely.box(*box)
        places = sorted(map(int, self._boxes.query(area.buffer(-0.3) or area.centroid)))
        return {place: self.elements[place] for place in places if place not in self._fills}

    def between(self, box: Box, one: float, other: float) -> dict[int, Element]:
        low, high = sorted((one, other))
        return {place: element for place, element in self.under(box).items() if low < place < high}

    def take_label(self, places: Iterable[int], painted_at: float) -> Label | None:
        """The longest block of text among these that is just as visible when painted at another place."""
        texts = [
            (place, text)
            for place, text in self.among(places).items()
            if isinstance(text, Text)
            and not any(map(can_hide, self.between(text.bbox, place, painted_at).values()))
        ]
        lines = dict(sorted(texts, key=lambda placed: reading_order(placed[1])))
        block = max(blocks_of(lines), key=lambda block: sum(len(lines[i].text) for i in block), default=[])
        for place in block:
            del self.free[place]
        return label_of([lines[place] for place in block]) if block else None


def items_of(element: Shape | Picture) -> list[Item]:
    bodies = [element] if isinstance(element, Picture) else paintable(element)
    return [Item(body.bbox, body) for body in bodies]


def is_lettering(element: Element) -> bool:
    return isinstance(element, Text) or (isinstance(element, Shape) and element.reads is not None)


def can_hide(element: Element | None) -> bool:
    if isinstance(element, Shape):
        return bool(element.fill) and element.opacity > 0.5 and element.reads is None
    return isinstance(element, Picture)
