"""The verdicts of a build: which papers the cascade decides afresh, the judges' votes, and overrules."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product
from pathlib import Path

import pyarrow as pa

from diagrambank import Row
from diagrambank_builder.cascade.rules import decide
from diagrambank_builder.cascade.run import JudgeReport
from diagrambank_builder.cascade.settings import Settings
from diagrambank_builder.cascade.votes import released_answers
from diagrambank_builder.pipeline.figures import FigureRows
from diagrambank_builder.pipeline.intake import Intake
from diagrambank_builder.pipeline.job import Job
from diagrambank_common.arrow import among
from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import read_table
from diagrambank_release.duplicates.near_duplicates import near_identical
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns

_EVIDENCE = ("paper_id", "votes", "clip_label", "clip_confidence", "clip_scores", "diagram_probability")
_VERDICTS = {"keep": "kept", "kept": "kept", "drop": "dropped", "dropped": "dropped", "undo": None}
_ALIASES = dict.fromkeys(("figure", "id"), "figure_id") | dict.fromkeys(
    ("action", "decision", "fate"), "verdict"
)


def papers_to_decide(papers: Mapping[str, Row], intake: Intake, job: Job) -> set[str]:
    """The same recipe can only give the verdicts that it gave before, unless one lacked a vote."""
    due = {i for i, paper in papers.items() if i in intake.fresh or paper["recipe"] != job.marks["recipe"]}
    if job.target.old and job.recipe.cascade.judges:
        due.update(_lacking_a_vote(papers.keys() - due, job.target.old, job.recipe.cascade))
    return {paper_id for paper_id in due if job.has_scored(papers[paper_id])}


def _lacking_a_vote(paper_ids: Collection[str], old: Release, settings: Settings) -> Iterator[str]:
    figures = old.candidates(_EVIDENCE)
    for batch in figures.filter(among(figures["paper_id"], paper_ids)).to_batches(10_000):
        for figure in batch.to_pylist():
            if decide(figure, settings, released_answers(figure, settings)).awaits:
                yield figure["paper_id"]


def ask_judges(figures: FigureRows, paper_ids: Collection[str], settings: ReleaseSettings) -> JudgeReport:
    """A dry run only counts the calls. No judge is shown a figure that was taken down."""
    job = figures.job
    if undecided := job.cascade.undecided(figures.of(paper_ids)):
        removed = takedowns.removals(
            pa.Table.from_pylist(undecided, takedowns.SCHEMA), figures.papers, settings
        )
        undecided = [figure for figure in undecided if figure["figure_id"] not in removed]
    if job.options.dry_run:
        return job.cascade.estimate(undecided)
    return job.cascade.ask_judges(undecided, figures.image, job.options.max_calls, job.progress)


def with_overrules(
    settings: ReleaseSettings, figures: FigureRows, heirs: Mapping[str, str]
) -> ReleaseSettings:
    """`heirs` has the version that stays of each paper that gives way."""
    job, overrules = figures.job, dict[str, str](settings.overrules)
    if lapsed := _lapsed(overrules, figures):
        job.note(f"These figures have changed, so their overrules lapse: {', '.join(lapsed)}.")
    overrules = {figure_id: fate for figure_id, fate in overrules.items() if figure_id not in lapsed}
    for paper_id in figures.papers.keys() - job.released.keys():
        overrules = job.decisions.overrules(figures.papers[paper_id]) | overrules
    overrules = dict(_inherited(overrules, figures, heirs)) | overrules
    if job.options.overrule:
        known = {*figures.table(["figure_id"])["figure_id"].to_pylist(), *overrules}
        overrules = {i: fate for i, fate in (overrules | _read(job.options.overrule, known)).items() if fate}
    return settings.revised(overrules=overrules)


def _lapsed(overrules: Mapping[str, str], figures: FigureRows) -> list[str]:
    """A verdict is about a picture, so it lapses when a revised PDF puts another under that number."""
    if not (overrules and (old := figures.job.target.old)):
        return []
    redone = figures.intake.fresh & figures.papers.keys() & old.papers.keys()
    before = {row["figure_id"]: row for _, rows in old.figures_of(redone) for row in rows}
    overruled = (
        row for row in figures.of(redone) if row["figure_id"] in overrules and row["figure_id"] in before
    )
    return [row["figure_id"] for row in overruled if not near_identical(row, before[row["figure_id"]])]


def _inherited(
    overrules: Mapping[str, str], figures: FigureRows, heirs: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """The same pictures in the versions that stay, under whatever numbers they have there."""
    old = figures.job.target.old
    for paper_id, rows in old.figures_of(heirs) if old and overrules else ():
        if overruled := [row for row in rows if row["figure_id"] in overrules]:
            for heir, row in product(figures.of([heirs[paper_id]]), overruled):
                if near_identical(heir, row):
                    yield heir["figure_id"], overrules[row["figure_id"]]


def _read(path: Path, figure_ids: Collection[str]) -> dict[str, str | None]:
    """A maintainer's keep/drop list. None undoes an overrule."""
    listed: dict[str, str | None] = {}
    for where, cells in read_table(path, "figure_id", _ALIASES):
        figure_id, word = cells.get("figure_id", ""), cells.get("verdict", "").lower()
        if word not in _VERDICTS:
            raise UserError(
                f"{where} has the verdict {word!r}: write keep, drop or undo in a `verdict` column"
            )
        if figure_id not in figure_ids:
            raise UserError(
                f"{where} names {figure_id!r}, which is no figure of the release: see its `candidates`"
            )
        if listed.setdefault(figure_id, _VERDICTS[word]) != _VERDICTS[word]:
            raise UserError(f"{where} gives {figure_id} a second, different verdict: keep one")
    return listed
