"""An item's geometry and paint, and the sites at which connectors hold on to it."""

import cmath
import math

from diagrambank_graphs.drawing import Box, Gradient, Picture, Point, Shape
from diagrambank_graphs.formats.canvas.items import Item, Label
from diagrambank_graphs.formats.canvas.outlines import Preset, preset_of
from diagrambank_graphs.formats.pptx.drawingml import DEGREE, WHOLE, Element, Scale, colour, solid, tag
from diagrambank_graphs.svg.geometry import holds, rectangle

PRESETS = {"rectangle": "rect", "rounded": "roundRect", "ellipse": "ellipse", "diamond": "diamond"}
SIDES = [(0.5, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 0.5)]  # the sites of a box, in PowerPoint's order
# How far an end may be moved to the middle of a side, in points: along its own line, and across it.
SNAP_ALONG, SNAP_ACROSS = 3, 0.7
FURTHEST = 10_000  # of a site, in sides of its shape: a guide holds 32 bits
CAPS = {"round": "rnd", "square": "sq"}


class Geometry:
    """A built-in shape has sites only at the middles of its sides. One that needs others is a freeform."""

    def __init__(self, item: Item, ends: list[tuple[Point, Point]]) -> None:
        """`ends` are the connectors' tips, each with the point before it."""
        self.item = item
        (left, top), (width, height) = item.bbox[:2], item.size
        self.sites = [(left + x * width, top + y * height) for x, y in SIDES]
        self.held: dict[Point, int] = {}
        for tip, before in ends:
            places = range(len(SIDES) if item.node else 0)
            near = next((place for place in places if _snaps(tip, before, self.sites[place])), None)
            self.held.setdefault(tip, len(self.sites) if near is None else near)
            if self.held[tip] == len(self.sites):
                self.sites.append(tip)
        own = preset_of(item.body) if isinstance(item.body, Shape) else Preset("rectangle")
        self.preset = own if len(self.sites) == len(SIDES) else None

    def site(self, tip: Point) -> tuple[int, Point]:
        """The number and the place of the one that holds a connector's tip."""
        has_eight = self.preset and self.preset.name == "ellipse"
        return self.held[tip] * (2 if has_eight else 1), self.sites[self.held[tip]]

    def is_midside(self, tip: Point) -> bool:
        return self.held[tip] < len(SIDES)

    def holds(self, label: Label) -> bool:
        """Whether margins can put the label in its place."""
        return not isinstance(self.item.body, Picture) and holds(
            self.text_box, (*label.centre, *label.centre)
        )

    @property
    def text_box(self) -> Box:
        """The part of the shape from which the margins of its text are measured."""
        (left, top, right, bottom), (width, height) = self.item.bbox, self.item.size
        name, radius = (self.preset.name, self.preset.radius) if self.preset else ("rectangle", 0)
        share = {"ellipse": 0.14645, "diamond": 0.25}.get(name, 0)
        x, y = share * width + 0.29289 * radius, share * height + 0.29289 * radius
        return left + x, top + y, right - x, bottom - y

    def element(self) -> Element:
        if self.preset:
            radius = round(self.preset.radius / min(self.item.size) * WHOLE)
            adjusted = tag("gd", name="adj", fmla=f"val {radius}") if self.preset.name == "rounded" else None
            return tag("prstGeom", tag("avLst", adjusted), prst=PRESETS[self.preset.name])
        guides, sites = tag("gdLst"), tag("cxnLst")
        for place, site in enumerate(self.sites):
            x, y = (min(max(share, -FURTHEST), FURTHEST) for share in self.item.share(site))
            guides.append(tag("gd", name=f"x{place}", fmla=f"*/ w {round(x * WHOLE)} {WHOLE}"))
            guides.append(tag("gd", name=f"y{place}", fmla=f"*/ h {round(y * WHOLE)} {WHOLE}"))
            _, facing = min((1 - x, 0), (1 - y, 90), (x, 180), (y, 270))
            sites.append(tag("cxn", tag("pos", x=f"x{place}", y=f"y{place}"), ang=facing * DEGREE))
        text = tag("rect", l="l", t="t", r="r", b="b")
        return tag("custGeom", tag("avLst"), guides, tag("ahLst"), sites, text, tag("pathLst", self._path()))

    def _path(self) -> Element:
        def step(name: str, *points: Point) -> Element:
            shares = map(self.item.share, points)
            return tag(name, *(tag("pt", x=x * WHOLE, y=y * WHOLE) for x, y in shares))

        body = self.item.body
        path = tag("path", w=WHOLE, h=WHOLE)
        for subpath in body.subpaths if isinstance(body, Shape) else rectangle(self.item.bbox):
            path.append(step("moveTo", subpath.start))
            path.extend(step("lnTo" if len(part) == 1 else "cubicBezTo", *part) for part in subpath.segments)
            if subpath.closed or (isinstance(body, Shape) and not body.stroke):
                path.append(tag("close"))
        return path


def _snaps(tip: Point, before: Point, site: Point) -> bool:
    way = complex(*tip) - complex(*before)
    shift = (complex(*site) - complex(*tip)) * cmath.rect(1, -cmath.phase(way))
    is_slanted = min(abs(way.real), abs(way.imag)) > 0.2 * abs(way)  # then nobody sees it slant a little more
    most = min(SNAP_ALONG, abs(way) / 3 + SNAP_ACROSS)
    return abs(shift.real) < most and abs(shift.imag) < SNAP_ACROSS * (1 + is_slanted)


def paint(shape: Shape, scale: Scale) -> list[Element]:
    line = scale.pen(shape.stroke, shape.stroke_width, shape.dashes, shape.stroke_alpha)
    if shape.stroke:
        line.set("cap", CAPS.get(shape.cap, "flat"))
        line.append(tag(shape.join) if shape.join in ("round", "bevel") else tag("miter", lim=8 * WHOLE))
    return [_gradient(shape, shape.gradient) if shape.gradient else solid(shape.fill, shape.opacity), line]


def _gradient(shape: Shape, gradient: Gradient) -> Element:
    if len(gradient.stops) < 2:
        return solid(shape.fill, shape.opacity)
    stops = (
        tag("gs", colour(stop.color, stop.opacity * shape.opacity), pos=min(max(stop.offset, 0), 1) * WHOLE)
        for stop in gradient.stops
    )
    if gradient.radius is None:
        angle = math.atan2(gradient.end[1] - gradient.start[1], gradient.end[0] - gradient.start[0])
        course = tag("lin", ang=round(math.degrees(angle)) % 360 * DEGREE, scaled=0)
    else:
        course = tag("path", tag("fillToRect", **dict.fromkeys("ltrb", WHOLE / 2)), path="circle")
    return tag("gradFill", tag("gsLst", *stops), course)
