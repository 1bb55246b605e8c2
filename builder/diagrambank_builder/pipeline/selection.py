"""Which papers the next release holds, and under which settings."""

from collections.abc import Mapping

from diagrambank import Row
from diagrambank_builder.pipeline.figures.rows import FigureRows
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.pipeline.papers.intake import Intake
from diagrambank_builder.pipeline.papers.reading import Reading
from diagrambank_builder.sources.base import Gathered
from diagrambank_builder.sources.precedence import inheriting, superseded
from diagrambank_common.errors import UserError
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.licensing import takedowns
from diagrambank_release.maintain.removal import restored
from diagrambank_release.metadata.provenance import is_withdrawn
from diagrambank_release.reports.overview import LICENCE_MENDS

NO_LICENCE = (
    "No source gives any of these papers a licence that lets its images be published. Unless a PDF "
    f"states one, the rows will be link-only, with captions but no images. {LICENCE_MENDS}"
)


def warn_if_unlicensed(gathered: Gathered, job: Job) -> None:
    known = {paper["license"] for paper in job.released.values() if _is_named(paper, gathered)}
    is_open = any(map(job.recipe.licenses.permits, {*gathered.licenses, *known, job.options.license}))
    if gathered.expected and not is_open and job.target.kind(job.options.private) == "public":
        job.note(NO_LICENCE)


def select(gathered: Gathered, reading: Reading, intake: Intake) -> tuple[dict[str, Row], ReleaseSettings]:
    job, papers = reading.job, {**reading.job.released, **intake.papers}
    settings = _settings(reading, FigureRows(job, intake, papers))
    settings = settings.revised(
        skipped={k: why for k, why in (settings.skipped | gathered.unfetched).items() if why}
    )
    volumes = {pdf.sha256 for pdf, skip in reading.skipped if skip.reason == "several_papers"}
    leaving = takedowns.removed_papers(papers, settings.takedowns)
    leaving |= {paper_id for paper_id, paper in papers.items() if paper["pdf_sha256"] in volumes}
    leaving |= _pruned(papers, gathered, reading, intake) if job.options.prune else set()
    papers = {paper_id: paper for paper_id, paper in papers.items() if paper_id not in leaving}
    papers = _one_version_of_each(papers, gathered, job)
    withdrawn = job.decisions.withdrawals(
        papers, settings, papers.keys() - job.released.keys(), _relicensed(gathered, intake, job)
    )
    for paper_id, paper in withdrawn.items():
        job.note(
            f"{paper_id} ({paper['title']}) had its licence withdrawn earlier: --metadata gives it back."
        )
    return papers | withdrawn, settings


def _one_version_of_each(papers: Mapping[str, Row], gathered: Gathered, job: Job) -> dict[str, Row]:
    """A paper gives way only to a version that is really there."""
    known, staying, policy = {**gathered.left_out, **papers}, dict(papers), job.recipe.licenses
    for name, other in superseded(known).items():
        if other in papers:
            staying.pop(name, None)
            staying[other] = inheriting(staying[other], known[name], policy)
            gathered.superseded[name] = other
            is_closed = not (policy.permits(papers[other]["license"]) or is_withdrawn(papers[other], policy))
            if is_closed and policy.permits(known[name]["license"]):
                job.note(
                    f"{name} is open, but gives way to {other}, whose images may not be published. "
                    "To publish its own, build it into another --out."
                )
    return staying


def _relicensed(gathered: Gathered, intake: Intake, job: Job) -> set[str]:
    """The papers to which this very command gives a licence."""
    named = {i for i, pdf in intake.pdfs.items() if "license" in pdf.corrections and not pdf.is_guesses}
    named |= {i for i, corrections in gathered.corrected.items() if "license" in corrections}
    commanded = (i for i in intake.papers if job.options.license and i in job.released)
    return named | {i for i in commanded if is_withdrawn(job.released[i], job.recipe.licenses)}


def _settings(reading: Reading, figures: FigureRows) -> ReleaseSettings:
    job, options, recipe = reading.job, reading.job.options, reading.job.recipe
    settings = job.target.settings(job.target.kind(options.private), recipe, {recipe.id: recipe.for_papers()})
    if options.restore and job.target.old:
        settings = settings.revised(originals=restored(job.target.old, options.restore))
    if job.decisions.takedowns_beyond(settings):
        settings = job.decisions.with_takedowns(settings, figures.table(takedowns.COLUMNS), figures.papers)
    skipped = {pdf.sha256: skip.reason for pdf, skip in reading.skipped}
    return settings.revised(
        recipe=recipe.id, skipped=skipped if options.prune else settings.skipped | skipped
    )


def _pruned(papers: dict[str, Row], gathered: Gathered, reading: Reading, intake: Intake) -> set[str]:
    unnamed = {i for i, paper in papers.items() if i not in intake.pdfs and not _is_named(paper, gathered)}
    before = reading.job.target.manifest
    unsure = [name for name, skip in gathered.failed if skip.reason == "unreadable"]
    unsure += [str(pdf.path) for pdf, _ in reading.skipped if not before or pdf.sha256 not in before.skipped]
    if unnamed and unsure:
        raise UserError(
            f"{unsure[0]} is unreadable, and may be a paper that --prune would remove: mend or move it"
        )
    return unnamed


def _is_named(paper: Row, gathered: Gathered) -> bool:
    return paper["paper_id"] in gathered.named or paper["pdf_sha256"] in gathered.named
