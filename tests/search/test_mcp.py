import asyncio
import base64
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_search.mcp.server import server
from diagrambank_search.pictures import open_picture
from drawable_bank import drawable as drawable
from drawable_bank import drawable_folder as drawable_folder
from made_up_rows import picture

TOOLS = {"search", "fetch", "graph", "convert", "draw"}


def call(target, *calls):
    async def session():
        async with Client(target) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == TOOLS
            return [await client.call_tool(name, arguments) for name, arguments in calls]

    return asyncio.run(session())


def test_the_command_serves_images_and_credit_to_the_official_client(bank, animals):
    bank(*animals)
    command = ["-c", "from diagrambank_cli.main import main; main()", "mcp"]
    found, fetched, link_only, unknown, empty, nothing = call(
        StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ)),
        ("search", {"query": "the otter", "k": 1}),
        ("fetch", {"figure_id": "otter_fig1"}),
        ("fetch", {"figure_id": "lynx_fig1"}),
        ("fetch", {"figure_id": "none"}),
        ("search", {}),
        ("search", {"query": "x", "year": 2022, "venue": "Demo Vision", "license": ["CC0-1.0"]}),
    )
    assert "Author otter" in json.loads(found.content[0].text)["credit"]
    assert found.content[1].mime_type == "image/webp"
    assert json.loads(fetched.content[0].text)["figure_context"] == ["As the figure shows."]
    sent = open_picture(base64.b64decode(fetched.content[1].data))
    assert sent.tobytes() == open_picture(picture("otter/1")).tobytes()
    assert len(link_only.content) == 1 and "does not hold the image" in link_only.content[0].text
    assert unknown.is_error and "no diagram 'none'" in unknown.content[0].text
    assert empty.is_error and "request is empty" in empty.content[0].text
    assert "no diagram passes" in nothing.content[0].text


@pytest.mark.parametrize("send_private", [False, True])
def test_a_private_image_is_sent_only_if_the_user_said_so(bank, animals, send_private):
    target = server(bank(*animals, kind="private").folder, send_private)
    for result in call(target, ("search", {"query": "lynx", "k": 1}), ("fetch", {"figure_id": "lynx_fig1"})):
        assert [part.type for part in result.content] == ["text", "image"][: 1 + send_private]
        assert "may not be redistributed" in result.content[0].text


def test_a_private_caption_is_not_sent_where_quotations_are_withheld(bank, animals):
    target = server(bank(*animals, kind="private", licenses=LicensePolicy(quotations=False)).folder)
    for result in call(target, ("search", {"query": "lynx", "k": 1}), ("fetch", {"figure_id": "lynx_fig1"})):
        assert "lynx_fig1" in result.content[0].text and "lynx moves" not in result.content[0].text


def test_an_agent_reads_converts_and_draws(drawable, tmp_path):
    (tmp_path / "secret.mmd").write_text("flowchart LR; Secret --> B")
    (tmp_path / "secret.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"/>')
    graph, slide, drawn, plain, *refused = call(
        server(drawable.folder),
        ("graph", {"figure_id": drawable.open}),
        ("convert", {"figure_id": drawable.open, "to": "pptx"}),
        ("draw", {"graph": "flowchart LR; Mine --> B", "request": drawable.label(drawable.private)}),
        ("draw", {"graph": "digraph { Mine -> B }", "to": "drawio"}),
        ("draw", {"graph": "secret.mmd"}),
        ("draw", {"graph": "flowchart LR; A --> B", "like_figure": "secret.svg"}),
        ("convert", {"figure_id": "secret.svg", "to": "svg"}),
    )
    assert (
        json.loads(graph.content[0].text)["credit"] and drawable.label(drawable.open) in graph.content[1].text
    )
    assert base64.b64decode(slide.content[1].resource.blob).startswith(b"PK")
    about, svg, preview = drawn.content
    assert json.loads(about.text)["exemplar"].split("_fig")[0] == drawable.open.split("_fig")[0]
    assert ">Mine<" in svg.text and preview.mime_type == "image/png" and "<mxfile" in plain.content[1].text
    assert [result.is_error for result in refused] == [True] * 3
    assert "line 1" in refused[0].content[0].text


@pytest.mark.parametrize("send_private", [False, True])
def test_nothing_of_a_private_figure_is_sent_unless_the_user_said_so(drawable, send_private):
    for result in call(
        server(drawable.folder, send_private),
        ("graph", {"figure_id": drawable.private}),
        ("convert", {"figure_id": drawable.private, "to": "svg"}),
        ("draw", {"graph": "flowchart LR; A --> B", "like_figure": drawable.private}),
    ):
        assert result.is_error != send_private
        assert ("--send-private" in result.content[0].text) != send_private
