"""Give each node the colours of the part that it plays."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from itertools import cycle

from diagrambank_graphs.formats.structure import children_of, colour
from diagrambank_graphs.graph import Graph, Node
from diagrambank_graphs.style.colours import BLACK, WHITE, distance, legible, mixed
from diagrambank_graphs.style.model import Colours, Role, Style


def roles_of(graph: Graph) -> dict[str, Role]:
    arrows = [edge for edge in graph.edges if edge.direction == "forward"]
    both_ways = {end for e in graph.edges if e.direction != "forward" for end in (e.source, e.target)}
    sources, targets = {e.source for e in arrows} | both_ways, {e.target for e in arrows} | both_ways
    roles: dict[tuple[bool, bool], Role] = {(True, False): "input", (False, True): "output"}
    return {node.id: roles.get((node.id in sources, node.id in targets), "step") for node in graph.nodes}


def coloured(graph: Graph, style: Style, keep_own: bool) -> dict[str, Colours]:
    """Nodes that their author coloured alike stay alike, and with `keep_own` they keep that very colour."""
    children, roles, palette = children_of(graph), roles_of(graph), style.nodes.palette
    plain = [node for node in graph.nodes if node.id not in children]
    firsts = {(node.label, node.fill): node for node in plain[::-1]}  # a repeated part is one part
    alike = {node.id: firsts[node.label, node.fill] if node.label else node for node in plain}
    kinds = {name: _kind(first, roles[first.id]) for name, first in alike.items()}
    counts = Counter(kinds.values())
    places: dict[Hashable, int] = {role: place for role, place in style.roles if role in counts}
    unused = [place for place in range(len(palette)) if place not in places.values()]
    spare = cycle([*unused, *dict.fromkeys(places.values())])
    places |= {kind: next(spare) for kind in counts if kind not in places}
    found = {node.id: palette[places[kinds[node.id]]] for node in plain}

    grounds = cycle(style.containers.palette)

    def colour_within(parent: str | None, ground: str) -> None:
        for node in children[parent]:
            if node.id in children:
                found[node.id] = _on(next(grounds), ground)
            if keep_own and (own := colour(node.fill)):
                found[node.id] = Colours(own, colour(node.stroke) or mixed(own, BLACK, 0.45))
            if node.id in children:
                colour_within(node.id, found[node.id].fill)
            else:
                found[node.id] = (
                    Colours(ground, None) if node.shape == "text" else _on(found[node.id], ground)
                )

    colour_within(None, WHITE)
    return {name: replace(own, text=legible(own.text, own.fill)) for name, own in found.items()}


def _kind(node: Node, role: Role) -> Hashable:
    if (fill := colour(node.fill)) and fill.lower() != WHITE:
        return fill.lower()
    if node.shape in ("diamond", "other"):  # a decision, or a store
        return node.shape
    return ("in", node.parent) if node.parent else role


def _on(colours: Colours, ground: str) -> Colours:
    """With a border, if it could not be told from its ground without one."""
    if any(paint and distance(paint, ground) > 18 for paint in (colours.fill, colours.stroke)):
        return colours
    return replace(colours, stroke=mixed(ground, BLACK, 0.35))
