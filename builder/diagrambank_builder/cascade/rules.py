"""The rules that decide a figure. They are pure: a judge is asked only if a rule reaches for its vote."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from diagrambank import Row
from diagrambank_builder.cascade.settings import Settings

SaysDiagram = Callable[[str], bool]


class Verdict(NamedTuple):
    fate: str
    cascade_path: str
    consulted: tuple[str, ...] = ()
    awaits: str | None = None


class _Unanswered(Exception):
    pass


def decide(figure: Row, settings: Settings, answers: Mapping[str, str]) -> Verdict:
    """The verdict, given each judge's label so far. It is pending if it needs one more."""
    consulted: list[str] = []

    def says_diagram(judge: str) -> bool:
        if judge not in answers:
            raise _Unanswered(judge)
        consulted.append(judge)
        return answers[judge] == "diagram"

    try:
        kept, path = (_by_doubt if settings.rule == "doubt" else _by_tiers)(figure, settings, says_diagram)
    except _Unanswered as missing:
        return Verdict("pending", "awaiting_judges", tuple(consulted), missing.args[0])
    return Verdict("kept" if kept else "dropped", path, tuple(consulted))


def calls_needed(figure: Row, settings: Settings, answers: Mapping[str, str]) -> tuple[int, int]:
    """The fewest and the most calls that can settle the figure."""
    judge = decide(figure, settings, answers).awaits
    if judge is None:
        return 0, 0
    fewest, most = zip(
        *(calls_needed(figure, settings, {**answers, judge: a}) for a in ("diagram", "other")), strict=True
    )
    return 1 + min(fewest), 1 + max(most)


def _by_doubt(figure: Row, settings: Settings, says_diagram: SaysDiagram) -> tuple[bool, str]:
    """The head decides what it is sure of. The judges, if there are any, decide the rest."""
    scorer, probability = "head", figure["diagram_probability"]
    if probability is None:
        scorer, probability = "clip", figure["clip_scores"]["diagram"]
    kept, path = probability >= settings.threshold, f"{scorer}_leaning"
    if not settings.doubt[0] <= probability <= settings.doubt[1]:
        path = f"{scorer}_confident"
    elif len(votes := {says_diagram(judge) for judge in settings.judges if judge != "arbiter"}) == 1:
        kept, path = votes.pop(), "voters_agreed"
    elif settings.arbiter:
        kept, path = says_diagram("arbiter"), "arbiter_decided"
    return kept, path if kept else f"{path}_against"


def _by_tiers(figure: Row, settings: Settings, says_diagram: SaysDiagram) -> tuple[bool, str]:
    """The paper's cascade, without the calls that could not change its outcome."""
    if figure["clip_label"] is None:  # a glance settled it
        return False, "head_confident_against"
    if figure["clip_label"] == "diagram":
        if votes := says_diagram("voter_1") + says_diagram("voter_2"):
            return True, "t1_unanimous" if votes == 2 else "t1_majority"
        return (
            (True, "t1_minority_gpt_tiebreak") if says_diagram("arbiter") else (False, "t1_minority_against")
        )
    if figure["clip_confidence"] >= settings.tier2_below:
        return False, "clip_confident_against"
    if not (says_diagram("voter_1") and says_diagram("voter_2")):
        return False, "t2_no_consensus"
    return (
        (True, "t2_vlm_consensus_gpt_confirmed")
        if says_diagram("arbiter")
        else (False, "t2_vlm_consensus_against")
    )
