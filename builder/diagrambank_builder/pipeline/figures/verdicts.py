"""The verdicts of a build: which papers the cascade decides afresh, and the judges' votes."""

from collections.abc import Collection, Iterator, Mapping

import pyarrow as pa

from diagrambank import Row
from diagrambank_builder.cascade.rules import decide
from diagrambank_builder.cascade.run import JudgeReport
from diagrambank_builder.cascade.settings import Settings
from diagrambank_builder.cascade.votes import released_answers
from diagrambank_builder.pipeline.figures.rows import FigureRows
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.pipeline.papers.intake import Intake
from diagrambank_common.arrow import among
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns

_EVIDENCE = ("paper_id", "votes", "clip_label", "clip_confidence", "clip_scores", "diagram_probability")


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
