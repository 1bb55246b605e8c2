"""Mermaid, DOT and JSON, in Mermaid itself and in Graphviz."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pygraphviz
import pytest
from hypothesis import given, settings

from diagrambank_graphs.formats.dot import to_dot
from diagrambank_graphs.formats.json import to_json
from diagrambank_graphs.formats.mermaid import to_mermaid
from diagrambank_graphs.graph import Edge, Graph, Node
from formats.diagrams import CREDIT, HOSTILE, ONE_LINE_CREDIT, graphs, labelled, pipeline

RENDER = """async source => {
  document.body.innerHTML = (await mermaid.render('chart', source)).svg;
  const words = kind => [...document.querySelectorAll(kind)].map(label => label.textContent);
  const links = [...document.querySelectorAll('.flowchart-link')].map(
    link => [...link.dataset.id.match(/n\\d+/g), link.classList.contains('edge-pattern-dotted')]);
  return {nodes: words('g.node'), edges: words('g.edgeLabel'), clusters: words('g.cluster'), links};
}"""


@pytest.fixture(scope="module", params=[11, 13])
def mermaid(page_with, request):
    return page_with(f"mermaid-{request.param}.js")


def numbered(graph):
    ids = {node.id: f"n{place}" for place, node in enumerate(graph.nodes, 1)}
    return [(ids[edge.source], ids[edge.target], edge) for edge in graph.edges]


def unspaced(labels):
    """A client may break a long label where it likes."""
    return sorted("".join(label.split()) for label in labels)


def drawn_by_graphviz(graph, credit=None):
    svg = ElementTree.fromstring(
        pygraphviz.AGraph(string=to_dot(graph, credit)).draw(format="svg", prog="dot")
    )
    return {
        kind: [
            "\n".join(t.text for t in g.iterfind("{*}text")) for g in svg.iterfind(f".//*[@class='{kind}']")
        ]
        for kind in ("node", "edge", "cluster")
    }


def test_mermaid_shows_labels_as_they_are(mermaid):
    graph = labelled(HOSTILE).recognition.graph
    source = to_mermaid(graph, CREDIT)
    shown = mermaid.evaluate(RENDER, source)
    assert unspaced(shown["nodes"]) == unspaced(node.label for node in graph.nodes)
    assert unspaced(shown["edges"]) == unspaced(HOSTILE)
    assert mermaid.evaluate("window.ran") is None
    assert "by Zoë Öz flowchart TB" in source.splitlines()[1]


def test_mermaid_needs_no_escape_for_a_plain_colon_or_star(mermaid):
    plain = ["left: 9", "6 * 4", "a * b * c", "accTitle: x", "fa: fa-car", "http: //a", "title: a * b"]
    others = ["style a: #1 b", "classDef a:\n#1", "[a]: b", "* a", "* * *", "*a * b*", "a *b* c", "a::: b"]
    graph = labelled(plain + others).recognition.graph
    shown = mermaid.evaluate(RENDER, source := to_mermaid(graph))
    assert unspaced(shown["nodes"]) == unspaced(node.label for node in graph.nodes)
    assert unspaced(shown["edges"]) == unspaced(plain + others)
    assert all(f'"{label}"' in source for label in plain)


def test_mermaid_draws_a_container_round_its_nodes(mermaid):
    graph = pipeline().recognition.graph
    shown = mermaid.evaluate(
        RENDER, to_mermaid(replace(graph, edges=(*graph.edges, Edge("Photo", "Model", "none"))))
    )
    assert shown["clusters"] == ["Model"]
    assert sorted(shown["nodes"]) == ["Decoder", "Encoder", "Input", "Loss", "Photo"]


@settings(max_examples=25)
@given(graphs())
def test_mermaid_draws_every_graph_with_its_edges(mermaid, graph):
    links = mermaid.evaluate(RENDER, to_mermaid(graph, CREDIT))["links"]
    edges = {(a, b, edge.dashed) for a, b, edge in numbered(graph) if a != b}  # version 11 merges loops
    assert {(a, b, dashed) for a, b, dashed in links if a != b} == edges


def test_graphviz_shows_labels_as_they_are():
    graph = labelled([*HOSTILE, "two\nlines"]).recognition.graph
    shown = drawn_by_graphviz(graph, CREDIT)
    assert sorted(shown["node"]) == sorted(node.label for node in graph.nodes)
    assert sorted(shown["edge"]) == sorted(edge.label for edge in graph.edges)
    assert to_dot(graph, CREDIT).startswith(f"// {ONE_LINE_CREDIT}\n")


def test_graphviz_ends_an_edge_at_a_container():
    graph = replace(pipeline().recognition.graph, edges=(Edge("Photo", "Model", "forward"),))
    [edge] = (read := pygraphviz.AGraph(string=to_dot(graph))).edges()
    assert {node.attr["label"] for node in read.get_subgraph(edge.attr["lhead"])} == {
        "Model",
        "Encoder",
        "Decoder",
    }
    assert drawn_by_graphviz(graph)["cluster"] == ["Model"]


@settings(max_examples=60)
@given(graphs())
def test_graphviz_reads_every_graph_with_its_edges(graph):
    read = pygraphviz.AGraph(string=to_dot(graph, CREDIT))
    found = [(*edge, edge.attr["dir"] or "forward", edge.attr["style"] == "dashed") for edge in read.edges()]
    assert sorted(found) == sorted((a, b, edge.direction, edge.dashed) for a, b, edge in numbered(graph))


@given(graphs())
def test_json_holds_the_whole_graph(graph):
    read = json.loads(to_json(graph, CREDIT).encode())
    nodes = tuple(Node(**node | {"bbox": tuple(node["bbox"])}) for node in read["nodes"])
    assert Graph(nodes, tuple(Edge(**edge | {"points": ()}) for edge in read["edges"])) == graph
    assert read["credit"] == CREDIT


def test_the_layout_runs_the_way_that_the_arrows_did():
    nodes = (Node("a", "a", "text", (0, 90, 9, 99)), Node("b", "b", "text", (0, 0, 9, 9)))
    graph = Graph(nodes, (Edge("a", "b", "forward"),))
    assert to_mermaid(graph).startswith("flowchart BT\n")
    read = pygraphviz.AGraph(string=to_dot(graph))
    assert read.graph_attr["rankdir"] == "BT"
