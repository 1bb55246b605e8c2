"""Lead each arrow round the boxes, by the cheapest way over a grid.

Graphviz's own level and upright routes ignore containers, ports and labels, and know nothing of folded rows.
An array here is indexed by axis (0 level, 1 upright), then by x and y.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import pairwise, permutations

import numpy as np
from scipy.ndimage import distance_transform_cdt
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from diagrambank_graphs.drawing import Box, Point
from diagrambank_graphs.graph import Edge
from diagrambank_graphs.layout.boxes.packing import PITCH, centre_of, extent, size_of, snapped
from diagrambank_graphs.layout.boxes.placement import Placement
from diagrambank_graphs.svg.geometry import grown, union

Cell = tuple[int, int, int]
# Costs, in steps of the grid.
BEND, CROSSING, WRONG_SIDE, OVERLAP, BLOCKED = 6, 14, 7, 150, 1e5
CLEARANCE = 2.5
CORNER = 6  # an arrow that meets a box nearer than this to its corner looks as if it had missed
STUB = 7  # an arrow is straight for this long at each end, to have room for its head
LOOP_SIDES = (2, 0), (1, 3)  # a loop leaves by the right or left, and arrives at the top or bottom
BORDER = 48  # round the figure, for arrows that go round it all


class Router:
    def __init__(self, placement: Placement) -> None:
        self.placement, self.boxes = placement, placement.boxes
        whole = grown(extent(self.boxes), BORDER)
        self.origin = snapped(whole[0]), snapped(whole[1])
        shape = tuple(math.ceil(side / PITCH) + 1 for side in size_of(whole))
        solid, borders = np.zeros(shape, bool), np.zeros((2, *shape), bool)
        for name, box in self.boxes.items():
            if name not in placement.measured.children:
                solid[self._cells(grown(box, CLEARANCE))] = True
                continue
            if placement.measured.labels[name].lines:
                solid[self._cells(grown(placement.title_box(name), 1.5))] = True
            for side in range(4):
                borders[1 - side % 2][self._border(box, side)] = True
        # It is cheapest to run down the middle of a gap.
        nearness = np.stack([1 / np.clip(distance_transform_cdt(~(solid | b)), 1, 4) for b in borders])
        self.costs = 0.7 + 1.2 * nearness**2 + BLOCKED * solid + 12 * borders + 1.5 * borders[::-1]
        self.users = np.zeros(self.costs.shape, int)  # the bundle that runs through each cell
        self._bundles: dict[Hashable, int] = {}
        self._sides: set[tuple[str, int, int]] = set()  # node, side, and which end of an arrow is there
        self.heads = np.zeros(shape, bool)
        forward = [edge for edge in placement.measured.graph.edges if self._may_share(edge)]
        self._leaving, self._arriving = Counter(e.source for e in forward), Counter(e.target for e in forward)
        self._pairs = Counter((edge.source, edge.target) for edge in forward)

    def route(self, edge: Edge, aside: float) -> list[Point]:
        """Its corners, from inside its source to inside its target, best `aside` of their middles."""
        bundle = self._bundles.setdefault(self._bundle(edge), len(self._bundles) + 1)
        near = self._cells(grown(union(self.boxes[edge.source], self.boxes[edge.target]), 36))
        cost, cells = self._cheapest(edge, aside, bundle, near)
        if cost > OVERLAP + sum(part.stop - part.start for part in near):
            cost, cells = self._cheapest(
                edge, aside, bundle, np.s_[0 : self.costs.shape[1], 0 : self.costs.shape[2]]
            )
        self.users[tuple(np.transpose(cells))] = bundle
        self.heads[cells[-1][1:]] = True
        ends = []
        for end, (name, (axis, x, y)) in enumerate([(edge.source, cells[0]), (edge.target, cells[-1])]):
            box, point = self.boxes[name], self._point(x, y)
            middle = centre_of(box)
            ends.append((point[0], middle[1]) if axis else (middle[0], point[1]))
            side = axis + 2 * (point[axis] > middle[axis])
            self._sides.add((name, side, end))
            border = (point[0], box[side]) if axis else (box[side], point[1])
            self.users[axis][self._cells(grown(union(point * 2, border * 2), 0.1))] = bundle
        corners = [self._point(*a[1:]) for a, b in pairwise(cells) if a[0] != b[0]]
        return [ends[0], *corners, ends[1]]

    def reserve(self, box: Box) -> None:
        """Keep later arrows off a label."""
        self.costs[:, *self._cells(grown(box, 2))] += OVERLAP

    def follow(self, points: list[Point]) -> None:
        """Keep later arrows from running along a slanted one."""
        start, end = (np.array(points) - self.origin) / PITCH
        cells = np.linspace(start, end, 2 * math.ceil(math.dist(start, end)) + 1).round().astype(int)
        self.users[abs(end - start).argmax(), *cells.T] = self._bundles[object()] = len(self._bundles) + 1

    def _may_share(self, edge: Edge) -> bool:
        is_choice = self.placement.measured.shapes[edge.source] == "diamond"
        return edge.direction == "forward" and not (edge.label or is_choice) and edge.source != edge.target

    def _bundle(self, edge: Edge) -> Hashable:
        """Arrows that fork from one node, or join at one, may share a trunk."""
        if not self._may_share(edge) or self._pairs[edge.source, edge.target] > 1:
            return object()
        if self._leaving[edge.source] >= self._arriving[edge.target]:
            return "from", edge.source, edge.dashed
        return "to", edge.target, edge.dashed

    def _cheapest(
        self, edge: Edge, aside: float, bundle: int, window: tuple[slice, slice]
    ) -> tuple[float, list[Cell]]:
        own, others = self.users == bundle, (self.users > 0) & (self.users != bundle)
        costs = (
            self.costs * np.where(own, 0.8, 1) + OVERLAP * others + CROSSING * others[::-1] * (1 + self.heads)
        )
        for axis in (0, 1):  # a line close beside another is hard to follow
            costs[axis] += 1.2 * (np.roll(others[axis], 1, 1 - axis) | np.roll(others[axis], -1, 1 - axis))
        lineage = self.placement.lineage
        holders = {*lineage[edge.source][1:], *lineage[edge.target][1:]}
        for name in self.placement.measured.children.keys() - holders:
            if name:
                costs[:, *self._cells(grown(self.boxes[name], CLEARANCE))] += BLOCKED
        for end, (name, other) in enumerate(permutations((edge.source, edge.target))):
            if name in lineage[other][1:]:  # it leaves its own container, and comes back to another side
                for side in LOOP_SIDES[end]:
                    costs[end][self._border(self.boxes[name], side)] += BLOCKED
        turns = np.where(own.all(axis=0), BEND - 3, BEND * (1 + self.heads)) + OVERLAP * others.any(axis=0)
        for name in {edge.source, edge.target} - self.placement.measured.children.keys():
            turns[self._cells(grown(self.boxes[name], STUB))] += OVERLAP
        starts, ends = (dict(self._ports(edge, end, aside, costs, own)) for end in (0, 1))
        corner = np.array([0, window[0].start, window[1].start])
        costs, turns = costs[:, *window], turns[window]
        first, last = (
            np.ravel_multi_index((list(ports) - corner).T, costs.shape) for ports in (starts, ends)
        )
        totals, before = dijkstra(
            _steps(costs, turns, first, list(starts.values())), indices=costs.size, return_predecessors=True
        )
        arrivals = totals[last] + list(ends.values())
        path = [last[arrivals.argmin()]]
        while (previous := before[path[-1]]) != costs.size:
            path.append(previous)
        cells = np.transpose(np.unravel_index(path[::-1], costs.shape)) + corner
        return arrivals.min(), [(axis, x, y) for axis, x, y in cells.tolist()]

    def _ports(
        self, edge: Edge, end: int, aside: float, costs: np.ndarray, own: np.ndarray
    ) -> Iterator[tuple[Cell, float]]:
        """The cells from which an arrow can run straight into one of its ends, each with its cost."""
        name, other = (edge.target, edge.source) if end else (edge.source, edge.target)
        box, far = self.boxes[name], self.boxes[other]
        middle = centre_of(box)
        facing = [s for s in range(4) if (far[s + 2] < box[s] if s < 2 else far[s - 2] > box[s])]
        along = self.placement.axis(name)
        best = [side for side in facing if side % 2 == along] or facing
        shape = self.placement.measured.shapes[name]
        off_centre = 0.08 if name in self.placement.measured.children else 35 if shape == "diamond" else 2.2
        is_branch = max(self._leaving[edge.source], self._arriving[edge.target]) > 1 and self._may_share(edge)
        astray = 1 if is_branch else 0.5  # a lone arrow takes whichever side is free
        is_loop = name in self.placement.lineage[other] or other in self.placement.lineage[name]
        reach, inner = self._cells(grown(box, STUB)), self._cells(grown(box, -2.5))
        walls = self._cells(grown(box, CLEARANCE))
        for side in LOOP_SIDES[end] if is_loop else range(4):
            axis, is_far = side % 2, side > 1
            is_shared = not aside and (name, side, 1 - end) in self._sides  # by arrows that come and go
            side_cost = WRONG_SIDE * (astray * ((side not in best) + 0.8 * (side not in facing)) + is_shared)
            level = reach[axis].stop if is_far else reach[axis].start - 1
            stub = slice(walls[axis].stop, level + 1) if is_far else slice(level, walls[axis].start)
            places = np.arange(inner[1 - axis].start, inner[1 - axis].stop)
            offsets = abs(places + (self.origin[1 - axis] - middle[1 - axis] - aside) / PITCH)
            totals = (
                (costs[1].T if axis else costs[0])[stub, places].sum(0)
                + off_centre * offsets * (1 + offsets / 8)
                + BEND * (size_of(box)[1 - axis] / 2 - PITCH * offsets < CORNER)
                + 2 * ~(own[1].T if axis else own[0])[level, places]
                + side_cost
            )
            for place, total in zip(places.tolist(), totals.tolist(), strict=True):
                yield (1, place, level) if axis else (0, level, place), total

    def _border(self, box: Box, side: int) -> tuple[slice, slice]:
        line = (box[0], box[side], box[2], box[side]) if side % 2 else (box[side], box[1], box[side], box[3])
        return self._cells(grown(line, CLEARANCE))

    def _cells(self, box: Box) -> tuple[slice, slice]:
        """Those whose points lie in a box."""
        x, y = (
            slice(max(math.ceil((box[n] - at) / PITCH), 0), math.floor((box[n + 2] - at) / PITCH) + 1)
            for n, at in enumerate(self.origin)
        )
        return x, y

    def _point(self, x: int, y: int) -> Point:
        return self.origin[0] + x * PITCH, self.origin[1] + y * PITCH


def _steps(costs: np.ndarray, turns: np.ndarray, starts: np.ndarray, start_costs: list[float]) -> csr_array:
    """From each cell one can go on, go back or turn. A last vertex leads to the starts."""
    cells = np.arange(costs.size, dtype=np.int32).reshape(costs.shape)
    targets = np.stack([cells, cells, cells[::-1]], axis=-1)
    targets[0, :-1, :, 0], targets[0, 1:, :, 1] = cells[0, 1:], cells[0, :-1]
    targets[1, :, :-1, 0], targets[1, :, 1:, 1] = cells[1, :, 1:], cells[1, :, :-1]
    weights = costs.ravel()[targets]
    weights[..., 2] = turns
    rows = np.r_[0 : targets.size + 1 : 3, targets.size + len(starts)]
    shape = (costs.size + 1,) * 2
    return csr_array((np.r_[weights.ravel(), start_costs], np.r_[targets.ravel(), starts], rows), shape)
