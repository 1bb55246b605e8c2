"""Nest items in their containers without changing what hides what.

An editor paints a container, then all that it holds, and only then whatever comes next.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import shapely
from shapely.ops import substring

from diagrambank_graphs.formats.canvas.items import Connector, Item
from diagrambank_graphs.formats.canvas.pool import can_hide
from diagrambank_graphs.svg.geometry import union

MOST_LEVELS = 16  # of containers inside containers


Thing = TypeVar("Thing", Item, Connector)


@dataclass
class Placed(Generic[Thing]):
    item: Thing
    place: float
    """In the order of painting."""
    parent: Item | None = None
    """What it should move with."""


def stacked(entries: Sequence[Placed[Item] | Placed[Connector]]) -> list[Item | Connector]:
    """An item goes in its parent, unless something painted before it would then hide it."""
    entries = sorted(entries, key=lambda entry: entry.place)
    inks = [_ink(entry.item) for entry in entries]
    covers = shapely.STRtree(
        [ink if _can_cover(e.item) else None for e, ink in zip(entries, inks, strict=True)]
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


def _can_cover(item: Item | Connector) -> bool:
    return isinstance(item, Connector) or can_hide(item.body)


def _ink(item: Item | Connector) -> shapely.Geometry:
    """A little less than all of it, since things that only touch hide nothing."""
    if isinstance(item, Connector):
        line = shapely.LineString(item.points)
        trim = min(2, line.length / 3)
        return substring(line, trim, line.length - trim)
    left, top, right, bottom = union(item.bbox, item.label.box) if item.label else item.bbox
    trim = min(0.2, *(side / 3 for side in item.size))
    return shapely.box(left + trim, top + trim, right - trim, bottom - trim)
