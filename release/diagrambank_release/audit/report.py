"""From a sample and its labels to precision, recall, the threshold sweeps and agreement."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import ceil, floor

from more_itertools import map_reduce, rstrip

from diagrambank import VIEWS, Row
from diagrambank_release.audit.estimate import Side, share
from diagrambank_release.audit.folder import FORMAT, Item, Labels, Sample, Stratum


def measure(sample: Sample, labellers: Sequence[Labels]) -> Row:
    """The report, as the manifest stores it. It names no figure."""
    truth = _consensus(sample, labellers)
    # The order is random, so stopping early only makes the sample smaller. Skipping a figure is a choice.
    reached = {i.figure_id: i for i in rstrip(sample.items, lambda item: item.figure_id not in truth)}
    strata = [(s, [reached[i] for i in s.sampled if i in reached]) for s in sample.strata]

    def rates(selection: str) -> Row:
        scope = [(s, items) for s, items in strata if s.rejected == (selection == "rejected")]

        def sides(selected: bool, answer: str) -> list[Side]:
            return [_side(stratum, items, truth, selection, selected, answer) for stratum, items in scope]

        return {
            "figures": sum(stratum.selected.get(selection, 0) for stratum, _ in scope),
            "precision": _rounded(*share(sides(True, "yes"), sides(True, "no"))),
            "recall": None
            if sample.incomplete
            else _rounded(*share(sides(True, "yes"), sides(False, "yes"))),
        }

    selections = {name for stratum in sample.strata for name in stratum.selected} - set(sample.incomplete)
    thresholds = (
        [] if sample.incomplete else [name.split(">=") for name in sorted(selections) if ">=" in name]
    )
    return {
        "format": FORMAT,
        "population": sample.population,
        "seed": sample.seed,
        "figures": sum(stratum.figures for stratum in sample.strata),
        "sampled": len(sample.items),
        "labelled": len(truth),
        "skipped": len(reached) - len(truth),
        "unsure": sum(answer == "unsure" for answer in truth.values()),
        "labellers": [dict(one.labeller, labels=len(one.labels)) for one in labellers],
        "agreement": list(_agreement(labellers)),
        "views": [{"view": view, **rates(view)} for view in VIEWS if view in selections],
        "paths": list(_paths(sample.strata, truth)),
        "sweep": [{"score": s, "threshold": float(t), **rates(f"{s}>={t}")} for s, t in thresholds],
    }


def _answer(label: str) -> str:
    """To the question whether the figure is a diagram."""
    return {"diagram": "yes", "unsure": "unsure"}.get(label, "no")


def _consensus(sample: Sample, labellers: Sequence[Labels]) -> dict[str, str]:
    """The majority of a figure's people, or else of its models. A tie goes against the cascade."""
    truth = {}
    for stratum in sample.strata:
        for figure_id in stratum.sampled:
            voters = [one for one in labellers if figure_id in one.labels]
            people = [one for one in voters if one.labeller.kind == "person"]
            votes = Counter(_answer(one.labels[figure_id]) for one in people or voters)
            if votes["yes"] or votes["no"]:
                against_first = ("no", "yes") if stratum.fate == "kept" else ("yes", "no")
                truth[figure_id] = max(against_first, key=votes.__getitem__)
            elif voters:
                truth[figure_id] = "unsure"
    return truth


def _side(
    stratum: Stratum,
    items: Sequence[Item],
    truth: Mapping[str, str],
    selection: str,
    selected: bool,
    answer: str,
) -> Side:
    """The stratum's figures that have this answer, among those that are, or are not, in the selection."""
    inside = stratum.selected.get(selection, 0)
    room = inside if selected else stratum.figures - inside
    if not any(item.figure_id in truth for item in items):
        return Side(weight=1, seen=0, unknown=room, room=0)
    answers = Counter(truth.get(i.figure_id) for i in items if (selection in i.selected_by) == selected)
    return Side(stratum.figures / len(items), answers[answer], answers[None], room)


def _rounded(estimate: float | None, low: float, high: float) -> Row:
    return {
        "estimate": None if estimate is None else round(estimate, 4),
        "low": floor(low * 10_000) / 10_000,
        "high": ceil(high * 10_000) / 10_000,
    }


def _paths(strata: Sequence[Stratum], truth: Mapping[str, str]) -> Iterator[Row]:
    for (fate, path), group in map_reduce(strata, lambda s: (s.fate, s.cascade_path)).items():
        answers = Counter(truth[i] for stratum in group for i in stratum.sampled if i in truth)
        yield {
            "cascade_path": path,
            "fate": fate,
            "figures": sum(stratum.figures for stratum in group),
            "labelled": answers.total(),
            "diagrams": answers["yes"],
        }


def _agreement(labellers: Sequence[Labels]) -> Iterator[Row]:
    """For each pair, on whether a figure is a diagram: the share of equal answers, and Cohen's kappa."""
    for one, other in combinations(labellers, 2):
        both = one.labels.keys() & other.labels.keys()
        if not both:
            continue
        first, second = ([_answer(labels.labels[i]) for i in both] for labels in (one, other))
        equal = sum(a == b for a, b in zip(first, second, strict=True)) / len(both)
        chance = sum(first.count(answer) * second.count(answer) for answer in set(first)) / len(both) ** 2
        yield {
            "labellers": [one.labeller.name, other.labeller.name],
            "figures": len(both),
            "equal": round(equal, 4),
            "kappa": round((equal - chance) / (1 - chance), 4) if chance < 1 else None,
        }
