"""Fit groups of boxes to a column: fold one that is too long, and set several side by side."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import networkx as nx

from diagrambank_graphs.drawing import Box, Point
from diagrambank_graphs.style.model import Flow
from diagrambank_graphs.svg.geometry import union_all

Group = dict[str, Box]
PITCH = 4  # of the grid on which boxes are centred and arrows run
COLUMN, PAGE = 397, 620  # points: the 5.5 inch column of NeurIPS and ICLR, and its height above a caption


def shrinkage(width: float, height: float) -> float:
    """The factor by which a figure is scaled to fit the column."""
    return min(1, COLUMN / width, PAGE / height)


def extent(group: Group) -> Box:
    return union_all(group.values())


def size_of(box: Box) -> Point:
    return box[2] - box[0], box[3] - box[1]


def centre_of(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def centred(centre: Point, size: Point) -> Box:
    return centre[0] - size[0] / 2, centre[1] - size[1] / 2, centre[0] + size[0] / 2, centre[1] + size[1] / 2


def snapped(length: float) -> float:
    return PITCH * math.floor(length / PITCH + 0.45)


def moved(group: Group, across: float, down: float) -> Group:
    """By whole steps of the grid."""
    x, y = snapped(across), snapped(down)
    return {name: (box[0] + x, box[1] + y, box[2] + x, box[3] + y) for name, box in group.items()}


def mirrored(group: Group, axis: int) -> Group:
    return {
        name: (x0, -y1, x1, -y0) if axis else (-x1, y0, -x0, y1) for name, (x0, y0, x1, y1) in group.items()
    }


class Fold(NamedTuple):
    boxes: Group
    backwards: set[str]
    """The boxes in the rows that run backwards."""
    severed: int
    """The arrows that pass from row to row, beyond the one at each cut that the reader follows."""


def folded(
    group: Group, pairs: Sequence[tuple[str, str]], flow: Flow, longest: float, gap: float, snake: bool
) -> Fold:
    """Cut between layers into rows, parting few of the `pairs`. Those of a `snake` run to and fro."""
    level = _turned(group, flow)
    layers: list[Group] = []
    for name, box in sorted(level.items(), key=lambda item: item[1][0]):
        if not layers or box[0] > extent(layers[-1])[2]:
            layers.append({})
        layers[-1][name] = box
    places = {name: place for place, layer in enumerate(layers) for name in layer}
    parted = [sum((places[a] < cut) != (places[b] < cut) for a, b in pairs) for cut in range(len(layers) + 1)]
    cuts = _cuts([extent(layer) for layer in layers], parted, longest)
    done: Group = {}
    before: Group = {}
    backwards: set[str] = set()
    for number, row in enumerate(layers[start:stop] for start, stop in pairwise(cuts)):
        boxes = {name: box for layer in row for name, box in layer.items()}
        if snake and number % 2:
            boxes, backwards = mirrored(boxes, 0), backwards | boxes.keys()
        if done:
            first = extent({name: boxes[name] for name in row[0]})
            shift = (
                centre_of(extent(before))[0] - centre_of(first)[0] if snake else extent(done)[0] - first[0]
            )
            boxes = moved(boxes, shift, extent(done)[3] + gap - extent(boxes)[1])
        done, before = done | boxes, {name: boxes[name] for name in row[-1]}
    done = _turned(mirrored(done, 0), "TB") if flow == "BT" else _turned(done, flow)
    return Fold(done, backwards, sum(max(parted[cut] - 1, 0) for cut in cuts))


def _turned(group: Group, flow: Flow) -> Group:
    """As if it ran from left to right."""
    if flow in ("TB", "BT"):
        group = {name: (y0, x0, y1, x1) for name, (x0, y0, x1, y1) in group.items()}
    return mirrored(group, 0) if flow in ("RL", "BT") else group


def _cuts(layers: list[Box], parted: list[int], longest: float) -> list[int]:
    """Few rows, of about one length, and the earlier the longer."""
    rows = nx.DiGraph()
    for start, first in enumerate(layers):
        for stop, last in enumerate(layers[start:], start + 1):
            share = (last[2] - first[0]) / longest
            if share <= 1 or stop == start + 1:
                rows.add_edge(start, stop, weight=2 + parted[stop] + share**2 - stop / 1000)
    return list(nx.dijkstra_path(rows, 0, len(layers)))


def packed(groups: Sequence[Group], widest: float, gap: float, aspect: float) -> Group:
    """On shelves, in their order but with the tall ones first, and as near to `aspect` as wastes little."""
    if len(groups) == 1:
        return groups[0]
    groups = sorted(groups, key=lambda group: -round(math.log2(size_of(extent(group))[1] / 24)))
    widths = [size_of(extent(group))[0] for group in groups]
    limits = {max(*widths, min(total, widest)) for total in accumulate(width + gap for width in widths)}

    def waste(group: Group) -> float:
        width, height = size_of(extent(group))
        return (width + gap) * (height + gap) * (1 + 0.25 * abs(math.log(width / height / aspect)))

    return min((_shelved(groups, limit + 1, gap) for limit in sorted(limits)), key=waste)


def _shelved(groups: Sequence[Group], widest: float, gap: float) -> Group:
    """Beside a tall group, low ones are stacked."""
    done: Group = {}
    shelf = bottom = left = right = below = 0.0
    for group in groups:
        box = extent(group)
        width, height = size_of(box)
        if not (below + height <= bottom - gap + 2 and left + width <= widest):
            left, below = right, shelf
            if left + width > widest:
                left, right, below, shelf = 0, 0, bottom, bottom
        done |= moved(group, left - box[0], below - box[1])
        right = max(right, left + PITCH * math.ceil((width + gap) / PITCH))
        below += PITCH * math.ceil((height + gap) / PITCH)
        bottom = max(bottom, below)
    return done
