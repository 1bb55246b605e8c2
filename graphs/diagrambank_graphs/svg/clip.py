"""The part of the plane in which paint lands."""

from dataclasses import dataclass, replace
from functools import cached_property

import shapely

from ..drawing import Box, Outline, Shape
from .geometry import area, bounds, flatten, grown, holds, is_rectangle, overlap, rectangle, region, rim

SLACK = 0.12  # a clip that shaves less than this off a shape, in points, is not worth keeping
_NOWHERE = (0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Clip:
    box: Box
    paths: tuple[tuple[Outline, bool], ...] = ()
    """The outlines that narrow the box, each with whether its rule is even-odd."""

    def narrowed(self, outline: Outline, even_odd: bool) -> "Clip":
        box = overlap(self.box, bounds(outline)) if outline else None
        if box is None:
            return Clip(_NOWHERE)
        return Clip(box, self.paths if is_rectangle(outline) else (*self.paths, (outline, even_odd)))

    @cached_property
    def region(self) -> shapely.Geometry:
        return shapely.intersection_all([shapely.box(*self.box), *(region(*path) for path in self.paths)])

    @cached_property
    def outline(self) -> Outline:
        if not self.paths:
            return rectangle(self.box)
        last, even_odd = self.paths[-1]
        whole = (even_odd or len(last) == 1) and holds(grown(self.box, SLACK), bounds(last))
        if whole and (len(self.paths) == 1 or self.region.area > 0.995 * region(last, even_odd).area):
            return last
        return rim(self.region)

    def share(self, box: Box) -> float:
        """How much of a box is inside."""
        inside = overlap(self.box, box)
        if inside and self.paths:
            return shapely.clip_by_rect(self.region, *inside).area / area(box)
        return area(inside) / area(box) if inside else 0

    def cut(self, shape: Shape) -> Shape | None:
        """The shape with this as its clip, if it needs one, or None if none of it is inside."""
        reach = shape.stroke_width / 2 if shape.stroke else 0
        ink = grown(shape.bbox, reach)
        if not self.paths and holds(grown(self.box, SLACK + reach), ink) and self._spares(shape, ink):
            return shape
        if not (share := self.share(grown(ink, 0.001))):
            return None
        if share > 0.9999:
            return shape
        if not shape.stroke and is_rectangle(shape.subpaths) and (inside := overlap(self.box, ink)):
            if not self.paths:
                return replace(shape, subpaths=rectangle(inside), bbox=inside)
            if holds(grown(ink, SLACK), self.box):
                return replace(shape, subpaths=self.outline, bbox=bounds(self.outline), even_odd=True)
        if self.paths:
            lines = shapely.MultiLineString([flatten(subpath) for subpath in shape.subpaths])
            if not self._has_holes and self._roomy.contains(lines) and self._clears(lines, reach):
                return shape
        return replace(shape, clip=self.outline)

    @cached_property
    def _roomy(self) -> shapely.Geometry:
        return self.region.buffer(SLACK)

    def _clears(self, lines: shapely.Geometry, reach: float) -> bool:
        return not reach or self._roomy.boundary.distance(lines) >= reach

    @cached_property
    def _has_holes(self) -> bool:
        return bool(shapely.get_num_interior_rings(shapely.get_parts(self.region)).any())

    def _spares(self, shape: Shape, ink: Box) -> bool:
        """A thin line along the edge loses nothing that can be seen."""
        return shape.stroke_width < 0.6 or holds(grown(self.box, SLACK), ink)
