"""Made-up drawings, one for each way in which the common tools draw a connector or a node."""

import io
import random
import time
from cmath import rect
from dataclasses import replace
from itertools import pairwise
from math import cos, pi, radians, sin

import pytest
import shapely
import shapely.ops
from PIL import Image, ImageDraw

from diagrambank_graphs.drawing import Drawing, Picture, Run, Shape, Subpath, Text, Word
from diagrambank_graphs.recognition import recognize

BLACK, BLUE, WHITE = "#000000", "#dae8fc", "#ffffff"
FORWARD = [("A", "forward", "B")]


def shape(*runs, closed=False, **style):
    subpaths = tuple(Subpath(run[0], tuple((p,) for p in run[1:]), closed) for run in runs)
    return Shape(subpaths, shapely.MultiPoint([p for run in runs for p in run]).bounds, **style)


def filled(*rings, fill=BLACK, **style):
    return shape(*rings, closed=True, fill=fill, **style)


def line(*points, **style):
    return shape(points, **{"stroke": BLACK, **style})


def corners(x, y, width=50, height=24):
    left, top, right, bottom = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def ring(x, y, radius):
    return [(x + p.real, y + p.imag) for p in (rect(radius, n * pi / 12) for n in range(24))]


def text(words, x, y):
    half = 2.5 * len(words)
    return Text(words, (x - half, y - 5, x + half, y + 5), (x - half, y + 3), 10)


def box(label, x, y, *size):
    return [filled(corners(x, y, *size), fill=BLUE, stroke=BLACK), text(label, x, y)]


def head(before, tip, size=6):
    back = complex(*before) - complex(*tip)
    barbs = [complex(*tip) + back / abs(back) * size * complex(1, side) for side in (-0.45, 0.45)]
    return [(barbs[0].real, barbs[0].imag), tip, (barbs[1].real, barbs[1].imag)]


def arrow(*points, **style):
    return [line(*points, **style), filled(head(*points[-2:]))]


def outlined(points, width=1, heads=(-1,), size=6):
    """A connector as one ring, as PowerPoint and Keynote write it."""
    route = shapely.LineString(points)
    shaft = shapely.ops.substring(route, size * 0.8 * (0 in heads), route.length - size * 0.8 * (-1 in heads))
    tips = [shapely.Polygon(head(points[end + 1 if end == 0 else -2], points[end], size)) for end in heads]
    whole = shapely.union_all([shaft.buffer(width / 2, cap_style="flat", join_style="mitre"), *tips])
    return whole.exterior.coords[:-1]


def picture(bounds, colour=(200, 60, 60, 255), outline=None):
    image = Image.new("RGBA", (80, 80), (0, 0, 0, 0) if outline else colour)
    if outline:
        ImageDraw.Draw(image).polygon(outline, colour)
    return picture_of(image, bounds)


def picture_of(image, bounds):
    image.save(data := io.BytesIO(), "PNG")
    return Picture(bounds, data.getvalue())


def dashed_picture():
    image = Image.new("RGBA", (500, 60))
    pen = ImageDraw.Draw(image)
    for x in range(0, 470, 30):
        pen.line((x, 30, x + 20, 30), BLACK, 4)
    pen.polygon(head((0, 30), (499, 30), 35), BLACK)
    return picture_of(image, (75, 94, 175, 106))


def letters(x, y, count=5):
    """Outlines that look like a word: combs of several heights."""
    comb = [(0, 0), (1, 0), (1, 0.3), (0.3, 0.3), (0.3, 0.4), (1, 0.4), (1, 0.6), (0.3, 0.6), (0.3, 0.7)]
    comb += [(1, 0.7), (1, 1), (0, 1)]
    return [
        filled([(x - 12 + 5 * n + 4 * u, y + 4 - (5 + n % 3) * v) for u, v in comb]) for n in range(count)
    ]


def drawing(*parts):
    return Drawing(400, 300, tuple(e for part in parts for e in (part if isinstance(part, list) else [part])))


def arrows(*parts, words=()):
    graph = recognize(drawing(*parts), words).graph
    label = {node.id: node.label for node in graph.nodes} if graph else {}
    return (
        sorted(((label[e.source], e.direction, label[e.target]) for e in graph.edges), key=str)
        if graph
        else []
    )


A, B, LOW, HIGH = box("A", 50, 100), box("B", 200, 100), box("B", 200, 160), box("C", 200, 40)
START, END = (75, 100), (175, 100)
ELBOW = [START, (125, 100), (125, 160), (175, 160)]
CURVE = Shape(
    (Subpath(START, (((110, 50), (140, 100), (170, 100)),), False),), (75, 78, 170, 100), stroke=BLACK
)
DASHES = [corners(x, 100, 4, 1) for x in range(77, 168, 7)]
CONNECTORS = {
    "a line and a triangle": arrow(START, END),
    "a line drawn from its head": [line(END, START), filled(head(START, END))],
    "a line that stops behind its head": [line(START, (169, 100)), filled(head(START, END))],
    "an open head": [line(START, END), line(*head(START, END))],
    "a head of two strokes": [line(START, END), line((169, 97), END), line((169, 103), END)],
    "a head without lifting the pen": [line(START, END, (169, 97), END, (169, 103))],
    "a dart": [line(START, (171, 100)), filled([*head(START, END), (171, 100)])],
    "a hollow head": [line(START, (169, 100)), filled(head(START, END), fill=WHITE, stroke=BLACK)],
    "a head midway": [line(START, END), filled(head(START, (128, 100)))],
    "a diamond at the tail": [
        line((83, 100), END),
        filled([START, (79, 97), (83, 100), (79, 103)]),
        filled(head(START, END)),
    ],
    "a curve": [CURVE, filled(head(START, END))],
    "one filled outline": [filled(outlined([START, END]))],
    "a shaft and a head in one fill": [filled(corners(123, 100, 96, 1), head(START, END))],
    "a block arrow": [filled(outlined([(82, 100), (168, 100)], 12, size=25), fill=BLUE, stroke=BLACK)],
    "filled dashes": [filled(*DASHES, head(START, END))],
    "dashes one by one": [
        *(line((x, 100), (x + 4, 100)) for x in range(75, 168, 7)),
        filled(head(START, END)),
    ],
    "dots one by one": [*(filled(ring(x, 100, 0.7)) for x in range(76, 170, 4)), filled(head(START, END))],
    "leg by leg": [
        line(START, (100, 100)),
        line((100, 100), (100, 70)),
        *arrow((100, 70), (200, 70), (200, 88)),
    ],
    "a gap at each end": arrow((85, 100), (163, 100)),
    "a gap for its label": [line(START, (110, 100)), *arrow((140, 100), END), text("loss", 125, 100)],
    "a gap for a crossing": [line(START, (122, 100)), *arrow((128, 100), END)],
    "a shadow": [*arrow((76, 101), (176, 101), opacity=0.3), *arrow(START, END)],
    "a white halo": [line(START, END, stroke=WHITE, stroke_width=4), *arrow(START, END)],
    "stretch by stretch": [
        *(line((x, 100), (x + 10, 100)) for x in range(75, 175, 10)),
        filled(head(START, END)),
    ],
    "a picture of dashes": [dashed_picture()],
    "a picture": [
        picture(
            (85, 88, 165, 112), outline=[(0, 22), (50, 22), (50, 0), (79, 40), (50, 79), (50, 58), (0, 58)]
        )
    ],
}


@pytest.mark.parametrize("kind", CONNECTORS)
def test_each_way_of_drawing_an_arrow_is_read_with_its_elements(kind):
    assert arrows(A, B, CONNECTORS[kind]) == FORWARD
    found = recognize(drawing(A, B, CONNECTORS[kind]))
    assert sorted(found.edge_elements[0]) == list(range(4, 4 + len(CONNECTORS[kind])))
    assert list(found.node_elements.values()) == [(0, 1), (2, 3)]
    assert found.coverage == 1


@pytest.mark.parametrize("between", [text("→", 85, 100), filled([(80, 93), (90, 100), (80, 107)])])
def test_a_character_or_a_lone_triangle_between_boxes_is_an_arrow(between):
    assert arrows(A, box("B", 120, 100), between) == FORWARD


@pytest.mark.parametrize("width", [1, 8])
def test_an_outlined_elbow_gives_its_route(width):
    graph = recognize(drawing(A, LOW, filled(outlined(ELBOW, width, size=4 + 2 * width)))).graph
    assert (
        shapely.LineString(graph.edges[0].points).hausdorff_distance(shapely.LineString(ELBOW))
        < 1 + width / 2
    )


def test_two_heads_and_none():
    both, none = [("A", "both", "B")], [("A", "none", "B")]
    assert arrows(A, B, arrow(START, END), filled(head(END, START))) == both
    assert arrows(A, B, filled(outlined([START, END], heads=(0, -1)))) in (both, [("B", "both", "A")])
    assert arrows(A, B, line(START, END)) == none


def test_an_edge_has_its_label_and_its_dashes():
    (edge,) = recognize(drawing(A, B, arrow(START, END, dashes=(3, 3)), text("loss", 125, 92))).graph.edges
    assert (edge.label, edge.dashed, edge.points[0], edge.points[-1]) == ("loss", True, START, END)


def test_a_fork_gives_an_edge_for_each_branch():
    trunk, bar = line(START, (125, 100)), line((125, 40), (125, 160))
    branches = arrow((125, 40), (175, 40)) + arrow((125, 160), (175, 160))
    dot = filled(ring(125, 100, 1.5))
    assert arrows(A, LOW, HIGH, trunk, bar, branches, dot) == [*FORWARD, ("A", "forward", "C")]


def test_a_merge_does_not_join_its_sources():
    joining = line((50, 40), (125, 40), (125, 100))
    assert arrows(A, B, box("C", 25, 40), arrow(START, END), joining) == [*FORWARD, ("C", "forward", "B")]


def test_lines_that_cross_stay_apart():
    across = box("C", 125, 30) + box("D", 125, 170) + arrow((125, 42), (125, 158))
    assert arrows(A, B, arrow(START, END), across) == [*FORWARD, ("C", "forward", "D")]


def test_a_plain_tree_joins_its_root_to_each_leaf():
    bracket = [line(START, (125, 100)), line((175, 40), (125, 40), (125, 160), (175, 160))]
    assert arrows(A, LOW, HIGH, bracket) == [("A", "none", "B"), ("A", "none", "C")]


def test_a_loop_returns_to_its_node():
    assert arrows(A, arrow((40, 88), (40, 70), (60, 70), (60, 88))) == [("A", "forward", "A")]


def test_an_arrow_under_a_box_is_read_as_the_stretches_that_show():
    found = arrows(arrow(START, END), A, B, box("C", 125, 100, 30, 20))
    assert found == [("A", "none", "C"), ("C", "forward", "B")]


def test_a_container_has_its_title_and_is_the_parent_of_its_boxes():
    frame = [shape(corners(125, 90, 220, 70), closed=True, stroke=BLACK), text("Encoder", 125, 65)]
    parts = frame, A, B, arrow(START, END), box("Out", 125, 180), arrow((125, 125), (125, 168))
    assert arrows(*parts) == [*FORWARD, ("Encoder", "forward", "Out")]
    nodes = {node.label: node for node in recognize(drawing(*parts)).graph.nodes}
    assert [nodes[label].parent for label in ("A", "B", "Out")] == [nodes["Encoder"].id] * 2 + [None]


SIDES = list(zip(corners(200, 100), corners(200, 100)[1:] + corners(200, 100)[:1], strict=True))
NODES = {
    "a stack": [filled(corners(200 + n, 100 - n), fill=BLUE, stroke=BLACK) for n in (6, 3)] + B,
    "a shadow picture": [picture((174, 87, 230, 118), (0, 0, 0, 80)), *B],
    "a fill and a stroke apart": [
        filled(corners(200, 100), fill=BLUE),
        shape(corners(200, 100), closed=True, stroke=BLACK),
        B[1],
    ],
    "four strokes": [*(line(*side) for side in SIDES), B[1]],
    "a picture with a caption": [picture((176, 80, 216, 120)), text("B", 196, 128)],
    "an icon with a caption": [
        filled(ring(188, 88, 6), fill=BLUE),
        filled(corners(188, 106, 22, 22), fill=BLUE),
        text("B", 188, 125),
    ],
    "a class with fields": [
        filled(corners(200, 110, 50, 50), fill=BLUE),
        text("B", 200, 91),
        line((175, 97), (225, 97)),
        text("size", 200, 115),
    ],
    "a banded gradient": [
        *(filled(corners(200, 89.5 + 3 * n, 50, 3), fill=f"#8080{160 + 4 * n:x}") for n in range(8)),
        B[1],
    ],
    "a cube": [filled([(175, 88), (181, 82), (231, 82), (231, 106), (225, 112), (175, 112)], fill=BLUE), *B],
    "a thin bar": [filled(corners(176, 100, 2, 24), fill=BLUE), text("B", 184, 100)],
    "a picture one pixel high": [picture_of(Image.new("RGBA", (243, 1), "red"), (180, 90, 220, 90.2)), *B],
    "bare text": [text("B", 182, 100)],
}


@pytest.mark.parametrize("kind", NODES)
def test_each_way_of_drawing_a_node_gives_one_node(kind):
    assert arrows(A, NODES[kind], arrow(START, END)) == FORWARD
    assert len(recognize(drawing(A, NODES[kind], arrow(START, END))).graph.nodes) == 2


def test_a_caption_between_two_icons_goes_to_the_one_without_another():
    icons = [
        picture((176, 80, 216, 120)),
        text("B", 196, 128),
        picture((176, 134, 216, 174)),
        text("C", 196, 183),
    ]
    lower = arrow((50, 112), (50, 154), (175, 154))
    assert arrows(A, icons, arrow(START, END), lower) == [*FORWARD, ("A", "forward", "C")]


def test_an_arrow_at_a_cylinders_lid_ends_at_the_cylinder():
    lid = filled([(200 + 2.5 * (x - 200), 88 + 0.5 * (y - 88)) for x, y in ring(200, 88, 10)], fill="#eeeeff")
    assert arrows(A, B, lid, arrow((50, 88), (50, 50), (200, 50), (200, 83))) == FORWARD


def test_a_curved_block_arrow_of_two_faces_is_one_arrow():
    def arc(radius, first, last):
        return [
            (125 + radius * cos(radians(n)), 86 - 40 * sin(radians(n))) for n in range(first, last + 1, 5)
        ]

    barbs = [(206, 79), (198, 87), (187, 79)]
    lit = filled(arc(78, 10, 95)[::-1] + barbs + arc(70, 10, 85), fill="#68aadd")
    shaded = filled(arc(78, 90, 180) + arc(70, 85, 180)[::-1], fill="#568fba")
    assert arrows(A, B, lit, shaded) == FORWARD


def test_a_block_arrow_over_a_containers_border_ends_at_the_container():
    frame = [shape(corners(210, 90, 90, 70), closed=True, stroke=BLACK), text("Encoder", 210, 65)]
    block = filled(outlined([(80, 100), (173, 100)], 8, size=16), fill=BLUE, stroke=BLACK)
    assert arrows(A, frame, box("B", 205, 100), block) == [("A", "forward", "Encoder")]


def test_a_box_of_prose_is_known_by_its_heading():
    prose = [text("train the models", 220, 100), text("on every subset", 220, 110)]
    step = [filled(corners(220, 95, 90, 60), fill=BLUE), replace(text("Step 1", 220, 75), bold=True), *prose]
    assert arrows(A, step, arrow(START, END)) == [("A", "forward", "Step 1")]


def test_a_superscript_is_read_before_the_subscript_under_it():
    symbol = Text.from_runs([Run("x", 0, 5, 10), Run("t", 5, 3, 7, -2), Run("K", 5, 4, 7, 4)], (195, 103))
    assert arrows(A, B[0], symbol, arrow(START, END)) == [("A", "forward", "xKt")]


def test_the_sample_arrow_of_a_legend_is_no_edge():
    assert arrows(text("training", 50, 100), arrow((85, 100), (100, 100)), text("test", 113, 100)) == []


def test_messages_join_the_heads_of_their_lifelines():
    lifelines = [line((x, 112), (x, 250), dashes=(3, 3)) for x in (50, 200)]
    messages = arrow((50, 150), (200, 150)) + arrow((200, 190), (50, 190))
    assert arrows(A, B, lifelines, messages) == [*FORWARD, ("B", "forward", "A")]


def test_an_arrow_to_nothing_is_left_out_and_counted():
    found = recognize(drawing(A, B, arrow(START, END), arrow((50, 112), (50, 220))))
    assert (len(found.graph.edges), found.coverage) == (1, 0.5)


def test_an_arrow_between_two_equally_near_boxes_is_left_out_and_counted():
    pair = box("B", 200, 86), box("C", 200, 114)
    sure = box("D", 50, 200), arrow((50, 112), (50, 188))
    found = recognize(drawing(A, *pair, *sure, arrow(START, (171, 100))))
    assert (len(found.graph.edges), found.coverage) == (1, 0.5)


def test_a_container_between_two_equally_good_names_keeps_its_edge_and_has_no_name():
    group = [
        filled(corners(240, 100, 130, 60), fill=None, stroke=BLACK),
        *box("B", 240, 85),
        *box("C", 240, 115),
    ]
    parts = A, group, arrow(START, END), arrow((240, 97), (240, 103)), text("Decoder", 240, 140)
    assert ("A", "forward", "Decoder") in arrows(*parts)
    assert ("A", "forward", None) in arrows(*parts, text("Training", 240, 61))


def test_stacked_words_with_an_arrow_each_are_several_nodes():
    words = [text("Sun", 50, 94), text("Sky", 50, 106)]
    first, second = arrow((62, 94), (175, 94)), arrow((62, 106), (175, 106))
    assert arrows(words, B, first) == [("Sun Sky", "forward", "B")]
    assert arrows(words, B, first, second) == [("Sky", "forward", "B"), ("Sun", "forward", "B")]


def test_an_arrow_at_one_cell_means_the_whole_table():
    cells = [part for n in range(6) for part in box(str(n), 185 + 20 * (n % 2), 80 + 20 * (n // 2), 20, 20)]
    assert arrows(A, cells, text("Tokens", 195, 138), arrow(START, END)) == [("A", "forward", "Tokens")]


def test_a_hairline_that_ties_a_note_to_an_arrow_is_no_edge():
    note = box("Note", 125, 40), line((125, 52), (125, 100), stroke_width=0.25)
    assert arrows(A, B, arrow(START, END), *note) == FORWARD


def test_an_arrow_that_sets_out_from_anothers_tip_sets_out_from_its_node():
    tops = box("A", 40, 30), box("C", 210, 30), box("B", 125, 120)
    found = arrows(*tops, arrow((55, 42), (125, 102)), arrow((125, 102), (195, 42)))
    assert found == [("A", "forward", "B"), ("B", "forward", "C")]


def test_arrows_into_a_wordless_panel_end_at_its_parts():
    panel = [
        filled(corners(x, y, *size), fill=BLUE)
        for x, y, *size in [(200, 100, 90, 100), (200, 80, 20, 20), (200, 120, 20, 20)]
    ]
    wires = arrow((75, 95), (190, 80)), arrow((75, 105), (190, 120))
    assert len({edge.target for edge in recognize(drawing(A, panel, *wires)).graph.edges}) == 2


def test_a_picture_the_size_of_a_letter_at_an_arrows_end_is_given_to_ocr():
    parts = A, picture((178, 96, 184, 104)), arrow(START, END)
    (where,) = recognize(drawing(*parts)).unread
    assert arrows(*parts, words=[Word("E", where)]) == [("A", "forward", "E")]


def test_axes_underlines_and_table_rules_make_no_graph():
    axes = (
        arrow((50, 250), (150, 250)) + arrow((50, 250), (50, 180)) + [text("x", 158, 250), text("y", 50, 172)]
    )
    cells = [part for n in range(4) for part in box(str(n), 250 + 50 * (n % 2), 40 + 24 * (n // 2))]
    table = [*cells, line((225, 52), (325, 52)), line((275, 28), (275, 76))]
    found = recognize(drawing(axes, table, text("Title", 100, 20), line((87.5, 25), (112.5, 25))))
    assert (found.graph, found.coverage) == (None, None)


def test_outlined_text_is_named_by_ocr_and_is_neither_node_nor_head():
    parts = A, B[0], letters(200, 100), arrow(START, END), letters(125, 92)
    unread = recognize(drawing(*parts))
    assert [node.label for node in unread.graph.nodes] == ["A", None]
    (where,) = unread.unread
    assert shapely.box(*where).contains(shapely.Point(200, 100))
    read = recognize(drawing(*parts), [Word("Model", where), Word("V", (166, 94, 178, 106))])
    assert [node.label for node in read.graph.nodes] == ["A", "Model"]
    assert (read.node_elements["n2"], read.unread, read.graph.edges[0].direction) == (
        tuple(range(2, 8)),
        (),
        "forward",
    )


def test_random_layouts_are_read_exactly_at_any_angle():
    chance = random.Random(1)
    for _ in range(30):
        turned = chance.uniform(0, 2 * pi)
        parts, expected = [filled(ring(200, 150, 15), fill=BLUE, stroke=BLACK), text("hub", 200, 150)], []
        for n in range(chance.randint(1, 7)):
            way, far = rect(1, turned + n * 2 * pi / 7), chance.uniform(60, 120)
            inner, outer, at = ((200 + way.real * r, 150 + way.imag * r) for r in (15, far - 15, far))
            order = chance.choice([1, -1])
            route = [inner, outer][::order]
            parts += [filled(ring(*at, 15), fill=BLUE, stroke=BLACK), text(str(n), *at)]
            parts += chance.choice([arrow(*route), [filled(outlined(route))]])
            expected.append(("hub", "forward", str(n))[::order])
        assert arrows(parts) == sorted(expected, key=str)


def test_any_scribble_gives_a_sound_graph_and_the_same_one_twice():
    chance = random.Random(2)
    for _ in range(25):
        parts = A + B + arrow(START, END)
        for _ in range(25):
            x, y, step = (
                chance.randrange(0, 300, 25),
                chance.randrange(0, 200, 25),
                chance.choice([0, 1, 5, 25]),
            )
            points = [
                (x + step * chance.randint(0, 3), y + step * chance.randint(0, 3))
                for _ in range(chance.randint(2, 12))
            ]
            parts.append(
                chance.choice([line(*points), filled(points), filled(points, fill=WHITE), text("t", x, y)])
            )
        found = recognize(drawing(parts))
        assert found == recognize(drawing(parts))
        if found.graph:
            ids = {node.id for node in found.graph.nodes}
            assert {end for edge in found.graph.edges for end in (edge.source, edge.target)} <= ids
            assert {node.parent for node in found.graph.nodes} <= {*ids, None}
            assert len(found.edge_elements) == len(found.graph.edges)


@pytest.mark.parametrize(("count", "spread"), [(50_000, 300), (3000, 5)])
def test_a_scatter_plot_is_given_up_quickly(count, spread):
    chance = random.Random(3)
    spots = [(chance.uniform(0, spread), chance.uniform(0, spread)) for _ in range(count)]
    marks = [
        Shape((Subpath((x, y), (((x + 8, y),), ((x, y + 8),)), True),), (x, y, x + 8, y + 8), BLUE)
        for x, y in spots
    ]
    started = time.process_time()
    assert recognize(drawing(marks)).graph is None
    assert time.process_time() - started < 3


def test_a_raster_gives_its_plain_arrows_and_counts_the_rest():
    image = Image.new("RGB", (800, 600), "white")
    pen = ImageDraw.Draw(image)
    for x, y in ((100, 200), (400, 200), (100, 400)):
        pen.rectangle((x - 50, y - 24, x + 50, y + 24), BLUE, BLACK, 2)
    pen.line((150, 200, 340, 200), BLACK, 2)
    pen.polygon(head((150, 200), (349, 200), 14), BLACK)
    pen.line((100, 224, 100, 376), BLACK, 2)
    image.save(data := io.BytesIO(), "PNG")
    figure = Picture((0, 0, 400, 300), data.getvalue())
    words = [
        Word(label, (x - 10, y - 6, x + 10, y + 6))
        for label, x, y in (("A", 50, 100), ("B", 200, 100), ("C", 50, 200))
    ]
    assert arrows(figure, words=words) == FORWARD
    found = recognize(drawing(figure), words)
    assert (found.coverage, found.node_elements, found.edge_elements) == (0.5, {}, ())
    assert recognize(drawing(figure)).graph is None


def test_a_raster_without_arrows_gives_its_straight_lines_within_a_journals_frame():
    image = Image.new("RGB", (800, 600), "white")
    pen = ImageDraw.Draw(image)
    pen.line((100, 200, 400, 200), BLACK, 2)
    for x in (100, 400):
        pen.ellipse((x - 40, 160, x + 40, 240), "white", BLACK, 2)
    frame = [line(*side) for side in pairwise([(2, 298), (2, 2), (398, 2), (398, 298)])]
    words = [Word("A", (40, 94, 60, 106)), Word("B", (190, 94, 210, 106))]
    found = arrows(frame, picture_of(image, (0, 0, 400, 300)), words=words)
    assert found in ([("A", "none", "B")], [("B", "none", "A")])
