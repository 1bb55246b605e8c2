"""Give every node and container its box, by one plan."""

from dataclasses import dataclass, field
from typing import Literal

import networkx as nx

from diagrambank_graphs.drawing import Box, Point
from diagrambank_graphs.graph import Edge
from diagrambank_graphs.layout.boxes.engine import MARGIN, Gaps, Link, layered, sprung
from diagrambank_graphs.layout.boxes.packing import (
    Group,
    centre_of,
    centred,
    extent,
    folded,
    mirrored,
    moved,
    packed,
    size_of,
    snapped,
)
from diagrambank_graphs.layout.boxes.sizes import Measured
from diagrambank_graphs.style.model import Flow

Nesting = Literal["through", "along", "crosswise"]
WIDEST, TALLEST = 500, 560
CROSSWISE: dict[Flow, Flow] = {"LR": "TB", "RL": "TB", "TB": "LR", "BT": "LR"}
TITLE_GAP = 4  # above a container's title


@dataclass(frozen=True)
class Plan:
    flow: Flow
    nesting: Nesting = "through"
    """Whether layers run through the containers, or each is laid out alone, along the flow or across it."""
    springs: bool = False
    """Whether it has no layers at all, as suits a network."""
    slanted: bool = False
    fold: float = 0
    """The length at which its rows are cut, as a share of what fits the column; 0 for no cut."""
    room: float = 1


@dataclass
class Placement:
    measured: Measured
    plan: Plan
    boxes: Group = field(default_factory=dict)
    flows: dict[str, Flow] = field(default_factory=dict)
    """The way in which each node's neighbours run."""
    lineage: dict[str, list[str]] = field(default_factory=dict)
    """Each node, and then its containers from the inside out."""
    severed: int = 0
    """How many arrows its folds part, beyond one each."""

    def axis(self, name: str) -> int:
        """That along which a node's neighbours run: 0 level, 1 upright."""
        return int(self.flows[name] in ("TB", "BT"))

    def title_box(self, name: str) -> Box:
        (left, top, _, _), (width, height) = self.boxes[name], self.measured.labels[name].size
        return left + 7, top + TITLE_GAP, left + 7 + width, top + TITLE_GAP + height


def place(measured: Measured, plan: Plan) -> Placement:
    placement = Placement(measured, plan)
    nodes = list(measured.children[None])
    for node in nodes:
        placement.lineage[node.id] = [node.id, *placement.lineage.get(node.parent or "", [])]
        nodes += measured.children.get(node.id, [])
    placement.boxes = _contents(placement, None, plan.flow, WIDEST)
    return placement


def _contents(placement: Placement, root: str | None, flow: Flow, widest: float) -> Group:
    measured, plan = placement.measured, placement.plan
    sizes: dict[str, Point] = {}
    titles: dict[str, Point] = {}
    parents: dict[str, str | None] = {}
    insides: dict[str, Group] = {}
    nodes = list(measured.children[root])
    for node in nodes:
        name = node.id
        parents[name], placement.flows[name] = None if node.parent == root else node.parent, flow
        if name not in measured.children:
            sizes[name] = measured.sizes[name]
        elif plan.nesting == "through" and _is_entered(placement, name):
            titles[name] = _title_room(placement, name, flow)
            nodes += measured.children[name]
        else:
            inner = CROSSWISE[plan.flow] if plan.nesting == "crosswise" else flow
            insides[name] = _contents(placement, name, inner, widest - 2 * MARGIN)
            insides[name][name] = _frame(
                extent(insides[name]), _title_room(placement, name, inner), plan.room
            )
            sizes[name] = size_of(insides[name][name])

    links = [
        Link(*ends, label.size, edge.dashed)
        for edge, label in zip(measured.graph.edges, measured.edge_labels, strict=True)
        if (ends := _ends(placement, edge, sizes, titles))
    ]
    is_level = flow in ("LR", "RL")
    gaps = Gaps((30 if plan.slanted else 24) * plan.room, 14 * plan.room)
    joined = nx.Graph([link[:2] for link in links] + [pair for pair in parents.items() if pair[1]])
    joined.add_nodes_from(parents)
    groups = []
    order = {name: place for place, name in enumerate(parents)}
    for part in sorted(nx.connected_components(joined), key=lambda part: min(map(order.__getitem__, part))):
        own = {name: parent for name, parent in parents.items() if name in part}
        if len(own) == 1:
            groups.append({name: centred((0, 0), sizes[name]) for name in own})
            continue
        among = [link for link in links if link.source in part]
        plain = {name: sizes[name] for name in own if name in sizes}
        group = (
            sprung(plain, among, gaps.along)
            if plan.springs and not nx.is_tree(joined.subgraph(part))
            else layered(plain, titles, own, among, flow, gaps)
        )
        group = {n: _on_grid(box, sizes.get(n) or size_of(box)) for n, box in group.items()}
        if plan.fold:
            snake = is_level or all(name in measured.sizes for name in own)  # titles must stay on top
            longest, pairs = plan.fold * (widest if is_level else TALLEST), [link[:2] for link in among]
            group, backwards, severed = folded(group, pairs, flow, longest, gaps.along + 4, snake)
            placement.severed += severed
            insides |= {name: mirrored(insides[name], 0) for name in backwards & insides.keys()}
        groups.append(group)
    boxes = packed(groups, widest, gaps.across, 0.7 if root and is_level and plan.flow == flow else 2)
    for name, inside in insides.items():
        (x, y), (from_x, from_y) = centre_of(boxes[name]), centre_of(inside[name])
        boxes |= moved(inside, x - from_x, y - from_y)
    return boxes


def _on_grid(box: Box, size: Point) -> Box:
    x, y = centre_of(box)
    return centred((snapped(x), snapped(y)), size)


def _title_room(placement: Placement, container: str, flow: Flow) -> Point:
    """A short title is kept left of the middle, where an upright arrow passes."""
    width, height = placement.measured.labels[container].size
    is_passed = flow in ("TB", "BT") and 0 < width < 60 and _is_entered(placement, container)
    return 2 * width + 12 if is_passed else width, height


def _frame(contents: Box, title: Point, room: float) -> Box:
    margin = MARGIN * room
    side = max(margin, (title[0] + 14 - size_of(contents)[0]) / 2)
    above = max(margin, title[1] + TITLE_GAP + margin - 4)
    return contents[0] - side, contents[1] - above, contents[2] + side, contents[3] + margin


def _is_entered(placement: Placement, container: str) -> bool:
    """Whether an arrow passes its border."""
    lineage = placement.lineage
    return any(
        (container in lineage[edge.source][1:]) != (container in lineage[edge.target][1:])
        for edge in placement.measured.graph.edges
    )


def _ends(
    placement: Placement, edge: Edge, sizes: dict[str, Point], titles: dict[str, Point]
) -> tuple[str, str] | None:
    """The two of the boxes now being placed that stand for an arrow's ends."""
    lineage = placement.lineage
    if edge.source in lineage[edge.target] or edge.target in lineage[edge.source]:
        return None

    def stand_in(name: str, which: int) -> str | None:
        while name in titles:
            name = placement.measured.children[name][which].id
        return next((holder for holder in lineage[name] if holder in sizes), None)

    source, target = stand_in(edge.source, -1), stand_in(edge.target, 0)
    return (source, target) if source and target and source != target else None
