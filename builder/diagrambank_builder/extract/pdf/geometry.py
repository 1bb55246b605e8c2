"""Boxes on a page. y grows downwards, and lengths are in points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar


@dataclass(slots=True, eq=False)
class Box:
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    def shares_x(self, other: "Box") -> bool:
        return self.x0 < other.x1 and other.x0 < self.x1

    def shares_y(self, other: "Box") -> bool:
        return self.y0 < other.y1 and other.y0 < self.y1

    def overlaps(self, other: "Box") -> bool:
        return self.shares_x(other) and self.shares_y(other)

    def holds(self, other: "Box") -> bool:
        """Whether the middle of `other` lies in this box."""
        return (
            self.y0 <= (other.y0 + other.y1) / 2 <= self.y1
            and self.x0 <= (other.x0 + other.x1) / 2 <= self.x1
        )

    def surrounds(self, other: "Box") -> bool:
        return self.x0 <= other.x0 and other.x1 <= self.x1 and self.y0 <= other.y0 and other.y1 <= self.y1

    def distance(self, other: "Box") -> float:
        return max(self.x0 - other.x1, other.x0 - self.x1, self.y0 - other.y1, other.y0 - self.y1, 0)

    def grown(self, by: float) -> "Box":
        return Box(self.x0 - by, self.y0 - by, self.x1 + by, self.y1 + by)

    def within(self, limit: "Box") -> "Box":
        return Box(
            max(self.x0, limit.x0), max(self.y0, limit.y0), min(self.x1, limit.x1), min(self.y1, limit.y1)
        )


B = TypeVar("B", bound=Box)
_X0, _Y0, _X1, _Y1 = map(attrgetter, ("x0", "y0", "x1", "y1"))


def union(boxes: Sequence[Box]) -> Box:
    return Box(min(map(_X0, boxes)), min(map(_Y0, boxes)), max(map(_X1, boxes)), max(map(_Y1, boxes)))


def gap_between(a: Box, b: Box) -> float:
    """The white space between two boxes, one over the other."""
    return max(a.y0 - b.y1, b.y0 - a.y1)


def bands(boxes: Iterable[B]) -> list[list[B]]:
    """The boxes from top to bottom, cut wherever white space runs right across them."""
    groups: list[list[B]] = []
    bottom = float("-inf")
    for box in sorted(boxes, key=_Y0):
        if box.y0 > bottom:
            groups.append([])
        groups[-1].append(box)
        if box.y1 > bottom:
            bottom = box.y1
    return groups


def widest_gap(boxes: Iterable[Box], left: float, right: float) -> float:
    """The middle of the widest upright strip between `left` and `right` that no box enters."""
    gaps, reached = [(0.0, (left + right) / 2)], left
    inside = sorted((box for box in boxes if box.x1 > left and box.x0 < right), key=_X0)
    for box in [*inside, Box(right, 0, right, 0)]:
        if box.x0 > reached:
            gaps.append((box.x0 - reached, (box.x0 + reached) / 2))
        reached = max(reached, box.x1)
    return max(gaps)[1]
