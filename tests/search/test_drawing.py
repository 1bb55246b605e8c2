import io
import json
from pathlib import Path

import pptx
import pymupdf
import pytest
from click.testing import CliRunner
from lxml import etree

import diagrambank
from diagrambank_cli.main import main
from diagrambank_common.errors import UserError
from diagrambank_graphs.formats.structure import flow
from diagrambank_graphs.readers import read_graph
from diagrambank_search.searcher import Searcher
from drawable_bank import drawable as drawable
from drawable_bank import drawable_folder as drawable_folder

MERMAID = "flowchart LR\n  Heron --> Égret --> Ibis\n"
BIRDS = {"Heron", "Égret", "Ibis"}
ARROWS = {("Heron", "Égret"), ("Égret", "Ibis")}


def arrows_of(graph):
    labels = {node.id: node.label for node in graph.nodes}
    return {(labels[edge.source], labels[edge.target]) for edge in graph.edges}


def words_of(svg):
    return {"".join(text.itertext()) for text in etree.fromstring(svg).iter("{*}text")}


def test_it_takes_the_exemplars_style_and_none_of_its_content(drawable):
    hit = Searcher(drawable.folder).hit(drawable.open)
    drawn = diagrambank.draw(MERMAID, like=hit)
    assert drawn.faults == [] and words_of(drawn.data) == BIRDS and "<image" not in drawn.text
    assert {n.fill for n in drawn.figure.recognition.graph.nodes} <= {n["fill"] for n in hit.graph["nodes"]}
    assert drawn.exemplar == hit.figure_id and hit.title in drawn.credit
    assert drawn.data == diagrambank.draw(MERMAID, like=hit.figure_id).data and "<img" in drawn._repr_html_()

    named = f"In the style of {hit.figure_id}"
    pdf, slides = (
        pymupdf.open("pdf", drawn.to("pdf").data),
        pptx.Presentation(io.BytesIO(drawn.to("pptx").data)),
    )
    assert set(pdf[0].get_text().split()) == BIRDS and named in pdf.metadata["subject"]
    for format in ("drawio", "mermaid", "dot", "json"):
        assert arrows_of(read_graph(text := drawn.to(format).text, format)) == ARROWS and named in text
    slide = slides.slides[0]
    boxes = {str(shape.shape_id): shape.text_frame.text for shape in slide.shapes if shape.has_text_frame}
    ends = ([boxes[at] for at in slide.element.xpath(f".//a:{end}Cxn/@id")] for end in ("st", "end"))
    assert set(zip(*ends, strict=True)) == ARROWS


def test_a_hits_own_graph_can_be_drawn(drawable):
    graph = Searcher(drawable.folder).hit(drawable.open).graph
    drawn = diagrambank.draw(graph).figure.recognition.graph
    assert arrows_of(drawn) == arrows_of(read_graph(json.dumps(graph), "json")) != set()


def test_a_request_that_nothing_fits_is_said_to_be_so(drawable, run):
    result = run("draw", MERMAID, "--request", "recipe for chocolate cake", "--json")
    assert "Nothing in this release fits" in result.stderr and json.loads(result.stdout)["fits"] is False


def test_a_request_finds_the_exemplar_and_a_takedown_withdraws_it(drawable, run):
    found = json.loads(run("draw", MERMAID, "--request", drawable.label(drawable.open), "--json").stdout)
    assert found["exemplar"] in found["credit"] and words_of(Path(found["written"]).read_bytes()) == BIRDS
    assert found["fits"]
    assert run("takedown", found["exemplar"], "--reason", "asked").exit_code == 0
    refused = run("draw", MERMAID, "--like", found["exemplar"])
    assert refused.exit_code == 1 and "taken down" in refused.stderr


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("my method.mmd", MERMAID.replace("\n", "\r\n").encode("utf-8-sig")),
        ("wide.MMD", MERMAID.encode("utf-16")),
        ("answer.md", f"Here it is:\n```mermaid\n{MERMAID}```\nSave it.".encode()),
        ("thoughts.txt", f"<think>\ngraph TD\n</think>\n```sh\nls\n```\n~~~\n{MERMAID}~~~\n".encode()),
        ("chat.txt", 'Sure:\ndigraph { Heron -> "Égret" -> Ibis }\nAnything else?'.encode()),
        ("themed.md", f'```\n%%{{init: {{"theme": "base"}}}}%%\n{MERMAID}```'.encode()),
        ("graph.gv", '// mine\ndigraph { Heron -> "Égret" -> Ibis }'.encode()),
        (
            "graph.json",
            json.dumps(
                {
                    "nodes": [{"id": b} for b in BIRDS],
                    "edges": [{"source": a, "target": b} for a, b in ARROWS],
                }
            ).encode(),
        ),
        ("no-extension", MERMAID.encode()),
    ],
    ids=range(9),
)
def test_files_are_read_as_people_save_them(run, name, data):
    Path(name).write_bytes(data)
    assert run("draw", name, "--to", "JSON", "--out", "out").exit_code == 0
    graph = read_graph(Path("out", f"{Path(name).stem}.json").read_text("utf-8"), "json")
    assert arrows_of(graph) == ARROWS and {node.shape for node in graph.nodes} == {"rounded"}


def test_an_earlier_drawing_is_replaced_only_on_request(run):
    assert CliRunner().invoke(main, ["draw", "-"], input=MERMAID).stdout == "Wrote diagram.svg\n"
    Path("diagram.svg").write_text("edited")
    assert "diagram-2.svg" in run("draw", MERMAID).stdout and Path("diagram.svg").read_text() == "edited"
    assert "diagram.svg" in run("draw", MERMAID, "--force").stdout
    assert words_of(Path("diagram.svg").read_bytes()) == BIRDS


def test_the_flow_is_the_texts_own_unless_one_is_given():
    text = "flowchart BT; A --> B --> C"
    drawings = diagrambank.draw(text), diagrambank.draw(text, flow="rl")
    assert [flow(drawn.figure.recognition.graph) for drawn in drawings] == ["BT", "RL"]


def test_a_label_stays_text():
    label = '</text><script>alert("&")</script>'
    drawn = diagrambank.draw(json.dumps({"nodes": [{"id": '" onload="', "label": label}]}))
    assert words_of(drawn.data) == {label} and "onload" not in drawn.text
    assert [node.label for node in read_graph(drawn.to("drawio").text, "drawio").nodes] == [label]


def test_what_cannot_be_made_fit_is_written_and_said(run):
    result = run("draw", "flowchart LR; " + ";".join(f"n{n}[{'long words ' * 50}]" for n in range(24)))
    assert result.exit_code == 0 and "pt in a 5.5 inch column" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.mmd"], "missing.mmd"),
        ([" "], "it is empty"),
        (["flowchart LR\n a[Open --> b"], "line 2"),
        (["sequenceDiagram\n a->>b: hi"], "expected `flowchart`"),
        (['{"nodes": 3}'], "nodes"),
        ([MERMAID, "--out", "mine.svg"], "give the folder"),
        ([MERMAID, "--out", "mine.svg", "--force"], "give the folder"),
        ([MERMAID, "--flow", "up"], "not a direction"),
        ([MERMAID, "--like", "x", "--request", "y"], "not both"),
        ([MERMAID, "--like", "x_fig1"], "diagrambank"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, cause):
    result = run("draw", *arguments)
    assert result.exit_code == 1 and cause in result.stderr and result.stderr.count("\n") == 1
    assert not [*Path().glob("*.svg")]


def test_python_gets_the_same_errors():
    for graph, to in ((3, "svg"), (MERMAID, "gif"), ("methd.mmd", "svg"), ({"boxes": []}, "svg")):
        with pytest.raises(UserError):
            diagrambank.draw(graph, to=to)
