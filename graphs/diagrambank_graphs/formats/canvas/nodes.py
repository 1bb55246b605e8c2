"""Make an item of each node, from its outline, its label and its ornaments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from diagrambank_graphs.drawing import Picture, Text
from diagrambank_graphs.formats.canvas.items import Item
from diagrambank_graphs.formats.canvas.pool import Pool, can_hide, is_lettering, items_of
from diagrambank_graphs.formats.canvas.stacking import Placed
from diagrambank_graphs.graph import Node
from diagrambank_graphs.svg.geometry import area, grown, holds

JUST = 0.01  # a step in the order of painting that passes no element


@dataclass
class Nodes:
    placed: dict[str, Placed[Item]] = field(default_factory=dict)
    """By the node's id."""
    borders: list[Placed[Item]] = field(default_factory=list)
    """Of the outlines that had to be drawn in two parts."""
    owners: dict[int, Item] = field(default_factory=dict)
    """For each free element that is a part of a node, the node."""

    def ancestors(self, item: Item) -> list[Item]:
        """From the innermost outwards."""
        found: list[Item] = []
        while (parent := self.placed[item.node or ""].parent) and parent not in found:
            found.append(item := parent)
        return found


def take_nodes(pool: Pool, nodes: Sequence[Node], elements: Mapping[str, Sequence[int]]) -> Nodes:
    taken = Nodes()
    for node in nodes:
        taken.placed[node.id], *borders = _take_body(pool, node, elements.get(node.id, ()))
        taken.borders += borders
    for node in sorted(nodes, key=lambda node: area(node.bbox)):
        if node.parent:
            child, container = taken.placed[node.id], taken.placed[node.parent]
            child.parent, container.item.is_container = container.item, True
            if container.place > child.place and _can_sink(pool, container, child.place):
                container.place = child.place - JUST
    for name, placed in taken.placed.items():
        own = elements.get(name, ())
        placed.item.label = pool.take_label(own, placed.place)
        for place, element in sorted(pool.among(own).items()):
            is_under = place < placed.place and {*own}.issuperset(
                pool.between(element.bbox, place, placed.place)
            )
            if is_under and not isinstance(element, Text):
                placed.item.behind += items_of(element)
                del pool.free[place]
            else:
                taken.owners[place] = placed.item
    return taken


def _take_body(pool: Pool, node: Node, places: Sequence[int]) -> list[Placed[Item]]:
    """Bare text has no body, and nor has an icon of many small parts: each gets an unseen box."""
    own = pool.among(places)
    place, first = next(iter(own.items()), (0, None))
    if first and not isinstance(first, Text) and not is_lettering(first):
        is_main = isinstance(first, Picture) or area(first.bbox) > 0.3 * area(node.bbox)
        if is_main and (parts := items_of(first)):
            del pool.free[place]
            parts[0].node = node.id
            return [Placed(parts[0], place), *(Placed(part, place + JUST, parts[0]) for part in parts[1:])]
    return [Placed(Item(node.bbox, node=node.id), min(own, default=0) - JUST)]


def _can_sink(pool: Pool, container: Placed[Item], to: float) -> bool:
    """Whether a frame that was drawn over what it holds would look the same under it."""
    box, body = container.item.bbox, container.item.body
    passed = pool.between(box, to - JUST, container.place).values()
    crosses_border = any(can_hide(element) and not holds(grown(box, 1), element.bbox) for element in passed)
    return body is None or not (can_hide(body) or crosses_border)
