"""The report, and the judge."""

import json
from pathlib import Path

import pytest

import diagrambank
import fake_judges
from diagrambank_builder.cascade.judge import as_data_url
from diagrambank_common.errors import UserError
from diagrambank_common.progress import silent
from diagrambank_evaluation.review.judging import judge_of, verdicts
from diagrambank_evaluation.review.views import View
from diagrambank_evaluation.scoring.figure import FigureScores
from hub_steps import run
from made_up_rows import picture

MARKUP = "<img src=x onerror=\"document.title='ran'\">"


def test_the_report_shows_the_worst_first_and_a_judge_sees_both_orders(held_out, sample, out, browser):
    right, wrong, invalid = (row["figure_id"] for row in held_out)
    (out / f"{right}.json").write_text(json.dumps(held_out[0]["graph"]))
    (out / f"{wrong}.json").write_text(
        json.dumps({"nodes": [{"id": f"{MARKUP} {held_out[1]['figure_text']}"}]})
    )
    (out / f"{invalid}.mmd").write_text(MARKUP)
    with fake_judges.serving() as judges:
        judges.script = lambda call: "First."
        options = ("--report", "report.html", "--judge", judges.recipe(Path("judges.toml")), "--workers", 1)
        said = run("evaluate", out, "--release", sample, "--holdout", "MockML", *options).output
    assert "Judge: third; calls: 4" in said and "agreed on 0%" in said and "0.333" in said
    assert len({call.image for call in judges.calls}) == 4

    page, asked = browser.new_page(viewport={"width": 1200, "height": 3000}), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address := Path("report.html").absolute().as_uri())
    assert page.locator("h2").all_inner_texts() == [invalid, wrong, right]
    page.wait_for_function("[...document.images].filter(image => image.naturalWidth).length == 8")
    assert page.get_by_alt_text("The reference's graph").count() == 3
    assert page.title() != "ran" and "<img src=x" in page.locator("article").first.inner_text()
    assert [url for url in asked if not url.startswith("data:")] == [address]
    assert held_out[0]["title"] in page.locator("article").last.inner_text()


def test_a_report_replaces_no_other_file(sample, out):
    Path("mine.html").write_text("my own page")
    for page, fault in ("mine.html", "is no report"), (sample / "report.html", "inside the release"):
        with pytest.raises(UserError, match=fault):
            diagrambank.evaluate(out, release=sample, report=page)


def test_a_judges_answers_are_turned_round_and_paid_for_once(out):
    good, reference, bad = map(picture, ("good", "reference", "bad"))
    views = [
        View(FigureScores(name, name, {}), "A {caption}", "", reference, drawn)
        for name, drawn in {"good": good, "bad": bad, "missing": None, "also missing": None}.items()
    ]
    with fake_judges.serving() as judges:
        judge = judge_of(judges.recipe(Path("judges.toml"), retries=0))
        judges.script = lambda call: fake_judges.Reply({}, 500)
        with pytest.raises(UserError, match="HTTP 500"):
            verdicts(judge, views, Path("work"), silent)
        judges.script = lambda call: {as_data_url(good): "first", as_data_url(bad): "second"}.get(
            call.image, "tie"
        )
        first, again = (verdicts(judge, views, Path("work"), silent) for _ in range(2))
    assert (first.score, first.calls, again.score, again.calls) == (0.25, 4, 0.25, 0)
    with pytest.raises(UserError, match="names no judge"):
        judge_of("default")
