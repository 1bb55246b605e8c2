"""Whole builds, with the real API client against a loopback server."""

import base64
import io
import shutil
import threading
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from diagrambank_builder.build import Options, build
from diagrambank_common.errors import UserError
from diagrambank_release.maintain.removal import take_down
from fake_judges import Reply, completion
from made_up_rows import files_of, rows_of

PAPER = "pdfs/gated-memory.pdf"  # three figures
KEY = "sk-made-up-secret"


def judged(judges, sources=(PAPER,), endpoint={}, **options):  # noqa: B006
    """Build with every figure in doubt."""
    recipe = judges.recipe(Path("judges.toml"), doubt=(0, 1), **{"retries": 0, **endpoint})
    return build(Options(sources, recipe=recipe, **options))


def fates(summary):
    return summary.release.manifest.counts.fates


def test_no_judge_is_asked_unless_a_recipe_names_one(desk, judges, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", judges.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    build(Options([PAPER]))
    assert judges.calls == []

    judged(judges)
    assert {call.authorization for call in judges.calls} == {"Bearer no-key"}


def test_the_arbiter_settles_a_split_and_no_vote_is_paid_for_twice(desk, judges):
    judges.script = lambda call: "plot" if call.model == "two" else "Diagram."
    summary = judged(judges)
    [*_, row] = rows_of(summary.release, "cascade_path", "votes").values()

    assert Counter(call.model for call in judges.calls) == {"one": 3, "two": 3, "third": 3}
    assert row["cascade_path"] == "arbiter_decided"
    assert [(vote["judge"], vote["label"]) for vote in row["votes"]] == [
        ("voter_1", "diagram"),
        ("voter_2", "plot"),
        ("arbiter", "diagram"),
    ]
    assert judged(judges, out=Path("other")).release.sha256 == summary.release.sha256
    shutil.rmtree(".diagrambank")
    assert judged(judges).release.sha256 == summary.release.sha256
    assert len(judges.calls) == 9


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("This is not a diagram", "not one label"),
        (Reply(completion(None, refusal="I can't help with that")), "refused"),
        (Reply(completion("diagram", "content_filter")), "refused"),
        (Reply(completion("diagram", "length")), "cut off"),
        (Reply({"error": {"message": "overloaded"}}, 503), "HTTP 503 overloaded"),
        (Reply({"choices": []}), "no chat completion"),
        (Reply(b"<html>Log in</html>"), "no chat completion"),
        (Reply(b"<html>Log in</html>", headers={"Content-Type": "text/html"}), "no chat completion"),
        (Reply(completion("diagram"), delay=3), "timed out"),
    ],
)
def test_a_failed_call_is_no_vote_and_a_rerun_asks_again(desk, judges, reply, reason):
    judges.script = lambda call: reply if call.model == "two" else "diagram"
    summary = judged(judges, endpoint={"timeout": 1.5})
    assert fates(summary) == {"pending": 3}
    assert reason in next(line for line in summary.lines() if "no vote on 3: two" in line)

    judges.script, judges.calls = lambda call: "diagram", []
    assert fates(build(Options([PAPER]))) == {"kept": 3}  # the judges are inherited
    assert [call.model for call in judges.calls] == ["two"] * 3


def test_an_earlier_verdict_stands_while_a_vote_is_missing(desk, judges):
    before = fates(build(Options([PAPER])))
    judges.script = lambda call: Reply({}, 500)
    assert fates(judged(judges)) == before


def test_the_papers_tiers_run_through_a_build(desk, judges):
    recipe = judges.recipe(Path("tiers.toml"))
    recipe.write_text(recipe.read_text().replace("[cascade]", '[cascade]\nrule = "tiers"'))
    judges.script = lambda call: "diagram" if call.model == "third" else "plot"
    counts = build(Options([PAPER], recipe=recipe)).release.manifest.counts
    assert counts.paths == {"t1_minority_gpt_tiebreak": 2, "head_confident_against": 1}


def test_retry_after_is_obeyed(desk, judges):
    judges.script = lambda call: Reply({}, 429, {"Retry-After": "1"}) if len(judges.calls) == 1 else "plot"
    assert fates(judged(judges, endpoint={"retries": 1, "concurrency": 1})) == {"dropped": 3}
    assert judges.calls[1].at - judges.calls[0].at >= 1


def test_figures_are_judged_at_the_same_time(desk, judges):
    together = threading.Barrier(3, timeout=20)
    judges.script = lambda call: "diagram" if together.wait() >= 0 else ""
    assert fates(judged(judges)) == {"kept": 3}


def test_a_dry_run_counts_and_a_cap_stops(desk, judges):
    judging = judged(judges, dry_run=True).judging
    assert (judging.figures, judging.fewest_calls, judging.most_calls) == (3, 6, 9)
    assert judges.calls == [] and not Path("diagrambank").exists()

    assert "pending" in fates(judged(judges, max_calls=4))
    assert len(judges.calls) == 4
    assert judged(judges, dry_run=True).judging.fewest_calls == 2


def test_a_dead_endpoint_is_given_up_on_and_its_key_is_never_shown(desk, judges, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", KEY)
    judges.script = lambda call: Reply({"error": {"message": f"bad key {KEY}"}}, 404)
    summary = judged(judges, ["pdfs"], {"key_env": "JUDGE_KEY", "concurrency": 1})

    assert [call.authorization for call in judges.calls] == [f"Bearer {KEY}"] * 8
    assert KEY not in str([*summary.lines(), summary.as_json()])
    assert not any(KEY.encode() in data for data in files_of(desk).values())
    assert not any(judges.url.encode() in data for data in files_of(desk / "diagrambank").values())


def test_a_judge_that_is_out_of_credit_is_given_up_on(desk, judges):
    judges.script = lambda call: Reply({"error": {"message": "Your credit balance is too low"}}, 400)
    summary = judged(judges, ["pdfs"], {"concurrency": 1})
    assert len(judges.calls) == summary.judging.calls == 8 < summary.judging.figures
    assert "credit balance is too low" in str([*summary.lines()])


@pytest.mark.parametrize("concurrency", [1, 4])
def test_bad_images_never_end_a_judge_however_many_come_in_a_row(desk, judges, concurrency):
    def script(call):
        image = Image.open(io.BytesIO(base64.b64decode(call.image.partition(",")[2])))
        if len(image.getcolors(1) or ()) == 1:
            return Reply(completion("It is blank"), delay=0.2)
        return Reply({"error": {"message": "Invalid image"}}, 400)

    judges.script = script
    judging = judged(judges, ["pdfs"], {"concurrency": concurrency}).judging
    assert list(judging.unanswered) == ["one: HTTP 400 Invalid image"] and judging.unanswered.total() > 8


def test_what_was_taken_down_is_sent_to_no_judge(desk, judges):
    release = build(Options([PAPER])).release
    take_down(release.folder, min(rows_of(release)), "asked", "images")
    assert judged(judges).judging.figures == 2


def test_a_missing_key_is_named(desk, judges):
    with pytest.raises(UserError, match="set the environment variable NOT_SET"):
        judged(judges, endpoint={"key_env": "NOT_SET"})


def test_somebody_elses_release_cannot_send_figures_anywhere(desk, judges):
    judged(judges)
    Path(".diagrambank/votes.sqlite").unlink()
    with pytest.raises(UserError, match="has no `base_url`"):
        build(Options(["pdfs"]))
