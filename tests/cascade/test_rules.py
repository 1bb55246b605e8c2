import csv
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagrambank_builder.cascade.judge import parse
from diagrambank_builder.cascade.rules import calls_needed, decide
from diagrambank_builder.cascade.settings import Settings
from diagrambank_builder.recipe import Recipe, read_recipe

PANEL = Settings(voters=[{"model": "one"}, {"model": "two"}], arbiter={"model": "third"})
PAPER = Recipe.model_validate(read_recipe("paper")).cascade
YES, NO = "diagram", "plot"


def figure(probability=None, label="diagram", confidence=0.6):
    return {
        "diagram_probability": probability,
        "clip_label": label,
        "clip_confidence": confidence,
        "clip_scores": {"diagram": confidence if label == "diagram" else 0.05},
    }


def test_a_figure_that_clip_did_not_score_is_dropped_unasked_under_either_rule():
    glanced = dict.fromkeys(figure()) | {"diagram_probability": 0.001}
    assert decide(glanced, PAPER, {}) == decide(glanced, PANEL, {})
    assert decide(glanced, PAPER, {})[:2] == ("dropped", "head_confident_against")


def votes(*labels):
    return dict(zip(("voter_1", "voter_2", "arbiter"), labels, strict=False))


@pytest.mark.parametrize(
    ("probability", "settings", "answers", "expected"),
    [
        (0.95, PANEL, votes(NO, NO, NO), ("kept", "head_confident", 0)),
        (0.05, PANEL, votes(YES, YES, YES), ("dropped", "head_confident_against", 0)),
        (0.2, PANEL, votes(YES, YES, NO), ("kept", "voters_agreed", 2)),
        (0.8, PANEL, votes("photo", NO, YES), ("dropped", "voters_agreed_against", 2)),
        (0.2, PANEL, votes(YES, NO, YES), ("kept", "arbiter_decided", 3)),
        (0.8, PANEL, votes(YES, NO), ("pending", "awaiting_judges", 2)),
        (0.8, Settings(), {}, ("kept", "head_leaning", 0)),
        (0.2, Settings(), {}, ("dropped", "head_leaning_against", 0)),
        (0.8, Settings(voters=PANEL.voters), votes(YES, NO), ("kept", "head_leaning", 2)),
        (0.8, Settings(voters=PANEL.voters[:1]), votes(NO), ("dropped", "voters_agreed_against", 1)),
        (None, Settings(), {}, ("kept", "clip_leaning", 0)),
    ],
)
def test_only_doubt_reaches_the_judges(probability, settings, answers, expected):
    verdict = decide(figure(probability), settings, answers)
    assert (verdict.fate, verdict.cascade_path, len(verdict.consulted)) == expected


@given(
    st.builds(figure, st.floats(0, 1), st.sampled_from([YES, NO]), st.floats(0.25, 1)),
    st.sampled_from([PANEL, PAPER]),
    st.lists(st.sampled_from([YES, NO]), max_size=3),
)
def test_a_judge_is_asked_only_if_the_outcome_is_open(figure, settings, labels):
    answers = votes(*labels)
    if decide(figure, settings, answers).awaits:
        endings = [decide(figure, settings, votes(*rest) | answers) for rest in product([YES, NO], repeat=3)]
        assert len({(verdict.fate, verdict.cascade_path) for verdict in endings}) > 1
        assert (
            1 <= calls_needed(figure, settings, answers)[0] <= calls_needed(figure, settings, answers)[1] <= 3
        )


def test_the_papers_recipe_gives_the_papers_release(shared):
    with (shared / "paper-data" / "vote_categories.csv").open() as file:
        size = {row["vote_category"]: int(row["figures"]) for row in csv.DictReader(file)}
    tier_1, tier_2 = figure(), figure(label="plot", confidence=0.69)
    # Each category's voters, and for how many of its figures the paper's large judge said "diagram".
    script = [
        ("t1_unanimous_diagram", tier_1, [(YES, YES)], 0),
        ("t1_majority_diagram", tier_1, [(YES, NO), (NO, YES)], 0),
        ("t1_minority_diagram", tier_1, [(NO, NO)], 1_865),
        ("t2_vlm_consensus", tier_2, [(YES, YES)], 5_066),
        ("t2_one_vlm_diagram", tier_2, [(YES, NO), (NO, YES)], 2_602),
        ("t2_no_vlm_diagram", tier_2, [(NO, NO)], 25_685),
    ]
    verdicts = [
        decide(scores, PAPER, votes(*voters[n % len(voters)], YES if n < confirmed else NO))
        for category, scores, voters, confirmed in script
        for n in range(size[category])
    ]
    kept = Counter(verdict.cascade_path for verdict in verdicts if verdict.fate == "kept")

    assert kept == {
        "t1_unanimous": 46_524,
        "t1_majority": 3_645,
        "t1_minority_gpt_tiebreak": 1_865,
        "t2_vlm_consensus_gpt_confirmed": 5_066,
    }
    assert kept.total() == 57_100
    assert sum(len(verdict.consulted) for verdict in verdicts) == 177_086
    assert decide(figure(label="plot", confidence=0.70), PAPER, {}).fate == "dropped"


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        (" Diagram.", "diagram"),
        ("**plot**", "plot"),
        ("Answer: a photo", "photo"),
        ('{"label": "other"}', "other"),
        ("<think>not a plot</think>\ndiagram", "diagram"),
        ("not a diagram", None),
        ("diagram or plot", None),
        ("diagram?", None),
        ("non-diagram", None),
        ("diagrams", None),
        ("", None),
    ],
)
def test_a_reply_is_one_label_or_no_vote(reply, label):
    assert parse(reply) == label
