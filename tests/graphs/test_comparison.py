"""Scores of one graph against another."""

import random
from dataclasses import astuple, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diagrambank_graphs.comparison.labels import Names, words_of
from diagrambank_graphs.comparison.structure import compare
from diagrambank_graphs.comparison.trust import is_directed, is_trusted
from diagrambank_graphs.formats.drawio.plain import to_plain_drawio
from diagrambank_graphs.graph import Edge, Graph, Node
from diagrambank_graphs.readers import read_graph


def chart(text):
    return read_graph(f"flowchart LR; {text}", "mermaid")


@pytest.mark.parametrize(
    ("predicted", "reference", "scores"),
    [
        ("C --> B --> A", "A --> B --> C", (1, 0, 0)),
        ("C --> B --> A --> C", "A --> B --> C --> A", (1, 0, 0)),  # in a loop, all reach all either way
        ("A <--> B <--> C <--> A", "A --> B --> C", (1, 0.5, 0)),
        ("A --- B --- C", "A --> B --> C", (1, 0, 0)),
        ("A --> B --> C; A --> C", "A --> B --> C", (1, 0.8, 5 / 6)),  # a shortcut is not free
        ("A --> C", "A --> B --> C", (0.8, 0, 0.25)),
        ("A --> B; A --> B; B --> C", "A --> B --> C", (1, 1, 1)),
        ("A --> B --> C", 'A --> plus(("+")) --> B --> C', (1, 2 / 3, 1)),
        ("A --> B; a2[A] --> b2[B]", "A --> B", (2 / 3, 2 / 3, 2 / 3)),
        ("A; B", "A --> B", (1, 0, 0)),
        ("", "A --> B", (0, 0, 0)),
    ],
)
def test_scores_worked_by_the_definitions(predicted, reference, scores):
    assert astuple(compare(chart(predicted), chart(reference))) == pytest.approx(scores)


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("TEXT-\nencoders", "textencoder"),
        ("Frozen text encoder", "textencoder"),
        ("Text decoder", "textdecoder"),
        ("Layer 2", "layer2"),
        ("Query planner", "queryplannersplitthetaskintostep"),
        ("the text encoder and layer 1 and all else that the prompt says", None),
    ],
)
def test_a_label_stands_for_the_name_that_it_means(label, name):
    known = ["Text encoder", "Layer 1", "Query planner: splits the task into steps"]
    assert Names(known).nearest(label) == (name or Names([]).nearest(label))


@st.composite
def graphs(draw):
    labels = ["a", "b", *draw(st.lists(st.sampled_from(["a", "b", "c d", "<&>", None]), max_size=6))]
    nodes = [Node(str(at), label, "rectangle", (at, 0, at + 1, 1)) for at, label in enumerate(labels)]
    ends = st.sampled_from([node.id for node in nodes])
    edges = draw(
        st.lists(st.builds(Edge, ends, ends, st.sampled_from(["forward", "both", "none"])), max_size=9)
    )
    return Graph(tuple(nodes), (Edge("0", "1", "forward"), *edges))


@settings(max_examples=40)
@given(graphs(), graphs())
def test_neither_order_nor_ids_nor_format_change_a_score(graph, other):
    nodes, edges = (tuple(random.Random(0).sample(part, len(part))) for part in (graph.nodes, graph.edges))
    copy = read_graph(to_plain_drawio(Graph(nodes, edges)), "drawio")
    assert astuple(compare(copy, graph)) == (1, 1, 1)
    assert astuple(compare(copy, other)) == pytest.approx(astuple(compare(graph, other)))
    assert all(0 <= score <= 1 for score in astuple(compare(graph, other)))


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (r"$\nabla_\theta \mathcal{L}_{ce}$", "∇θ Lce"),
        (r"Policy $$\pi_{\varphi}(a \mid s)$$", "Policy πϕ(a|s)"),
        (r"$\log p\times\hat{y}_t$", "log p × yt"),
    ],
)
def test_maths_has_the_words_that_it_prints(written, printed):
    assert words_of(written) == words_of(printed)


def test_which_graphs_are_trusted():
    row, graph = {"form": "vector", "graph_coverage": 0.8}, chart("A --> B --> C")
    assert is_trusted(graph, row) and is_directed(graph) and not is_directed(chart("A --> B --- C"))
    assert not is_trusted(graph, row | {"form": "raster"})
    assert not is_trusted(graph, row | {"graph_coverage": 0.7})
    assert not is_trusted(replace(graph, edges=graph.edges[:1]), row)
    assert not is_trusted(chart('A --> B --> C --> x[" "] --> y[" "] --> z[" "]'), row)


def test_text_inside_a_blank_drawio_box_names_it():
    cells = """<mxCell id="a" vertex="1"/><mxCell id="t" value="Encoder" style="text;" vertex="1" parent="a"/>
    <mxCell id="b" value="Loss" vertex="1"/><mxCell id="e" edge="1" source="a" target="b"/>"""
    graph = read_graph(f"<mxGraphModel><root>{cells}</root></mxGraphModel>", "drawio")
    assert [node.label for node in graph.nodes] == ["Encoder", "Loss"]
