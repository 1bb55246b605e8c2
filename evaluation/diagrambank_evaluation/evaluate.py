"""`diagrambank.evaluate`: score a folder of predictions against a release's test split."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from diagrambank import Names, slug
from diagrambank_builder.executors.local import Executor, LocalExecutor, cores
from diagrambank_builder.executors.workers import Failure
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Progress, progress_bars
from diagrambank_evaluation.references import (
    chosen_rows,
    reference_of,
    tested_rows,
    tested_splits,
    withheld_since,
)
from diagrambank_evaluation.results import Evaluation
from diagrambank_evaluation.review.report import require_replaceable, write_report
from diagrambank_evaluation.review.views import views_of
from diagrambank_evaluation.scoring.figure import MAX_SECONDS, FigureScores, Reference, score, zero
from diagrambank_evaluation.scoring.predictions import Prediction, predictions_in
from diagrambank_release.exports.rows import Rows, Selection

_HOW_ROWS_LOAD = ("vector", "dpi", "columns", "streaming")  # arguments of `load` that choose no rows
_LISTS = ("holdout", "paths", "licenses", "form", "diagram_type")


def evaluate(
    predictions: str | Path,
    *,
    release: str | Path = "diagrambank",
    view: str = "cascade_release",
    split: Names = None,
    report: str | Path | None = None,
    judge: str | Path | None = None,
    work: str | Path = ".diagrambank",
    workers: int | None = None,
    **choice: Any,
) -> Evaluation:
    """Score `predictions/<figure_id>.{json,mmd,dot,drawio,svg,png}`.

    `choice` is the protocol and the filters of `load`, such as `holdout="ICML"`. `report` names an HTML page
    to write. `judge` names a recipe, whose judge is sent each prediction and its reference.
    """
    release = choice.pop("source", release)  # so that one dictionary serves `load` and this
    if revision := choice.pop("revision", None):
        release = f"{release}@{revision}"
    files, page = predictions_in(Path(predictions).expanduser()), report and Path(report).expanduser()
    if page:
        require_replaceable(page, release)
    if judge:
        from diagrambank_evaluation.review import judging  # OpenAI's client is slow to import

        referee = judging.judge_of(judge)
    choice = {name: value for name, value in choice.items() if name not in _HOW_ROWS_LOAD}
    choice |= {name: _listed(choice[name]) for name in _LISTS if name in choice}
    selection = Selection(
        view,
        splits=_listed(split),
        vector=any(p.picture and p.picture.suffix.lower() == ".svg" for p in files.values()),
        private=True,  # nothing of a reference leaves with its score
        **choice,
    )
    executor = LocalExecutor(workers or cores())
    with chosen_rows(release, selection) as rows, progress_bars() as progress:
        result = _scored(rows, files, executor, progress)
        if page or judge:
            views = views_of(tested_rows(rows, images=True), files, result, executor, progress, bool(page))
        if judge:
            result = replace(result, judge=judging.verdicts(referee, views, Path(work), progress))
        if page:
            write_report(page, result, views)
    return result


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else sorted(set(names or ()))


def _scored(
    rows: Rows, files: Mapping[str, Prediction], executor: Executor, progress: Progress
) -> Evaluation:
    figures: list[FigureScores] = []
    link_only: set[str] = set()
    withheld = withheld_since(rows)
    is_private, total = False, sum(s["rows"] for split in tested_splits(rows) for s in rows.splits[split])

    def add(figure: FigureScores) -> None:
        figures.append(figure)
        progress("score", len(figures) + len(link_only) + len(withheld), total)

    def pictures() -> Iterator[tuple[Reference, Prediction]]:
        """Graphs are scored on the way. Only what is decoded or drawn is worth a worker."""
        nonlocal is_private
        for row in tested_rows(rows, images=any(prediction.picture for prediction in files.values())):
            if row["link_only"]:
                is_withheld = row["restriction"] == "taken_down" or row["figure_id"] in withheld
                (withheld if is_withheld else link_only).add(row["figure_id"])
                continue
            is_private |= not row["redistributable"]
            reference, prediction = reference_of(row), files.get(row["figure_id"])
            if prediction and prediction.picture:
                yield reference, prediction
            else:
                add(score((reference, prediction)) if prediction else zero(reference))

    for (reference, prediction), found in executor.run(score, pictures(), MAX_SECONDS):
        add(zero(reference, prediction.main.name, found.detail) if isinstance(found, Failure) else found)
    if not figures:
        raise UserError(
            "every chosen row is link-only, so there is nothing to score against: `hydrate` the release"
            if link_only
            else "every chosen row was taken down or withheld, so there is nothing to score against"
            if withheld
            else "no row passes these filters"
        )
    chosen = asdict(rows.selection) | {"splits": tested_splits(rows), "vector": None, "private": None}
    chosen["holdout"] = _listed([*map(slug, rows.selection.holdout)])  # equal choices must read the same
    unmatched = files.keys() - link_only - withheld - {figure.figure_id for figure in figures}
    return Evaluation.of(
        figures,
        release=rows.release.sha256,
        selection={name: value for name, value in chosen.items() if value or isinstance(value, float)},
        link_only=len(link_only),
        withheld=len(withheld),
        unmatched=len(unmatched),
        first_unmatched=files[min(unmatched)].main.name if unmatched else None,
        private=is_private,
    )
