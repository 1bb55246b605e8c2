"""An item's geometry and paint, and the sites at which connectors hold on to it."""

import math

from diagrambank_graphs.drawing import Box, Gradient, Point, Shape, Subpath
from diagrambank_graphs.formats.canvas.items import Item
from diagrambank_graphs.formats.canvas.outlines import Preset, preset_of, stroke_opacity
from diagrambank_graphs.formats.pptx.drawingml import DEGREE, WHOLE, Element, Scale, colour, solid, tag

PRESETS = {"rectangle": "rect", "rounded": "roundRect", "ellipse": "ellipse", "diamond": "diamond"}
SIDES = [(0.5, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 0.5)]  # the sites of a box, in PowerPoint's order
SNAP = 1.0  # an end this near the middle of a side, in points, is held there
CAPS = {"round": "rnd", "square": "sq"}


class Geometry:
    """A built-in shape has sites only at the middles of its sides. One that needs others becomes a freeform."""

    def __init__(self, item: Item, ends: list[Point]) -> None:
        self.item = item
        (left, top), (width, height) = item.bbox[:2], item.size
        self.sites = [(left + x * width, top + y * height) for x, y in SIDES]
        for end in ends:
            if min(math.dist(end, site) for site in self.sites) > SNAP:
                self.sites.append(end)
        own = preset_of(item.body) if isinstance(item.body, Shape) else Preset("rectangle")
        self.preset = own if len(self.sites) == len(SIDES) else None

    def site(self, end: Point) -> tuple[int, Point]:
        """The number and the place of the one nearest to a connector's end."""
        place = min(range(len(self.sites)), key=lambda place: math.dist(end, self.sites[place]))
        has_eight = self.preset and self.preset.name == "ellipse"
        return place * (2 if has_eight else 1), self.sites[place]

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
            x, y = self.item.share(site)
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

        left, top, right, bottom = self.item.bbox
        box = Subpath((left, top), (((right, top),), ((right, bottom),), ((left, bottom),)), closed=True)
        body = self.item.body
        path = tag("path", w=WHOLE, h=WHOLE)
        for subpath in body.subpaths if isinstance(body, Shape) else [box]:
            path.append(step("moveTo", subpath.start))
            path.extend(step("lnTo" if len(part) == 1 else "cubicBezTo", *part) for part in subpath.segments)
            if subpath.closed or (isinstance(body, Shape) and not body.stroke):
                path.append(tag("close"))
        return path


def paint(shape: Shape, scale: Scale) -> list[Element]:
    line = scale.pen(shape.stroke, shape.stroke_width, shape.dashes, stroke_opacity(shape))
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
