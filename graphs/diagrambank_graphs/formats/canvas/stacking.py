"""Nest items in their containers without changing what hides what.

An editor paints a container, then all that it holds, and only then whatever comes next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import shapely
from shapely.ops import substring

from diagrambank_graphs.drawing import Picture, Shape
from diagrambank_graphs.formats.canvas.items import Connector, Item

MOST_LEVELS = 16  # of containers inside containers


@dataclass
class Placed:
    item: Item | Connector
    place: float
    """In the order of painting."""
    parent: Item | None = None
    """What it should move with."""


def stacked(entries: Sequence[Placed]) -> list[Item | Connector]:
    """An item goes in its parent, unless something painted before it would then hide it."""
    entries = _parents_first(entries)
    inks = [_ink(entry.item) for entry in entries]
    covers = shapely.STRtree(
        [ink if is_solid(e.item) else None for e, ink in zip(entries, inks, strict=True)]
    )
    outermost: list[Item | Connector] = []
    paths: dict[Item | Connector | None, tuple[int, ...]] = {None: ()}  # they sort in the editor's order
    parents: dict[Item, Item | None] = {}
    for place, entry in enumerate(entries):
        parent = entry.parent if entry.parent in paths else None
        if parent:
            under = [paths[entries[i].item] for i in covers.query(inks[place], "intersects") if i < place]
            last = max(under, default=())
            while parent and (
                last > (*paths[parent], len(parent.children)) or len(paths[parent]) > MOST_LEVELS
            ):
                parent = parents[parent]
        siblings = parent.children if parent else outermost
        paths[entry.item] = (*paths[parent], len(siblings))
        siblings.append(entry.item)
        if isinstance(entry.item, Item):
            parents[entry.item] = parent
    return outermost


def is_solid(item: Item | Connector) -> bool:
    body = item.body if isinstance(item, Item) else item.block
    return isinstance(body, Picture) or (isinstance(body, Shape) and bool(body.fill) and body.opacity > 0.5)


def _parents_first(entries: Sequence[Placed]) -> list[Placed]:
    """A frame that was drawn over what it holds hides none of it, so it can as well go under."""
    by_item = {entry.item: entry for entry in entries}
    places = {entry.item: (entry.place, 0) for entry in entries}
    for entry in entries:
        inner = entry
        for level in range(1, MOST_LEVELS + 1):
            if not inner.parent or (is_solid(inner.parent) and by_item[inner.parent].place > entry.place):
                break
            inner = by_item[inner.parent]
            places[inner.item] = min(places[inner.item], (entry.place, -level))
    return sorted(entries, key=lambda entry: places[entry.item])


def _ink(item: Item | Connector) -> shapely.Geometry:
    """A little less than all of it, since things that only touch hide nothing."""
    if isinstance(item, Connector):
        line = shapely.LineString(item.points)
        trim = min(2, line.length / 3)
        return substring(line, trim, line.length - trim)
    left, top, right, bottom = item.bbox
    trim = min(1, *(side / 3 for side in item.size))
    return shapely.box(left + trim, top + trim, right - trim, bottom - trim)
