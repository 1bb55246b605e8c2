"""Graphs read from Mermaid, DOT, JSON and draw.io."""

import base64
import random
import time
import zlib
from urllib.parse import quote

import pytest

from diagrambank_graphs.formats.dot import to_dot
from diagrambank_graphs.formats.json import to_json
from diagrambank_graphs.formats.mermaid import to_mermaid
from diagrambank_graphs.graph import Edge, Graph, Node
from diagrambank_graphs.readers import BadGraph, read_flow, read_graph
from diagrambank_graphs.readers.answers import code_and_format, code_in

WRITERS = {"mermaid": to_mermaid, "dot": to_dot, "json": to_json}
GRAPH = Graph(
    (
        Node("a", "Model", "rectangle", (0, 0, 90, 40)),
        Node("b", 'say "hi" <EOS> & #1; \\N', "rounded", (5, 5, 20, 20), "a", "#dae8fc", "#6c8ebf"),
        Node("c", "two\nlines", "ellipse", (40, 5, 60, 20), "a"),
        Node("d", "end", "diamond", (100, 5, 120, 20)),
        Node("e", "$$x_1$$", "text", (140, 5, 160, 20)),
        Node("f", None, "rectangle", (180, 5, 200, 20)),
    ),
    (
        Edge("b", "c", "forward", "a|b"),
        Edge("a", "d", "both", dashed=True),
        Edge("d", "e", "none"),
        Edge("e", "f", "forward"),
        Edge("b", "a", "forward"),
    ),
)
MODEL = """<mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/>
<mxCell id="g" value="Model" style="container=1" vertex="1" parent="1"><mxGeometry x="20" y="20"/></mxCell>
<object id="a" label="&lt;b&gt;A&lt;/b&gt;&lt;br&gt;&amp;lt;1">
<mxCell style="ellipse;html=1" vertex="1" parent="g">
<mxGeometry x="20" width="40" height="20"/></mxCell></object>
<mxCell id="b" value="B" style="rounded=1" vertex="1" parent="1"><mxGeometry x="200" y="20"/></mxCell>
<mxCell id="ornament" vertex="1" parent="1"/><mxCell id="loose" edge="1" source="a"/>
<mxCell id="e" style="dashed=1;startArrow=classic;endArrow=none" edge="1" source="b" target="a"/>
<mxCell id="l" value="yes" vertex="1" parent="e"/></root></mxGraphModel>"""


def arrows(graph):
    labels = {node.id: node.label for node in graph.nodes}
    return [(labels[e.source], labels[e.target], e.direction, e.label, e.dashed) for e in graph.edges]


def boxes(graph):
    labels = {node.id: node.label for node in graph.nodes}
    return {node.label: (node.shape, labels.get(node.parent), node.fill) for node in graph.nodes}


@pytest.mark.parametrize("format", WRITERS)
def test_what_is_written_reads_back(format):
    text = WRITERS[format](GRAPH, "Figure 1 of %% a paper")
    graph = read_graph(text, format)
    assert (boxes(graph), arrows(graph), read_flow(text, format)) == (boxes(GRAPH), arrows(GRAPH), "LR")


def test_mermaid_as_people_write_it():
    text = """---\ntitle: x\n---\n%%{init: {"theme": "dark"}}%%
    graph TD; A[Read the file] -->|ok| B(Parse):::blue & C{{Check}}
    B -- slowly --> D[(Store)] -. maybe .-> my-node %% a comment
    subgraph Back end
      direction LR
      D; E@{ shape: diam, label: "Done?" }
    end
    C==>E---A~~~D
    classDef blue fill:#00f,stroke-width:2px
    click A href "page.html"
    """
    graph = read_graph(text, "mermaid")
    assert arrows(graph) == [
        ("Read the file", "Parse", "forward", "ok", False),
        ("Read the file", "Check", "forward", "ok", False),
        ("Parse", "Store", "forward", "slowly", False),
        ("Store", "my-node", "forward", "maybe", True),
        ("Check", "Done?", "forward", None, False),
        ("Done?", "Read the file", "none", None, False),
    ]
    assert boxes(graph)["Done?"] == ("diamond", "Back end", None)
    assert boxes(graph)["Parse"] == ("rounded", None, "#0000ff")
    assert read_flow(text, "mermaid") == "TB"


def test_dot_as_people_write_it():
    text = """strict digraph G { /* a comment */ node [shape=box, style="rounded,filled", fillcolor=red]
    a:e -> {b c} -> d [label="x" + "y"]; d -> a [dir=back, style=dotted]; a -> d [style=invis]
    subgraph cluster_0 { label=<<b>Core</b>>; b [shape=circle, label="B\\lb"] } }"""
    graph = read_graph(text, "dot")
    assert [arrow[:2] for arrow in arrows(graph)] == [
        *[("a", "B\nb"), ("a", "c"), ("B\nb", "d"), ("c", "d"), ("a", "d")]
    ]
    assert boxes(graph)["B\nb"] == ("ellipse", "Core", "#ff0000")
    assert (graph.edges[0].label, graph.edges[-1].dashed, read_flow(text, "dot")) == ("xy", True, None)
    assert read_graph("graph { a -- b }", "dot").edges[0].direction == "none"


@pytest.mark.parametrize("is_packed", [False, True])
def test_drawio(is_packed):
    page = base64.b64encode(zlib.compress(quote(MODEL).encode(), wbits=-15)).decode() if is_packed else MODEL
    graph = read_graph(f"<mxfile><diagram>{page}</diagram></mxfile>", "drawio")
    assert arrows(graph) == [("A\n<1", "B", "forward", "yes", True)]
    assert [(node.shape, node.parent) for node in graph.nodes] == [
        *[("rectangle", None), ("ellipse", "g"), ("rounded", None)]
    ]
    assert graph.nodes[1].bbox == (20, 10, 40, 20)


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("mermaid", r'graph TD; A["$\nabla_\theta$\nstep"] --> B["$5\nor $6"]'),
        ("dot", r'digraph { "$\nabla_\theta$\nstep" -> "$5\nor $6" }'),
        ("dot", r'digraph { "$\\nabla_\\theta$\nstep" -> "$5\nor $6" }'),
    ],
)
def test_maths_keeps_its_backslashes(format, text):
    assert [*boxes(read_graph(text, format))] == ["$\\nabla_\\theta$\nstep", "$5\nor $6"]


def test_mermaid_tells_a_nodes_settings_from_an_edges():
    graph = read_graph('graph LR\nA e1@--> B@{ icon: "fa:user" }\ne1@{ animate: true }', "mermaid")
    assert ([*boxes(graph)], arrows(graph)) == (["A", "B"], [("A", "B", "forward", None, False)])


@pytest.mark.parametrize("format", [*WRITERS, "drawio"])
@pytest.mark.parametrize(
    "answer",
    [
        "Here is a\ngraph of it:\n\nCODE",
        "1. The code:\r\n   ``` text\r\nCODE\r\n   ```\r\nIt shows {a} -> <b>.",
        "Sure: ````x\nCODE````",
        "~~~x\nCODE\n~~~",
        "CODE\n```",
        "```\nCODE\n```<|im_end|>\n<|endoftext|>",
        "```\nCODE\n```</s>\nuser",
        "CODE<|eot_id|>",
        "```sh\nnpm install\n```\nThen:\n```\nCODE",
        '<think>\n```\ngraph TD\ndigraph {}\n{"a"\n<mxfile>\n```</think>\n```\nCODE\n```',
        'graph TD\ndigraph {}\n{"a"\n<mxfile>\n</think>\nCODE',
    ],
)
def test_code_is_found_in_a_chat_models_answer(answer, format):
    code = MODEL if format == "drawio" else WRITERS[format](GRAPH).strip()
    assert code_in(answer.replace("CODE", code), format).strip() == code


@pytest.mark.parametrize("format", [*WRITERS, "drawio"])
@pytest.mark.parametrize("answer", ["CODE", "CODE<|im_end|>", "Here:\n```\nCODE\n```\nDone."])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_format_is_told_whatever_ends_the_lines(format, answer, line_end):
    code = MODEL if format == "drawio" else WRITERS[format](GRAPH, "a credit")
    whole = read_graph(code, format)
    assert read_graph(*code_and_format(answer.replace("CODE", code).replace("\n", line_end))) == whole
    assert read_graph(code.replace("\n", line_end), format) == whole


@pytest.mark.parametrize(("directed", "direction"), [("true", "forward"), ("false", "none")])
def test_json_is_read_as_networkx_writes_it(directed, direction):
    nodes = '[{"id": 1, "name": "Enc", "shape": " Diamond "}, {"id": 2, "name": "b", "label": "Dec"}]'
    text = f'{{"directed": {directed}, "nodes": {nodes}, "links": [{{"source": 1, "target": 2}}]}}'
    graph = read_graph(text, "json")
    assert [(node.label, node.shape) for node in graph.nodes] == [("Enc", "diamond"), ("Dec", "rectangle")]
    assert graph.edges == (Edge("1", "2", direction),)


@pytest.mark.parametrize("format", WRITERS)
def test_a_diagram_about_chat_models_is_not_taken_for_an_answer(format):
    label = "<|im_end|> <think>\n</think>\n```python\ngraph TD"
    code = WRITERS[format](Graph((Node("a", label, "rectangle", (0, 0, 9, 9)),), ()))
    assert [*boxes(read_graph(code_in(code, format), format))] == [label]


MANY = " & ".join(f"n{n}" for n in range(200))
BAD = {
    "line 1: expected `flowchart`": ("mermaid", "sequenceDiagram"),
    "line 3: expected a label": ("mermaid", "graph LR\na\nb[open --> c"),
    "not closed": ("mermaid", "graph LR\nsubgraph a\nb"),
    "20,000 edges": ("mermaid", f"graph LR\n{MANY} --> {MANY}"),
    "nest over 50": ("dot", "digraph " + "{" * 5000),
    "line 2: expected a name": ("dot", "digraph {\na -> }"),
    "1,000,000 characters": ("dot", " " * 1_000_001),
    "recursion limit": ("json", '{"x":' + "[" * 5000),
    "edges.0: its end 'b'": ("json", '{"nodes": [{"id": "a"}], "edges": [{"source": "a", "target": "b"}]}'),
    "'arrows', but no `edges`": ("json", '{"nodes": [{"id": "a"}], "arrows": [["a", "a"]]}'),
    "hold themselves": ("json", '{"nodes": [{"id": "a", "parent": "a"}]}'),
    "no DOCTYPE": ("drawio", '<!DOCTYPE a [<!ENTITY b SYSTEM "secret.txt">]><a>&b;</a>'),
    "no <mxGraphModel>": ("drawio", "<svg/>"),
}


@pytest.mark.parametrize("message", BAD)
def test_a_fault_is_named(message):
    format, text = BAD[message]
    with pytest.raises(BadGraph, match=message):
        read_graph(text, format)


@pytest.mark.parametrize("format", [*WRITERS, "drawio"])
def test_damaged_text_is_read_or_refused_quickly(format):
    whole, chance = MODEL if format == "drawio" else WRITERS[format](GRAPH), random.Random(0)
    started = time.process_time()
    for turn in range(400):
        at = chance.randrange(len(whole))
        piece = whole[chance.randrange(len(whole)) :][: chance.randint(1, 4)]
        text = whole[:at] + piece * (10_000 if turn % 20 == 0 else 1) + whole[at + chance.randint(0, 9) :]
        try:
            graph = read_graph(text, format)
        except BadGraph:
            continue
        assert {end for e in graph.edges for end in (e.source, e.target)} <= {n.id for n in graph.nodes}
    assert time.process_time() - started < 5
