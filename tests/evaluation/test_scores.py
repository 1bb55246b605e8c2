"""`evaluate` on the sample."""

import json
import os
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from PIL import Image, ImageOps

import diagrambank
from benchmarks.quality.gaming import ANSWERS, scored
from diagrambank_common.errors import UserError
from diagrambank_evaluation.results import interval
from diagrambank_evaluation.scoring.figure import SCORES, Reference, score
from diagrambank_evaluation.scoring.predictions import predictions_in
from diagrambank_evaluation.scoring.similarity import similarity
from diagrambank_release.hub.push import push
from fake_hub import serving
from hub_steps import REPO, run, take_down
from made_up_rows import paper, release_of


def scores(result):
    return [getattr(result, name) for name in SCORES]


@pytest.mark.parametrize("answer", ["the reference as JSON", "as Mermaid", "as DOT", "as draw.io"])
def test_the_references_score_one(answer, rows, sample):
    result = scored(ANSWERS[answer], rows, sample)
    assert scores(result) == [1, 1, 1, 1, 0]
    assert (result.rows, result.missing, result.invalid, result.link_only) == (8, 0, 0, 2)
    assert 4 <= result.arrow_rows <= result.graph_rows


def test_cheats_score_low(rows, sample):
    for answer in ("arrows reversed", "a complete graph", "every arrow down the page"):
        result = scored(ANSWERS[answer], rows, sample)
        assert result.arrow_f1 < 0.3 and result.path_f1 < 0.3, answer
    assert scored(ANSWERS["two heads on every arrow"], rows, sample).path_f1 < 0.3
    assert scored(ANSWERS["its 20 commonest words"], rows, sample).arrow_f1 < 0.1
    assert max(scores(scored(ANSWERS["the words of the whole prompt"], rows, sample))) < 0.25
    empty = scored(ANSWERS["an empty file"], rows, sample)
    assert (max(scores(empty)), empty.invalid) == (0, 8)


def test_scores_fall_steadily_with_damage(rows, sample):
    steps = [scores(scored(answer, rows, sample))[:4] for name, answer in ANSWERS.items() if "%" in name]
    assert len(steps) == 5 and steps[-1] == [0, 0, 0, 0]
    assert all(
        b < a or a == b == 0 for before, after in pairwise(steps) for a, b in zip(before, after, strict=True)
    )


def test_skipping_a_row_costs_its_whole_share(held_out, sample, out):
    for row in held_out[1:]:
        (out / f"{row['figure_id']}.JSON").write_text(
            f"Here:\r\n```json\r\n{json.dumps(row['graph'])}\r\n```", "utf-16"
        )
    (out / "nobody.mmd").write_text("flowchart LR; A")
    command = ("evaluate", out, "--release", sample, "--holdout", "mockml", "--json")
    result = json.loads(printed := run(*command).output)
    assert [result[name] for name in ("rows", "missing", "invalid", "unmatched")] == [3, 1, 0, 1]
    assert result["node_f1"] == result["label_f1"] == pytest.approx(2 / 3, abs=1e-3)
    assert result["intervals"].keys() == set(SCORES) and run(*command).output == printed


def test_svgs_and_pictures_are_read_in_workers(held_out, sample, out):
    painted, drawn, broken = sorted(held_out, key=lambda row: len(row["words"]))
    (out / f"{drawn['figure_id']}.svg").write_text(f"Sure: {drawn['svg']} Done.", "utf-8")
    painted["image"].save(out / f"{painted['figure_id']}.png")
    (out / f"{broken['figure_id']}.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    result = diagrambank.evaluate(out, release=sample, holdout="MockML", workers=1)
    found = {figure.figure_id: figure.scores for figure in result.figures}
    assert set(found[drawn["figure_id"]].values()) == {1}
    assert [found[painted["figure_id"]][name] for name in ("node_f1", *SCORES[3:])] == [0, 1, 1]
    assert (result.invalid, result.pictures, set(found[broken["figure_id"]].values())) == (1, 2, {0})


SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90">{}</svg>'
ENTITY = '<!DOCTYPE x [<!ENTITY e SYSTEM "file://SECRET">]>'


@pytest.mark.parametrize(
    ("suffix", "text", "fault"),
    [
        ("json", "[" * 100_000, "recursion"),
        ("json", '{"nodes": [], "edges": [{"source": "a", "target": "b"}]}', "no node's id"),
        ("json", "\0\1\2", "not text"),
        ("mmd", "flowchart LR\n" + " --> ".join(f"n{n}" for n in range(1_001)), "over 1,000 nodes"),
        ("mmd", "flowchart LR\n" + "A" * 1_000_001, "over 1,000,000 characters"),
        ("mmd", "I cannot draw that.", "expected `flowchart`"),
        ("dot", "digraph {" + "{" * 10_000, "nest"),
        ("drawio", ENTITY + "<mxGraphModel>&e;</mxGraphModel>", "DOCTYPE"),
        ("svg", ENTITY + SVG.format("<text y='20'>&e;</text>"), "not well-formed"),
        ("svg", SVG.format('<image href="SECRET" width="9" height="9"/>'), "outside itself"),
        ("svg", SVG.format('<g id="a"><use href="#a"/></g>'), "refer to themselves"),
        ("png", "GIF89a", "not a whole PNG"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_prediction_is_invalid_and_says_why(suffix, text, fault, out):
    Path("secret.txt").write_text("password")
    (out / f"f.{suffix}").write_text(text.replace("SECRET", str(Path("secret.txt").absolute())))
    found = score((Reference("f", "p", None, ("password",), b"image", None), predictions_in(out)["f"]))
    assert fault in found.fault and not any(found.scores.values())


def test_links_pipes_and_giants_are_not_opened(out):
    Path("answer.mmd").write_text("flowchart LR; A")
    (out / "link.mmd").symlink_to(Path("answer.mmd").absolute())
    os.mkfifo(out / "pipe.json")
    with (out / "giant.dot").open("wb") as file:
        file.truncate(2**30)
    Image.new("1", (7_000, 7_000)).save(out / "wide.png")
    reference = Reference("f", "p", None, ("A",), b"image", None)
    assert {name: score((reference, found)).fault[:18] for name, found in predictions_in(out).items()} == {
        "link": "it is a link or no",
        "pipe": "it is a link or no",
        "giant": "it has over 32 MB",
        "wide": "it has over 40,000",
    }


def test_similarity_follows_the_drawing_and_not_its_frame(rows):
    one, other = (row["image"].convert("RGB") for row in (rows[0], rows[-1]))
    framed = ImageOps.expand(one.resize((2 * one.width, 2 * one.height)), 50, "white")
    (half := one.copy()).paste("white", (one.width // 4, 0, 3 * one.width // 4, one.height))
    found = [
        similarity(image, one) for image in (one, framed, half, other, Image.new("RGB", (9, 9), "white"))
    ]
    assert found == sorted(found, reverse=True) and found[1] > 0.95 and found[3] < 0.25 and found[4] == 0


def test_an_interval_is_as_wide_as_the_papers_make_it():
    by_figure = interval([(f"paper {n}", n % 2) for n in range(200)])
    by_paper = interval([(f"paper {n % 4}", n % 2) for n in range(200)])
    assert by_figure == pytest.approx((0.43, 0.57), abs=0.015) and by_paper == (0, 1)


def test_a_figure_that_was_taken_down_is_not_scored(held_out, sample, out):
    take_down(shutil.copytree(sample, Path("diagrambank")), held_out[0]["figure_id"])
    result = diagrambank.evaluate(out, holdout="MockML")
    assert (result.rows, result.link_only, result.withheld) == (2, 0, 1)
    assert "hydrate" not in "".join(result.lines())


@pytest.mark.parametrize(("removes", "require_image"), [("images", False), ("images", True), ("rows", False)])
def test_rows_withheld_since_a_revision_are_counted(removes, require_image, out, tmp_path):
    (out / "a_fig1.mmd").write_text("flowchart LR; A")
    folder = release_of(tmp_path / "ours" / "bank", [paper(name) for name in "abc"]).folder
    choice = {"release": f"{REPO}@v1", "require_image": require_image}
    with serving(tmp_path):
        push(folder, REPO)
        before = diagrambank.evaluate(out, **choice)
        take_down(folder, "a", removes)
        push(folder, REPO)
        after = diagrambank.evaluate(out, **choice)
    assert (before.release, before.rows, before.withheld) == (after.release, 3, 0)
    assert (after.rows, after.withheld, after.link_only, after.unmatched) == (2, 1, 0, 0)
    assert "are not scored: 1." in (said := "".join(after.lines())) and "hydrate" not in said


def test_a_file_of_another_extension_is_read_by_its_content_or_named(held_out, sample, out):
    chat, bare, other = held_out
    (out / f"{chat['figure_id']}.md").write_text(f"So:\r```\r{json.dumps(chat['graph'])}\r```<|im_end|>")
    (out / f"{bare['figure_id']}.xml").write_bytes(diagrambank.convert(bare, "drawio", release=sample).data)
    (out / f"{other['figure_id']}.txt").write_text(other["svg"], "utf-8")
    (out / "nobody.txt").write_text("flowchart LR; A")
    result = diagrambank.evaluate(out, release=sample, holdout="MockML")
    found, said = {figure.figure_id: figure.scores for figure in result.figures}, "\n".join(result.lines())
    assert found[chat["figure_id"]]["node_f1"] == 1 and found[bare["figure_id"]]["node_f1"] > 0.8
    assert (result.missing, result.invalid) == (0, 1) and ".txt: it is not named .svg" in said
    assert "such as nobody.txt" in said


def test_the_summary_states_the_selection(sample, out):
    test, whole = (
        "\n".join(diagrambank.evaluate(out, release=sample, holdout=h).lines()) for h in ("MockML", None)
    )
    assert "Selection: config cascade_release; holdout mockml; splits test." in test
    assert "Training rows" in whole and "Training rows" not in test


def test_a_release_of_format_1_scores_what_it_can(out):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored/format-1.zip")
    for row in diagrambank.load(split="train", require_image=True):
        (out / f"{row['figure_id']}.json").write_text(json.dumps({"nodes": [{"id": row["figure_text"]}]}))
    assert scores(diagrambank.evaluate(out)) == [None, None, None, 1, 0]


def test_mistakes_name_their_mend(sample, out):
    with pytest.raises(UserError, match="is not a folder"):
        diagrambank.evaluate("nowhere", release=sample)
    with pytest.raises(UserError, match="no venue 'icml'"):
        diagrambank.evaluate(out, release=sample, holdout="ICML")
    with pytest.raises(UserError, match="from 0 to 1"):
        diagrambank.evaluate(out, release=sample, graph_coverage=80)
    with pytest.raises(UserError, match="no row passes"):
        diagrambank.evaluate(out, release=sample, form="raster")


def test_what_load_takes_serves_evaluate_and_equal_choices_read_the_same(sample, out):
    loading = {"source": sample, "holdout": "MockML", "form": "vector", "dpi": 300, "vector": True}
    result = diagrambank.evaluate(out, **loading)
    command = ("evaluate", out, "--release", sample, "--holdout", "mockml", "--form", "vector", "--json")
    assert json.loads(run(*command).output)["selection"] == result.selection
    assert f"Name files like {result.figures[0].figure_id}.mmd" in "".join(result.lines())


def test_the_baselines(rows, held_out, sample, out):
    choice = ("--release", sample, "--holdout", "MockML")
    for name in ("chain", "nearest"):
        assert "predictions 3" in run("baseline", name, "--out", name, *choice).output
    chain = diagrambank.evaluate("chain", release=sample, holdout="MockML")
    assert (chain.missing, chain.invalid) == (0, 0) and 0 < chain.label_f1 < 0.6
    for row in held_out:
        credit = json.loads(Path(f"nearest/{row['figure_id']}.json").read_text())["credit"]
        assert any(other["title"] in credit for other in rows if other["venue"] != "MockML")
        assert Image.open(f"nearest/{row['figure_id']}.png").info["Copyright"] == credit
    assert "add --holdout" in run("baseline", "nearest", "--out", "all", "--release", sample).output
