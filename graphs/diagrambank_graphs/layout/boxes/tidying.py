"""Nudge placed boxes as a person would: straighten arrows, centre forks, and make neighbours one size.

An array of boxes here has a row for each node, and may stack several such layouts to judge them at once.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product

import numpy as np
from more_itertools import map_reduce

from diagrambank_graphs.layout.boxes.packing import COLUMN, PAGE, PITCH
from diagrambank_graphs.layout.boxes.placement import Placement
from diagrambank_graphs.layout.boxes.sizes import is_token

MOST_NODES = 60  # the work grows with the cube of their number
APART, ARROW = 11, 24  # the least gap between two boxes, and the usual one where an arrow joins them
BEND, JOG, BLOCKED, CRAMPED, SIDEWAYS = 1, 0.6, 1.5, 6, 0.65  # costs
Move = tuple[list[int], np.ndarray]  # siblings, and the shifts that they might make together


def tidied(placement: Placement) -> Placement:
    if len(placement.boxes) > MOST_NODES:
        return placement
    layout = _Layout(placement)
    if len(layout.ends) and not placement.plan.springs:
        for _ in range(2 if len(layout.names) < MOST_NODES / 2 else 1):
            if not sum(layout.try_move(*move) for move in layout.moves()):
                break
    layout.even_out()
    return replace(
        placement, boxes=dict(zip(placement.boxes, map(tuple, layout.boxes.tolist()), strict=True))
    )


class _Layout:
    def __init__(self, placement: Placement) -> None:
        self.placement, measured, lineage = placement, placement.measured, placement.lineage
        self.names = names = list(placement.boxes)
        self.boxes = np.array(list(placement.boxes.values()))
        self.holds = np.array([[outer in lineage[inner] for inner in names] for outer in names])
        self.parents = np.array([names.index(lineage[n][1]) if lineage[n][1:] else -1 for n in names])
        self.is_frame = self.holds.sum(1) > 1
        arrows = [
            ((names.index(edge.source), names.index(edge.target)), label.size, edge.direction)
            for edge, label in zip(measured.graph.edges, measured.edge_labels, strict=True)
            if edge.source not in lineage[edge.target] and edge.target not in lineage[edge.source]
        ]
        self.ends = np.array([ends for ends, _, _ in arrows], int).reshape(-1, 2)
        self.needs = np.maximum(
            np.reshape([size for _, size, _ in arrows], (-1, 2)) + 16, 18 * placement.plan.room
        )
        self.obstacles = ~self.holds.T[self.ends].any(1) & ~self.holds[self.ends].any(1)
        self.along = np.array([placement.axis(name) for name in names], int)
        self.headings = self._headings(self.boxes[None])[0]
        self.fans = self._fans([kind for _, _, kind in arrows])
        # A tree's layers mean something, and so does a row of like branches.
        leaves = {*self.ends[:, 1]} - {*self.ends[:, 0]}
        is_tree = len(leaves) > 2 and len({*self.ends[:, 1]}) >= 0.85 * len(self.ends)
        self.keeps_layer = self.is_frame | is_tree | (self.parents >= 0)
        for _, _, branches in self.fans:
            self.keeps_layer[branches] = True

    def _fans(self, kinds: list[str]) -> list[tuple[list[int], int, list[int]]]:
        """The arrows, hub and branches of each fork or join whose branches are alike and in one layer."""
        degrees, centres = Counter(self.ends.ravel().tolist()), _centres(self.boxes)

        def likeness(arrow_end: tuple[int, int]) -> tuple[object, ...]:
            arrow, end = arrow_end
            hub, branch = self.ends[arrow, end], self.ends[arrow, 1 - end]
            return hub, end, kinds[arrow], centres[branch, self.along[hub]]

        fans = []
        for group in map_reduce(product(range(len(self.ends)), (0, 1)), likeness).values():
            arrows, (_, end) = [arrow for arrow, _ in group], group[0]
            branches = sorted({*self.ends[arrows, 1 - end].tolist()})
            is_pair = len(branches) == 2 and len({degrees[branch] > 1 for branch in branches}) == 1
            is_mesh = np.isin(self.ends[:, 1 - end], branches).sum() >= 2 * len(branches)
            if len(branches) > 2 or (is_pair and not is_mesh):
                fans.append((arrows, self.ends[group[0]], branches))
        return fans

    def moves(self) -> Iterator[Move]:
        for node in np.flatnonzero(~self.keeps_layer).tolist():
            arrows = np.flatnonzero((self.ends == node).any(1))
            sources, targets = self.boxes[self.ends[arrows].T]
            is_bent = (abs(_centres(sources) - _centres(targets)) > 1).all(-1)
            is_long = (_gaps(sources, targets) > self.needs[arrows] + ARROW).any(-1)
            if len(arrows) < 4 and (is_bent | is_long).any():
                yield [node], self._places_near(node, arrows)
        for _, hub, branches in self.fans:
            yield from self._alignments(hub, branches, 1 - self.along[hub])
        for (source, target), axis in product(self.ends, (0, 1)):
            steps = abs(np.subtract(*_centres(self.boxes)[[source, target]]))
            if steps.min() > 1 and (axis != self.along[source] or steps[axis] < steps[1 - axis]):
                yield from self._alignments(source, [target], axis)

        for axis in (0, 1):
            yield from self._squeezes(axis)

    def _squeezes(self, axis: int) -> Iterator[Move]:
        """Close each empty band that other moves have left across the figure."""
        outermost = np.flatnonzero(self.parents < 0)
        order = outermost[self.boxes[outermost, axis].argsort()].tolist()
        for cut in range(1, len(order)):
            band = self.boxes[order[cut], axis] - self.boxes[order[:cut], axis + 2].max()
            if band > 2 * ARROW:
                yield order[cut:], -np.eye(2)[axis] * np.arange(PITCH, band - ARROW, PITCH)[:, None]

    def _places_near(self, node: int, arrows: np.ndarray) -> np.ndarray:
        """In line with one neighbour, and beside it or in line with another."""
        others = self.ends[arrows].sum(1) - node
        shifts = _centres(self.boxes[others]) - _centres(self.boxes[node])
        reach = (_sizes(self.boxes[others]) + _sizes(self.boxes[node])) / 2 + np.maximum(
            self.needs[arrows], ARROW
        )
        reach = PITCH * np.ceil(reach / PITCH)
        xs, ys = np.concatenate([shifts, shifts - reach, shifts + reach, [(0, 0)]]).T
        return np.unique([*product(shifts[:, 0], ys), *product(xs, shifts[:, 1])], axis=0)

    def _alignments(self, node: int, others: list[int], axis: int) -> Iterator[Move]:
        """Either side may move, alone or with all that is in line with it, or its container may."""

        def offset() -> float:
            places = _centres(self.boxes)[:, axis]
            return (places[others].min() + places[others].max()) / 2 - places[node]

        for movers, sign in (([node], 1), (others, -1)) if abs(offset()) > 2 else ():
            for level in {int(p) for p in (-1, *np.flatnonzero(self.holds[:, movers].all(1)))} - {*movers}:
                own = np.flatnonzero((self.parents == level) & self.holds[:, movers].any(1)).tolist()
                for group in dict.fromkeys([tuple(own), self._in_line(own, level, axis)]):
                    shift = sign * offset()
                    if abs(shift) > 2 and not self.holds[np.ix_(group, [node, *others])].any(0).all():
                        yield list(group), np.eye(2)[[axis]] * PITCH * round(shift / PITCH)

    def _in_line(self, nodes: list[int], level: int, axis: int) -> tuple[int, ...]:
        siblings = np.flatnonzero(self.parents == level)
        held, places = self.holds[siblings], _centres(self.boxes)[self.ends, axis]
        is_held = np.asarray(held.any(0))
        straight = self.ends[(places[:, 0] == places[:, 1]) & is_held[self.ends].all(1)]
        pairs, found = siblings[held.argmax(0)[straight]], {*nodes}
        while more := {*pairs[np.isin(pairs, [*found]).any(1)].ravel().tolist()} - found:
            found |= more
        return tuple(sorted(found))

    def try_move(self, nodes: list[int], shifts: np.ndarray) -> bool:
        moving = self.holds[nodes].T.any(1, keepdims=True)
        layouts = self.boxes + np.tile(shifts, 2)[:, None] * moving
        if not len(layouts := layouts[self._has_room(layouts, nodes)]):
            return False
        costs = self._costs(np.concatenate([self.boxes[None], layouts]))
        if is_better := costs.min() < costs[0] - 0.1:
            self.boxes = layouts[costs.argmin() - 1]
        return bool(is_better)

    def _has_room(self, layouts: np.ndarray, nodes: list[int]) -> np.ndarray:
        parent, own = self.parents[nodes[0]], layouts[:, nodes]
        others = [other for other in np.flatnonzero(self.parents == parent) if other not in nodes]
        is_free = (_gaps(own[:, :, None], self.boxes[others]).max(-1) >= APART).all((1, 2))
        if parent < 0:
            return is_free
        title = self.placement.measured.labels[self.names[parent]].size[1]
        inner = self.boxes[parent] + (7, 7 + title, -7, -7)
        return is_free & ((own[..., :2] >= inner[:2]) & (own[..., 2:] <= inner[2:])).all((1, 2))

    def _headings(self, layouts: np.ndarray) -> np.ndarray:
        """Whether each arrow runs with its layers' axis, against it, or across it."""
        steps = np.diff(_centres(layouts)[:, self.ends], axis=2)[:, :, 0]
        return np.sign(steps[:, np.arange(len(self.ends)), self.along[self.ends[:, 0]]].round())

    def _costs(self, layouts: np.ndarray) -> np.ndarray:
        centres = _centres(layouts)
        start, end = centres[:, self.ends[:, 0]], centres[:, self.ends[:, 1]]
        gaps = _gaps(layouts[:, self.ends[:, 0]], layouts[:, self.ends[:, 1]])
        offsets, turns = abs(start - end).min(-1), abs(self._headings(layouts) - self.headings)
        bends = (offsets > 1) * (BEND + JOG * (offsets < 14))
        costs = np.zeros(len(layouts))
        for arrows, hub, branches in self.fans:
            places = centres[..., 1 - self.along[hub]]
            middle = (places[:, branches].min(1) + places[:, branches].max(1)) / 2
            is_centred = abs(middle - places[:, hub]) <= 2
            costs += 1.2 * BEND * ~is_centred + 3 * turns[:, arrows].sum(1)
            bends[:, arrows] = 0
        elbows = np.where([[[[True, False]]], [[[False, True]]]], start, end)  # the two ways round
        legs = [
            np.concatenate([np.minimum(tip, elbows), np.maximum(tip, elbows)], -1) for tip in (start, end)
        ]
        hit = np.any([(_gaps(leg[..., None, :], layouts[:, None]) < 3).all(-1) for leg in legs], 0)
        arrows_costs = (
            bends
            + BLOCKED * (hit & self.obstacles).any(-1).all(0)
            + CRAMPED * (gaps < self.needs).all(-1)
            + np.maximum(gaps, 0).sum(-1) / 120
            + SIDEWAYS * turns**3
        )
        width, height = (layouts[..., 2:].max(1) - layouts[..., :2].min(1)).T
        shrunk = np.log(np.maximum(np.maximum(width / COLUMN, height / PAGE), 1))
        return (
            costs + arrows_costs.sum(1) + _crossings(start, end) + height / 80 + width / 400 + 30 * shrunk**2
        )

    def even_out(self) -> None:
        """A box grows to the width of one above or below it, or to the height of one beside it."""
        measured = self.placement.measured
        peers = map_reduce(
            (
                n
                for n, name in enumerate(self.names)
                if self.is_frame[n] or not is_token(measured.labels[name])
            ),
            lambda n: (
                self.parents[n],
                self.is_frame[n],
                measured.shapes[self.names[n]] in ("text", "diamond"),
            ),
        )
        for (_, is_frame, is_odd), nodes in peers.items():
            for axis, (node, other) in product((0, 1), permutations([] if is_odd else nodes, 2)):
                (low, high), (start, stop) = self.boxes[node, axis::2], self.boxes[other, axis::2]
                span = min(low, start), max(high, stop)
                share = (high - low) / (span[1] - span[0])
                is_in_line = is_frame or abs(low + high - start - stop) < 1
                if is_in_line and (0.7 if is_frame or axis else 0.5) < share < 1:
                    self._try_growth(node, axis, span)

    def _try_growth(self, node: int, axis: int, span: tuple[float, float]) -> None:
        layouts = np.stack([self.boxes, self.boxes])
        layouts[1, node, axis::2] = span
        cramped = (
            (_gaps(layouts[:, self.ends[:, 0]], layouts[:, self.ends[:, 1]]) < self.needs).all(-1).sum(1)
        )
        if self._has_room(layouts[1:], [node])[0] and cramped[1] <= cramped[0]:
            self.boxes = layouts[1]


def _centres(boxes: np.ndarray) -> np.ndarray:
    return ((boxes[..., :2] + boxes[..., 2:]) / 2).round(2)


def _sizes(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 2:] - boxes[..., :2]


def _gaps(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Along each axis; negative where the two overlap."""
    return np.maximum(one[..., :2] - other[..., 2:], other[..., :2] - one[..., 2:])


def _crossings(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Of the straight lines between centres."""
    tail, head = start @ (1, 1j), end @ (1, 1j)
    way = (head - tail).conj()[:, :, None]
    tail_side, head_side = (((tip[:, None] - tail[:, :, None]) * way).imag for tip in (tail, head))
    parts = tail_side * head_side < -1  # whether one line has the other's ends on opposite sides
    return (parts & parts.swapaxes(1, 2)).sum((1, 2)) / 2
