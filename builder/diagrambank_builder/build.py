"""The main job: from PDFs to a release."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from more_itertools import partition

from diagrambank import Row, looks_like_a_release
from diagrambank_builder.cascade.run import Cascade
from diagrambank_builder.cascade.votes import open_votes
from diagrambank_builder.pipeline.figures import FigureRows
from diagrambank_builder.pipeline.guesses import write_guesses
from diagrambank_builder.pipeline.intake import Intake, take_in
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.pipeline.options import Options
from diagrambank_builder.pipeline.overrules import overruled, valid_overrules
from diagrambank_builder.pipeline.renewal import papers_to_decide
from diagrambank_builder.pipeline.summary import NO_LICENCE, Summary
from diagrambank_builder.pipeline.target import Target
from diagrambank_builder.recipe import resolve
from diagrambank_builder.sources.base import Listings
from diagrambank_builder.sources.folder.source import SAMPLE, read_folders
from diagrambank_builder.sources.openreview.venues import is_venue, venue_years
from diagrambank_builder.store import Store
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Progress, silent
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns
from diagrambank_release.licensing.decisions import Decisions
from diagrambank_release.maintain.removal import restored
from diagrambank_release.write.inputs import ReleaseInputs


def build(
    options: Options, progress: Progress = silent, note: Callable[[str], None] = lambda line: None
) -> Summary:
    """Add the sources to the release in `options.out`. `note` hears what the user should know at once."""
    options = options.checked()
    store, summary = Store(options.work), Summary(options.out)
    if outer := next(filter(looks_like_a_release, options.out.resolve().parents), None):
        raise UserError(f"{options.out} would lie inside the release {outer}: run this from the folder above")
    with store.held(options.out), open_votes(store.folder) as votes:
        target = _target(options)
        if target.sample:  # it always shows what this version and this recipe make of it
            options = replace(options, sources=[SAMPLE], prune=True, rescore=True)
        recipe = resolve(options.recipe, target.manifest).pinned(store.folder)
        votes.remember(recipe.cascade)
        cascade = Cascade(recipe.cascade, votes)
        if not options.dry_run:
            cascade.check_keys()
        decisions = Decisions() if target.sample else Decisions.load(store.folder, options.out)
        withdrawals = decisions.withdrawals(target.papers, recipe.licenses)
        for paper_id, paper in withdrawals.items():
            note(f"{paper_id} ({paper['title']}) has had its licence withdrawn in another of your releases.")
        before = target.manifest or ReleaseSettings(kind="public", recipe=None, recipes={})
        job = Job(options, recipe, store, {**target.papers, **withdrawals}, before, decisions, progress, note)
        with _gathering(options.sources, job) as arrivals:
            if target.kind(options.private) == "public" and _lacks_licences(arrivals, job):
                note(NO_LICENCE)
            intake = take_in(arrivals, job, reread=_may_call_for_images(job, target))

        terms = _terms(target, intake, job)
        papers = _papers(arrivals, intake, job, terms)
        summary.took_in(arrivals, intake, papers, job)
        if summary.skipped and not (intake.pdfs or arrivals.restated):
            raise UserError(f"no PDF could be read, so nothing was changed. {'; '.join(summary.skips()[:5])}")
        renewed = papers_to_decide(papers, intake.fresh, target.old, job)
        papers |= {paper_id: papers[paper_id] | job.marks for paper_id in renewed}
        figures = FigureRows(store, target.old, papers, intake.fresh, recipe.classify)
        terms = terms.revised(overrules=_overrules(terms, figures, job))
        if undecided := cascade.undecided(figures.of(renewed)):
            removed = takedowns.removals(pa.Table.from_pylist(undecided), papers, terms)
            undecided = [figure for figure in undecided if figure["figure_id"] not in removed]
        if options.dry_run:
            summary.hearing = cascade.estimate(undecided)
            return summary
        summary.hearing = cascade.hear(undecided, figures.image, options.max_calls, progress)

        decided = map(cascade.decided, figures.of(renewed))
        contents = ReleaseInputs(terms, papers, renewed, decided, figures.originals, texts=figures.texts)
        summary.write(target, contents, store, decisions)
        if not target.sample:
            from_folders = [
                (pdf, intake.papers[paper_id]) for paper_id, pdf in intake.pdfs.items() if not pdf.version
            ]
            summary.guesses = write_guesses(store.folder, from_folders)
        return summary


def _target(options: Options) -> Target:
    real = Target(Release.at(options.out))
    if options.restore and not real.old:
        raise UserError(f"{options.out} holds no real release to restore a figure in")
    if not options.sources and not real.old:
        return Target(real.existing, sample=True)
    if not (
        options.sources
        or options.private
        or options.recipe
        or options.overrule
        or options.rescore
        or options.restore
    ):
        raise UserError(
            f"{options.out} holds a real release, which the sample never replaces: "
            "name some PDFs, or another --out"
        )
    return real


@contextmanager
def _gathering(sources: Sequence[str | Path], job: Job) -> Iterator[Listings]:
    paths, venues = map(list, partition(lambda s: is_venue(str(s)) and not Path(s).exists(), sources))
    if missing := next((path for path in paths if not Path(path).exists()), None):
        raise UserError(
            f"{missing} does not exist: give a PDF, a folder of PDFs, or a venue such as ICLR:2025"
        )
    with job.store.hashes() as hashes:
        arrivals = read_folders([*map(Path, paths)], job.options.metadata, job.note, hashes.of)
    if not venues:
        yield arrivals
        return
    from diagrambank_builder.sources.harvest import harvesting  # OpenReview's client is slow to import

    with harvesting(venue_years([*map(str, venues)], job.options.venues), arrivals, job):
        yield arrivals


def _may_call_for_images(job: Job, target: Target) -> bool:
    """Whether released papers may need images that only the work store has, so that damage there matters."""
    options, before = job.options, target.manifest
    same = before and (before.kind, before.licenses) == (target.kind(options.private), job.recipe.licenses)
    return bool(not same or options.license or options.overrule or options.restore)


def _lacks_licences(arrivals: Listings, job: Job) -> bool:
    known = {paper["license"] for paper in job.released.values() if _is_named(paper, arrivals)}
    licenses = {*arrivals.licenses, *known, job.options.license}
    return bool(arrivals.expected) and not any(map(job.recipe.licenses.permits, licenses))


def _is_named(paper: Row, arrivals: Listings) -> bool:
    return paper["paper_id"] in arrivals.named or paper["pdf_sha256"] in arrivals.named


def _papers(arrivals: Listings, intake: Intake, job: Job, terms: ReleaseSettings) -> dict[str, Row]:
    """All that the release is to hold."""
    papers = {**job.released, **intake.papers}
    leaving = takedowns.removed_papers(papers, terms.takedowns)
    if job.options.prune:
        unnamed = {
            i for i, paper in papers.items() if i not in intake.pdfs and not _is_named(paper, arrivals)
        }
        known = job.before.skipped
        unsure = [name for name, skip in arrivals.failed if skip.reason == "unreadable"]
        unsure += [str(pdf.path) for pdf, _ in intake.skipped if pdf.sha256 not in known]
        if unnamed and unsure:
            raise UserError(
                f"{unsure[0]} is unreadable, and may be a paper that --prune would remove: mend or move it"
            )
        leaving |= unnamed
    return {paper_id: paper for paper_id, paper in papers.items() if paper_id not in leaving}


def _terms(target: Target, intake: Intake, job: Job) -> ReleaseSettings:
    options, recipe = job.options, job.recipe
    terms = target.terms(target.kind(options.private), recipe, {recipe.id: recipe.for_papers()})
    if options.restore and target.old:
        terms = terms.revised(originals=restored(target.old, options.restore))
    if job.decisions.takedowns_beyond(terms):
        papers = {**job.released, **intake.papers}
        figures = FigureRows(job.store, target.old, papers, intake.fresh, recipe.classify)
        terms = job.decisions.with_takedowns(terms, figures.table(takedowns.COLUMNS), papers)
    skipped = {pdf.sha256: skip.reason for pdf, skip in intake.skipped}
    return terms.revised(recipe=recipe.id, skipped=skipped if options.prune else terms.skipped | skipped)


def _overrules(terms: ReleaseSettings, figures: FigureRows, job: Job) -> dict[str, str]:
    overrules = valid_overrules(terms.overrules, figures, job.note)
    for paper_id in figures.papers.keys() - job.released.keys():
        overrules = job.decisions.overrules(figures.papers[paper_id]) | overrules
    if job.options.overrule:
        ids = set(figures.table(["figure_id"])["figure_id"].to_pylist())
        overrules = overruled(overrules, job.options.overrule, ids)
    return overrules
