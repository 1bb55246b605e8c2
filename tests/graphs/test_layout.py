import json
import math
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise

import pytest
import shapely

from diagrambank_graphs.drawing import Shape, Text
from diagrambank_graphs.formats.structure import flow
from diagrambank_graphs.graph import Edge, Graph, Node
from diagrambank_graphs.layout import lay_out
from diagrambank_graphs.layout.boxes.labels import Font, label_of
from diagrambank_graphs.layout.boxes.packing import folded
from diagrambank_graphs.layout.checks import faults_of
from diagrambank_graphs.readers import BadGraph, read_graph
from diagrambank_graphs.recognition import recognize
from diagrambank_graphs.style.colours import contrast
from diagrambank_graphs.style.exemplar import style_of
from diagrambank_graphs.style.model import Arrows, Boxes, Colours, Style
from diagrambank_graphs.svg.read import from_svg
from diagrambank_graphs.svg.write import to_svg
from random_graphs import random_graph

FLOWS = ["LR", "TB", "BT", "RL"]
STAGES = "Query --> Embed; subgraph Model\n Embed --> Rank --> Read\n end; Read -->|best| Answer"


def drawn(mermaid, style=Style(), **options):  # noqa: B008
    return lay_out(read_graph(f"flowchart LR; {mermaid}", "mermaid"), style, **options)


def nodes_of(figure):
    return {node.id: node for node in figure.recognition.graph.nodes}


def arrows_of(graph):
    labels = {node.id: "".join((node.label or "").split()) for node in graph.nodes}
    return Counter((labels[edge.source], labels[edge.target], edge.label) for edge in graph.edges)


def read_back(figure):
    drawing = from_svg(to_svg(figure.drawing))
    return drawing, recognize(drawing)


@pytest.mark.parametrize("seed", range(30))
def test_any_graph_is_drawn_whole_and_clear(seed):
    graph = random_graph(seed)
    figure = lay_out(graph, Style(flow=FLOWS[seed // 2 % 4], arrows=Arrows(slanted=seed % 3 == 0)))
    assert figure.faults == [] and arrows_of(figure.recognition.graph) == arrows_of(graph)
    page, nodes = shapely.box(0, 0, figure.drawing.width, figure.drawing.height), nodes_of(figure)
    assert all(page.contains(shapely.box(*element.bbox).envelope) for element in figure.drawing.elements)
    for edge in figure.recognition.graph.edges:
        for name, tip in ((edge.source, edge.points[0]), (edge.target, edge.points[-1])):
            assert shapely.box(*nodes[name].bbox).distance(shapely.Point(tip)) < 0.1


def test_real_figures_arrows_are_drawn_clear_and_read_back(shared):
    for line in (shared / "bench" / "drawn" / "graphs.jsonl").read_text("utf-8").splitlines()[2::8]:
        pairs = dict.fromkeys((a, b) for a, b, _ in json.loads(line)["arrows"])
        names = dict.fromkeys(name for pair in pairs for name in pair)
        nodes = tuple(Node(name, name, "rectangle", (0, 0, 0, 0)) for name in names)
        graph = Graph(nodes, tuple(Edge(*pair, "forward") for pair in pairs))
        figure = lay_out(graph, Style())
        assert figure.faults == [] and arrows_of(read_back(figure)[1].graph) == arrows_of(graph)


def test_each_kind_of_fault_is_seen():
    drawing, recognition, _ = drawn("Query -->|best| Rank --> Answer")
    first, second = recognition.graph.edges

    def kinds(drawing=drawing, **graph):
        changed = replace(recognition, graph=replace(recognition.graph, **graph))
        return {fault.kind for fault in faults_of(drawing, changed)}

    def swapped(place, other):
        elements = [*drawing.elements]
        elements[place] = elements[other]
        return replace(drawing, elements=tuple(elements))

    query, rank = recognition.node_elements["Query"], recognition.node_elements["Rank"]
    assert kinds() == set()
    assert kinds(swapped(query[1], rank[1])) == {"overflow"}
    assert "overlap" in kinds(swapped(query[0], rank[0]))
    assert kinds(swapped(recognition.edge_elements[0][-1], rank[1])) == {"covered_label"}
    assert kinds(edges=(first, replace(second, points=(first.points[0], second.points[-1])))) == {
        "arrow_through_box"
    }
    assert kinds(replace(drawing, width=900)) == {"small_type"}


@pytest.mark.parametrize("way", FLOWS)
def test_it_runs_the_styles_way_and_reads_back(way):
    figure = drawn(STAGES, Style(flow=way))
    graph = read_back(figure)[1].graph
    assert figure.faults == [] and flow(graph) == way
    assert arrows_of(graph) == arrows_of(figure.recognition.graph)
    [model] = [node.id for node in graph.nodes if node.label == "Model"]
    assert {node.label for node in graph.nodes if node.parent == model} == {"Embed", "Rank", "Read"}


@pytest.mark.parametrize("way", ["LR", "TB"])
def test_a_long_chain_is_folded_to_the_column_with_straight_arrows(way):
    figure = drawn(" --> ".join(f"s{n}[Processing step {n}]" for n in range(12)), Style(flow=way))
    assert figure.faults == [] and max(figure.drawing.width, figure.drawing.height) < 520
    assert {len(edge.points) for edge in figure.recognition.graph.edges} == {2}


@pytest.mark.parametrize(("way", "across"), [("LR", 1), ("TB", 0), ("BT", 0)])
def test_a_fork_keeps_its_order_and_is_centred(way, across):
    nodes = nodes_of(drawn("Router --> E1 & E2 & E3 & E4", Style(flow=way)))
    hub, *branches = ((node.bbox[across] + node.bbox[across + 2]) / 2 for node in nodes.values())
    assert branches == sorted(branches) and hub == pytest.approx((branches[0] + branches[-1]) / 2, abs=2.1)


def test_a_clique_is_spread_out_with_straight_lines():
    figure = drawn("a --- b & c & d & e; b --- c & d & e; c --- d & e; d --- e")
    assert figure.faults == [] and {len(edge.points) for edge in figure.recognition.graph.edges} == {2}


def test_a_clique_in_a_container_is_spread_out_too():
    figure = drawn("subgraph Peers\n a <--> b & c & d; b <--> c & d; c <--> d\n end")
    assert figure.faults == [] and {len(edge.points) for edge in figure.recognition.graph.edges} == {2}


@pytest.mark.parametrize(
    "mermaid",
    [
        "Leader --> One & Two & Three --> Leader",
        "User --- " + " & ".join(f"u{n}([Choose the sample number {n}])" for n in range(6)),
    ],
    ids=["twins", "headless"],
)
def test_a_hubs_spokes_are_straight(mermaid):
    figure = drawn(mermaid, Style(flow="TB"))
    assert figure.faults == [] and {len(edge.points) for edge in figure.recognition.graph.edges} == {2}


def test_a_flowchart_that_branches_is_turned_sooner_than_folded():
    steps = (
        f"q{n}{{Is x{n} sorted?}} -->|no| s{n}[Swap the two values] --> q{n + 1}; q{n} --> q{n + 1}"
        for n in range(4)
    )
    figure = drawn("; ".join([*steps, "q4 --> q0 & Stop"]), Style(flow="LR"))
    tops = [nodes_of(figure)[f"q{n}"].bbox[1] for n in range(5)]
    assert figure.faults == [] and all(above + 30 < below for above, below in pairwise(tops))


def test_type_that_is_a_little_too_small_grows_into_its_padding():
    figure = drawn(
        "Hub --> " + " & ".join(f"n{n}[Expert]" for n in range(13)), Style(flow="TB"), keep_flow=True
    )
    sizes = {element.size for element in figure.drawing.elements if isinstance(element, Text)}
    assert figure.faults == [] and min(sizes) > 9


def test_a_fold_cuts_where_it_parts_the_fewest_arrows():
    row = {name: (50 * place, 0, 50 * place + 30, 20) for place, name in enumerate("abcdef")}
    for skips, first_row in (([], "abc"), ([("b", "d")], "abcd"), ([("c", "e")], "ab")):
        fold = folded(row, [*pairwise(row), *skips], "LR", 190, 20, snake=True)
        assert row.keys() - fold.backwards == set(first_row) and fold.severed == 0


def test_a_style_is_measured_from_a_figure_that_has_it():
    palette = (
        Colours("#ffe9a8", "#b38600"),
        Colours("#cfe8ff", "#2266aa"),
        Colours("#203a60", "#101d30", "#ffffff"),
    )
    style = Style(
        nodes=Boxes(palette, radius=0, stroke_width=0.14, bold=True),
        containers=Boxes((Colours("#fff4f4", "#cc4444"),), radius=0.8, stroke_width=0.1, dashed=True),
        arrows=Arrows("#7a1f5c", 0.13, "open"),
        family="serif",
        flow="TB",
    )
    figure = drawn("Query --> Embed --> Model; subgraph Model\n Rank\n end; Embed --> Read --> Answer", style)
    found = style_of(*read_back(figure))
    assert (found.family, found.flow, found.nodes.radius, found.nodes.bold) == ("serif", "TB", 0, True)
    assert (found.arrows.colour, found.arrows.head) == ("#7a1f5c", "open")
    assert found.containers.dashed and found.containers.palette[0].fill == "#fff4f4"
    assert found.nodes.stroke_width == pytest.approx(0.14, abs=0.01)
    again = nodes_of(drawn("In --> Step --> Out", found))
    assert [node.fill for node in again.values()] == ["#cfe8ff", "#ffe9a8", "#203a60"]


def test_a_legends_swatch_is_no_part_of_the_palette():
    drawing, recognition, _ = drawn(
        "Query --> Rank --> Read --> Answer --> Key; style Key fill:#00ffff", keep_colours=True
    )
    elements, label = [*drawing.elements], recognition.node_elements["Key"][1]
    elements[label] = replace(elements[label], bbox=(900, 0, 920, 9))
    for own, has_swatch in ((drawing, True), (replace(drawing, elements=tuple(elements)), False)):
        assert ("#00ffff" in {c.fill for c in style_of(own, recognition).nodes.palette}) == has_swatch


def test_an_authors_colours_are_kept_or_else_say_which_nodes_are_alike():
    mermaid = "A --> B --> C --> D; classDef hot fill:#400000; class A,C hot"
    kept, restyled = drawn(mermaid, keep_colours=True), nodes_of(drawn(mermaid))
    box, text = (kept.drawing.elements[place] for place in kept.recognition.node_elements["A"])
    assert isinstance(box, Shape) and isinstance(text, Text)
    assert box.fill == "#400000" and contrast(box.fill, text.fill) > 4.5
    assert "#400000" != restyled["A"].fill == restyled["C"].fill != restyled["B"].fill


@pytest.mark.parametrize(
    ("label", "runs"),
    [
        (r"loss $\alpha_{t+1}^2$", [("loss ", 0), ("α", 0), ("t+1", -1), ("2", 1)]),
        ("$$x_i$$", [("x", 0), ("i", -1)]),
        ("$5 or $10 for x_t", [("$5 or $10 for x_t", 0)]),
        (r"$\input{x}$", [(r"$\input{x}$", 0)]),
    ],
)
def test_maths_is_set_between_dollar_signs_only(label, runs):
    [line] = label_of(label, 40, Font(9, "serif")).lines
    assert [(run.text, (run.rise > 0) - (run.rise < 0)) for run in line] == runs


@pytest.mark.parametrize(
    ("mermaid", "cause"),
    [
        ("", "no nodes"),
        (";".join(f"n{n}" for n in range(121)), "over 120 nodes"),
        (";".join(f"n{n}[{'word ' * 99}] --> n{n + 1}" for n in range(110)), "far too large"),
        (f"a[{'word ' * 200}]", "over 600 characters"),
        ("".join(f"subgraph s{n}\n" for n in range(10)) + "a\n" + "end\n" * 10, "nest over 8"),
    ],
    ids=range(5),
)
def test_a_graph_past_a_limit_is_refused(mermaid, cause):
    with pytest.raises(BadGraph, match=cause):
        drawn(mermaid)


@pytest.mark.parametrize("way", FLOWS)
def test_arrows_are_spread_round_a_crowded_circle(way):
    twins = "; ".join(f"a((u1)) --> {n}(({n})); {n} --> a" for n in ("u2", "u3", "u4"))
    figure = drawn(twins, Style(flow=way, arrows=Arrows(slanted=True)))
    edges = figure.recognition.graph.edges
    ports = [edge.points[0 if edge.source == "a" else -1] for edge in edges]
    assert all(len(edge.points) == 2 for edge in edges)
    assert min(math.dist(*pair) for pair in combinations(ports, 2)) > 4
