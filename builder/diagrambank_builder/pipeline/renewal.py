"""Which papers a build decides afresh. The others keep their released verdicts, unread."""

from collections.abc import Collection, Iterator, Mapping

from diagrambank import Row
from diagrambank_builder.cascade.rules import decide
from diagrambank_builder.cascade.settings import Settings
from diagrambank_builder.cascade.votes import released_answers
from diagrambank_builder.pipeline.job import Job
from diagrambank_common.arrow import among
from diagrambank_release.format.release import Release

_EVIDENCE = ("paper_id", "votes", "clip_label", "clip_confidence", "clip_scores", "diagram_probability")


def papers_to_decide(
    papers: Mapping[str, Row], fresh: Collection[str], old: Release | None, job: Job
) -> set[str]:
    """The same recipe can only give the verdicts that it gave before, unless one lacked a vote."""
    due = {i for i, paper in papers.items() if i in fresh or paper["recipe"] != job.marks["recipe"]}
    if old and job.recipe.cascade.judges:
        due.update(_lacking_a_vote(papers.keys() - due, old, job.recipe.cascade))
    return {paper_id for paper_id in due if job.has_scored(papers[paper_id])}


def _lacking_a_vote(paper_ids: Collection[str], old: Release, settings: Settings) -> Iterator[str]:
    figures = old.candidates(_EVIDENCE)
    for batch in figures.filter(among(figures["paper_id"], paper_ids)).to_batches(10_000):
        for figure in batch.to_pylist():
            if decide(figure, settings, released_answers(figure, settings)).awaits:
                yield figure["paper_id"]
