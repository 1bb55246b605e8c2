"""Measure a figure's style. What it does not show, or shows too faintly to print, is the default's."""

import io
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple, TypeVar, cast

import numpy as np
import shapely
from PIL import Image

from diagrambank_graphs.drawing import Drawing, Picture, Shape, Text
from diagrambank_graphs.formats.structure import children_of, flow
from diagrambank_graphs.graph import Graph, Node, Recognition
from diagrambank_graphs.style.colours import BLACK, WHITE, chroma, contrast, distance, mixed
from diagrambank_graphs.style.model import Arrows, Boxes, Colours, Flow, HeadShape, Role, Style
from diagrambank_graphs.style.roles import roles_of
from diagrambank_graphs.svg.geometry import area, flatten, grown, holds

DEFAULT = Style()
MOST_COLOURS = 6
ALIKE = 14  # of 441, from black to white
T = TypeVar("T", bound=Hashable)


class Sample(NamedTuple):
    node: Node
    colours: Colours
    outline: Shape
    border: Shape | None
    text: Text | None


def style_of(drawing: Drawing, recognition: Recognition) -> Style:
    graph = recognition.graph or Graph((), ())
    texts = [element for element in drawing.elements if isinstance(element, Text)]
    em = median([text.size for text in texts] or [drawing.width / 55]) or 1
    samples = [
        sample
        for node in graph.nodes
        if (
            sample := _sample(node, [drawing.elements[i] for i in recognition.node_elements.get(node.id, ())])
        )
    ]
    holders = children_of(graph)
    plain = [sample for sample in samples if sample.node.id not in holders and _is_box(sample, em)]
    plain = [sample for sample in plain if sample.node.label] or plain
    light = [s for s in plain if chroma(s.colours.fill) > 30 or contrast(s.colours.fill, WHITE) < 10]
    plain = light if 2 * len(light) > len(plain) else plain  # a few black boxes are tags, and no palette
    frames = [s for s in samples if s.node.id in holders and contrast(s.colours.fill, WHITE) < 1.6]
    nodes = _boxes(plain, em, DEFAULT.nodes)
    if len(plain) < 3:
        nodes = replace(nodes, palette=_flat_colours(drawing) or nodes.palette)
    return Style(
        nodes=replace(nodes, dashed=False),
        containers=_boxes(frames, em, replace(DEFAULT.containers, radius=1.3 * min(nodes.radius, 0.6))),
        roles=_roles(graph, plain, nodes.palette),
        arrows=_arrows(drawing, recognition, em) if graph.edges else DEFAULT.arrows,
        family=_commonest((t.family for t in texts for _ in t.text[:20]), DEFAULT.family),
        oval=_commonest((sample.node.shape == "ellipse" for sample in plain), False),
        flow=_flow(graph),
    )


def _flow(graph: Graph) -> Flow:
    """A reader expects a figure to run rightwards or down, so most arrows must agree on any other way."""
    votes = Counter(flow(replace(graph, edges=(e,))) for e in graph.edges if e.direction == "forward")
    needed = {"LR": 0, "TB": 0, "BT": 0.5 * votes.total(), "RL": 0.8 * votes.total()}
    return cast(Flow, max((way for way in needed if votes[way] >= needed[way]), key=votes.__getitem__))


def _commonest(values: Iterable[T], default: T) -> T:
    return next((value for value, _ in Counter(values).most_common(1)), default)


def _within(values: Sequence[float], least: float, most: float, default: float) -> float:
    return round(min(max(median(values), least), most), 3) if values else default


def _sample(node: Node, elements: Sequence[Shape | Text | Picture]) -> Sample | None:
    shapes = [e for e in elements if isinstance(e, Shape) and area(e.bbox) > 0.7 * area(node.bbox)]
    if node.shape in ("text", "picture") or not shapes:
        return None
    fill = next((mixed(WHITE, shape.fill, shape.opacity) for shape in shapes[::-1] if shape.fill), WHITE)
    border = next((shape for shape in shapes if shape.stroke), None)
    text = next((element for element in elements if isinstance(element, Text)), None)
    colours = Colours(fill, border.stroke if border else None, text.fill if text else BLACK)
    return Sample(node, colours, shapes[0], border, text)


def _is_box(sample: Sample, em: float) -> bool:
    """An icon or a legend's swatch has its label beside it, and its colour would mislead."""
    box = sample.outline.bbox
    if sample.text:
        return (
            holds(grown(box, em / 2), sample.text.bbox)
            and distance(sample.colours.fill, sample.text.fill) > 60
        )
    return min(box[2] - box[0], box[3] - box[1]) > em and distance(sample.colours.fill, BLACK) > 60


def _boxes(samples: Sequence[Sample], em: float, default: Boxes) -> Boxes:
    if not samples:
        return default
    borders = [sample.border for sample in samples if sample.border]
    radii = [_radius(s.outline) / em for s in samples if s.node.shape in ("rectangle", "rounded")]
    rounded = [radius for radius in radii if radius > 0.08]
    return Boxes(
        _distinct(colours for colours, _ in Counter(sample.colours for sample in samples).most_common()),
        _within(rounded if 2 * len(rounded) >= len(radii) else [0], 0, 1, default.radius),
        _within([border.stroke_width / em for border in borders], 0.06, 0.16, default.stroke_width),
        _commonest((bool(border.dashes) for border in borders), False),
        _commonest((sample.text.bold for sample in samples if sample.text), default.bold),
        all(sample.text and sample.text.italic and len(sample.text.text) > 3 for sample in samples),
    )


def _radius(outline: Shape) -> float:
    """From how far the outline stays from the corner of its box."""
    corner = outline.bbox[:2]
    nearest = min(math.dist(corner, point) for path in outline.subpaths for point in flatten(path))
    return nearest / (math.sqrt(2) - 1)


def _distinct(candidates: Iterable[Colours]) -> tuple[Colours, ...]:
    kept: list[Colours] = []
    for colours in candidates:
        if len(kept) < MOST_COLOURS and not any(_are_alike(colours, other) for other in kept):
            kept.append(colours)
    return tuple(kept)


def _are_alike(one: Colours, other: Colours) -> bool:
    """White boxes are told apart by the hue of their borders."""
    if distance(one.fill, other.fill) >= ALIKE:
        return False
    strokes = [c.stroke if c.stroke and chroma(c.stroke) > 40 else BLACK for c in (one, other)]
    return distance(one.fill, WHITE) >= ALIKE or distance(*strokes) < 4 * ALIKE


def _flat_colours(drawing: Drawing) -> tuple[Colours, ...]:
    """Of a figure whose boxes could not be read: the tints that cover the most of it."""
    cover: dict[str, float] = {}
    for element in drawing.elements:
        if isinstance(element, Shape) and element.fill and element.reads is None:
            fill = mixed(WHITE, element.fill, element.opacity)
            cover[fill] = cover.get(fill, 0) + area(element.bbox)
        elif isinstance(element, Picture) and area(element.bbox) > 0.2 * drawing.width * drawing.height:
            small = Image.open(io.BytesIO(element.data)).resize((64, 64), Image.Resampling.NEAREST)
            for rgb, count in Counter(map(bytes, np.asarray(small.convert("RGB")).reshape(-1, 3))).items():
                cover[f"#{rgb.hex()}"] = area(element.bbox) * count / 64**2
    least = 0.003 * drawing.width * drawing.height
    fills = sorted(
        (f for f in cover if cover[f] > least and 12 < chroma(f) < 200), key=lambda fill: -cover[fill]
    )
    return _distinct(  # a strong colour is likelier a border's than a box's
        Colours(mixed(fill, WHITE, 0.8), fill)
        if contrast(fill, WHITE) > 2
        else Colours(fill, mixed(fill, BLACK, 0.45))
        for fill in fills
    )


def _roles(
    graph: Graph, samples: Sequence[Sample], palette: Sequence[Colours]
) -> tuple[tuple[Role, int], ...]:
    """Each role takes the colours that it most often has there, of those that no other has taken."""
    roles, taken = roles_of(graph), dict[Role, int]()
    for role, _ in DEFAULT.roles:
        free = [place for place in range(len(palette)) if place not in taken.values()]
        if role == "step":  # most nodes are steps, and they carry the figure's colour
            free = [place for place in free if distance(palette[place].fill, WHITE) >= ALIKE] or free
        own = [sample.colours for sample in samples if roles[sample.node.id] == role]
        seen = (place for colours in own for place in free if _are_alike(colours, palette[place]))
        taken[role] = _commonest(seen, free[0] if free else len(palette) - 1)
    return tuple(taken.items())


def _arrows(drawing: Drawing, recognition: Recognition, em: float) -> Arrows:
    assert recognition.graph
    own = (drawing.elements[place] for places in recognition.edge_elements for place in places)
    ink = [element for element in own if isinstance(element, Shape) and element.reads is None]
    heads = [shape for shape in ink if math.dist(shape.bbox[:2], shape.bbox[2:]) < 1.3 * em]
    lines = [shape for shape in ink if shape.stroke and not shape.fill]
    paints = (shape.stroke or shape.fill or WHITE for shape in lines or ink)
    routes = [list(pairwise(edge.points)) for edge in recognition.graph.edges]
    slants = [
        min(abs(a[0] - b[0]), abs(a[1] - b[1])) > em for (a, b), *rest in filter(None, routes) if not rest
    ]
    bent = [
        line.subpaths[0].segments
        for line in lines
        if len(line.subpaths[0].segments) > 1 and line not in heads
    ]
    is_rounded = _commonest((any(len(segment) == 3 for segment in path) for path in bent), True)
    return Arrows(
        _commonest((paint for paint in paints if contrast(paint, WHITE) > 2.5), DEFAULT.arrows.colour),
        _within([line.stroke_width / em for line in lines], 0.075, 0.15, DEFAULT.arrows.width),
        _commonest(map(_head_shape, heads), DEFAULT.arrows.head),
        DEFAULT.arrows.radius * is_rounded,
        sum(slants) > 0.4 * len(routes),
    )


def _head_shape(head: Shape) -> HeadShape:
    corners = flatten(head.subpaths[0])
    if len(corners) < 3:
        return "triangle"
    if not head.fill and not head.subpaths[0].closed and len(corners) == 3:
        return "open"
    body = shapely.Polygon(corners)
    return "notched" if 0.5 * body.convex_hull.area < body.area < 0.9 * body.convex_hull.area else "triangle"
