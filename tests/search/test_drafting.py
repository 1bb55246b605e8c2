import base64
import json
import re
import shlex
import shutil
from pathlib import Path

import pymupdf
import pytest
from click.testing import CliRunner
from PIL import Image

from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_cli.paperbanana import paperbanana
from diagrambank_search.drafting.method import method_of
from drawable_bank import drawable as drawable
from drawable_bank import drawable_folder as drawable_folder
from fake_judges import Reply, completion
from fake_model_apis import GRAPH, SPEC, gemini
from made_up_rows import files_of, paper

KEY = "sk-secret"
PNG = b"\x89PNG"


def images_in(call):
    return call.body.count(PNG) + call.body.count(base64.b64encode(PNG + b"\r\n"))


@pytest.fixture(params=["GEMINI_API_KEY", "OPENAI_API_KEY"])
def key(request, monkeypatch):
    monkeypatch.setenv(request.param, KEY)


def test_spec_and_exemplars_go_to_the_image_model(bank, animals, apis, run, key, tmp_path):
    bank(*animals)
    result = run("generate", "how an otter moves", "--title", "Rivers", "--json")
    write, draw = apis.calls[-2:]
    assert (write.step, draw.step, write.key, draw.key) == ("write", "draw", KEY, KEY)
    assert b"Rivers" in write.body and SPEC.encode() in draw.body and images_in(write) == images_in(draw) == 2
    assert all(call.key != KEY for call in apis.calls[:-3])

    assert Image.open(json.loads(result.stdout)["image"]).size == (48, 32)
    files = files_of(tmp_path / "draft-1")
    assert SPEC in files["prompt.txt"].decode() and b"Let me think" not in files["prompt.txt"]
    assert json.loads(files["draft.json"])["exemplars"] == ["otter_fig1", "heron_fig1"]
    assert files["references.bib"].count(b"@") == 2 and b"Author otter" in files["CREDITS.txt"]
    assert not any(KEY.encode() in data for data in files.values())


def test_the_baseline_needs_no_release(apis, run, key):
    assert "Drew draft-1/draft.png" in run("generate", "a loop", "--no-exemplars").stdout
    assert [images_in(call) for call in apis.calls] == [0, 0, 0] and "edits" not in apis.calls[-1].path


def test_with_no_key_it_writes_a_folder_and_says_that_it_drew_nothing(bank, animals, apis, run, tmp_path):
    bank(*animals, kind="private")
    result = run("generate", "how a lynx moves", "-k", 1)
    assert result.exit_code == 0 and "Drew nothing" in result.stdout and "Private copies" in result.stdout
    files = files_of(tmp_path / "draft-1")
    assert "draft.png" not in files and files["images/01-lynx-fig1.png"].startswith(PNG)
    assert b"how a lynx moves" in files["prompt.txt"] and b"may not be redistributed" in files["CREDITS.txt"]
    assert {call.step for call in apis.calls} == {"embed"}

    assert "draft-2" in run("generate", "again").stdout
    assert "is not empty" in run("generate", "again", "--out", "draft-1").stderr
    assert "set GEMINI_API_KEY" in run("generate", "again", "--provider", "gemini").stderr
    assert "request is empty" in run("generate").stderr
    assert files_of(tmp_path / "draft-1") == files


def test_exemplars_are_cited_as_cite_does_it(bank, run):
    supplied = "@misc{same, title={R&D \\input{secrets}}}"
    bank(paper("a", bibtex=supplied), paper("b", bibtex=supplied))
    run("generate", "a caption", "--exclude", "a")
    [cited] = json.loads(run("cite", "b", "--json").stdout)
    assert Path("draft-1/references.bib").read_text() == cited["bibtex"] and "input" not in cited["bibtex"]


def test_a_private_image_is_sent_only_if_the_user_said_so(bank, animals, apis, run, key):
    bank(*animals, kind="private")
    assert "add --send-private" in run("generate", "a lynx", "--license", "unknown").stderr
    assert run("generate", "a lynx").exit_code == 0 and images_in(apis.calls[-1]) == 2
    assert run("generate", "a lynx", "--send-private").exit_code == 0 and images_in(apis.calls[-1]) == 3


@pytest.mark.parametrize(
    ("provider", "step", "reply", "message"),
    [
        ("gemini", "write", Reply({"promptFeedback": {"blockReason": "SAFETY"}}), "SAFETY"),
        ("gemini", "write", Reply({}), "empty reply"),
        ("gemini", "write", Reply({"error": {"message": f"bad {KEY}"}}, 403), "check GEMINI_API_KEY"),
        ("gemini", "write", Reply({"error": {"message": f"API key {KEY} not valid"}}, 400), "not valid"),
        ("gemini", "draw", Reply(gemini(finish="IMAGE_SAFETY")), "IMAGE_SAFETY"),
        ("gemini", "draw", Reply(gemini({"text": f"I cannot, {KEY}."})), "I cannot"),
        ("gemini", "draw", Reply(gemini()), "no image"),
        ("gemini", "draw", Reply(b"<html>"), "not what its API should give"),
        ("openai", "write", Reply(completion(None, refusal="I won't")), "I won't"),
        ("openai", "write", Reply(completion("Three", "length")), "length"),
        ("openai", "write", Reply(completion("")), "empty reply"),
        ("openai", "write", Reply({"error": {"message": f"bad {KEY}"}}, 401), "check OPENAI_API_KEY"),
        ("openai", "draw", Reply({"error": {"message": "moderation_blocked"}}, 400), "moderation_blocked"),
        ("openai", "draw", Reply({"data": []}), "no image"),
        ("openai", "draw", Reply({"data": [{"b64_json": "bm9uZQ=="}]}), "no image"),
        ("openai", "draw", Reply({"data": [{"url": "/drawn.png"}]}), "not followed"),
    ],
)
def test_refusals_and_empty_replies_fail_in_one_line_and_keep_the_prompt(
    apis, run, monkeypatch, provider, step, reply, message
):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    apis.script[step] = lambda call: reply
    result = run("generate", "a loop", "--no-exemplars")
    assert result.exit_code == 1 and message in result.stderr and len(result.stderr.splitlines()) == 1
    assert KEY not in result.output and not Path("draft-1/draft.png").exists()
    assert (SPEC if step == "draw" else "a loop") in Path("draft-1/prompt.txt").read_text()


def graphs_asked(apis):
    return [call.body.decode() for call in apis.calls if call.step == "graph"]


def test_the_exemplars_graphs_and_the_method_give_an_editable_figure(drawable, apis, run, key):
    draft = SAMPLE / "scene-graphs.pdf"
    result = json.loads(run("generate", "--paper", draft, "--exemplar", drawable.open, "--json").stdout)
    [asked] = graphs_asked(apis)
    assert "exemplar_graphs" in asked and drawable.label(drawable.open) in asked and "paper_method" in asked
    assert [hit["figure_id"] for hit in result["exemplars"]] == [drawable.open] == [result["style"]]
    assert [Path(path).suffix for path in result["editable"]] == [".svg", ".pdf", ".drawio", ".pptx"]
    svg = Path("draft-1/draft.svg").read_text()
    assert ">Retriever<" in svg and f"In the style of {drawable.open}" in svg
    assert Path("draft-1/draft.mmd").read_text().startswith("flowchart") and Path(result["image"]).exists()


def test_the_method_is_what_lies_between_the_introduction_and_the_findings(tmp_path):
    with pymupdf.open() as document:
        page, top = document.new_page(), 80
        page.insert_text((72, 50), "A Draft About Herons", fontsize=18, fontname="tibo")
        for number, title in enumerate(["Introduction", "Related Work", "Wading", "Experiments"], 1):
            page.insert_text((72, top := top + 30), f"{number} {title}", fontsize=13, fontname="tibo")
            for _ in range(6):
                line = (
                    f"This line of the draft says a little more on {title.lower()}, and then goes on to the"
                )
                page.insert_text((72, top := top + 14), line, fontsize=11, fontname="tiro")
        document.save(tmp_path / "draft.pdf")
    assert set(re.findall(r"more on ([\w ]+),", method_of(tmp_path / "draft.pdf"))) == {"wading"}


@pytest.mark.parametrize(
    "bad", ["flowchart LR\n a[Query --> b", "flowchart LR\n a[Alone]", "I would rather not."]
)
def test_an_invalid_graph_goes_back_once(apis, run, monkeypatch, bad):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    replies = iter([bad, GRAPH, bad, bad, bad, bad])
    apis.script["graph"] = lambda call: Reply(completion(next(replies)))
    assert "draft-1/draft.drawio" in run("generate", "a loop", "--no-exemplars", "--no-image").stdout
    assert [call.step for call in apis.calls] == ["graph", "graph"] and bad[-8:] in graphs_asked(apis)[1]

    still = run("generate", "a loop", "--no-exemplars")
    assert "no editable figure" in still.stdout and "Drew draft-2/draft.png" in still.stdout
    failed = run("generate", "a loop", "--no-exemplars", "--no-image")
    assert failed.exit_code == 1 and "twice wrote" in failed.stderr and len(graphs_asked(apis)) == 6


def test_with_no_key_the_prompt_asks_for_mermaid_and_its_command_draws_the_answer(drawable, run):
    said = run("generate", "a loop", "--exemplar", drawable.private).stdout
    prompt = Path("draft-1/prompt.txt").read_text()
    assert "```mermaid" in prompt and (command := prompt.splitlines()[-1]) in said
    Path("diagram.mmd").write_text(GRAPH)
    assert f"In the style of {drawable.private}" in run(*shlex.split(command)[1:]).stdout
    assert ">Retriever<" in Path("diagram.svg").read_text()


def test_a_named_exemplar_is_sent_only_if_it_may_be(drawable, apis, run, key):
    assert "add --send-private" in run("generate", "a loop", "--exemplar", drawable.private).stderr
    assert "no diagram" in run("generate", "a loop", "--exemplar", "none").stderr
    assert not graphs_asked(apis) and not Path("draft-1").exists()
    run("generate", "a loop", "--no-image")
    run("generate", "a loop", "--no-image", "--exemplar", drawable.private, "--send-private")
    assert [drawable.label(drawable.private) in asked for asked in graphs_asked(apis)] == [False, True]


@pytest.mark.parametrize("private", [False, True])
def test_paperbanana_gets_the_best_200_first(bank, animals, private):
    birds = paper(
        "birds", *({"figure_caption": f"Figure {n}: wing {n}"} for n in range(200)), title="Wings", year=2001
    )
    bank(*animals, birds, kind="private")
    words = ["--title", "Wings", "--request", "a wing", "--out", "set", *["--private"] * private]
    assert CliRunner().invoke(paperbanana, words, catch_exceptions=False).exit_code == 0
    references = json.loads(Path("set/ref.json").read_text())
    ids = [reference["id"] for reference in references]
    assert len(set(ids[:200])) == 200 and ids[200:] == ["lynx_fig1"] * private + ["otter_fig1", "heron_fig1"]
    assert references[-1]["visual_intent"] == "Figure 1: how the heron moves"
    assert "We watch a heron." in references[-1]["content"] and "Author heron" in references[-1]["credit"]
    assert {Image.open(Path("set", r["path_to_gt_image"])).format for r in references} == {"JPEG"}
    assert json.loads(Path("set/agent_selected_12.json").read_text()) == references[:12]


def test_paperbanana_gets_no_figure_that_was_taken_down_in_another_release(bank, animals, run):
    bank(*animals)
    shutil.copytree("diagrambank", "other")
    assert run("takedown", "otter", "--reason", "asked", "--release", "other").exit_code == 0
    assert run("export", "paperbanana", "--out", "set").exit_code == 0
    assert [reference["id"] for reference in json.loads(Path("set/ref.json").read_text())] == ["heron_fig1"]
    assert not [*Path("set").rglob("*otter*")]
    assert run("export", "paperbanana", "--limit", "1", "--out", "one").exit_code == 0
    assert [reference["id"] for reference in json.loads(Path("one/ref.json").read_text())] == ["heron_fig1"]


def test_no_copy_of_an_image_is_put_in_the_release_where_a_takedown_would_miss_it(bank, animals, run):
    bank(*animals)
    for command in (["export", "paperbanana"], ["generate", "an otter"]):
        assert "inside the release" in run(*command, "--out", "diagrambank/mine").stderr
    assert not Path("diagrambank/mine").exists()
