"""The main job: from PDFs to a release."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from more_itertools import partition

from diagrambank import Row
from diagrambank_builder.cascade.run import Cascade
from diagrambank_builder.cascade.votes import open_votes
from diagrambank_builder.figures import FigureRows
from diagrambank_builder.intake import Intake, take_in
from diagrambank_builder.job import Job
from diagrambank_builder.openreview.venues import is_venue, venue_years
from diagrambank_builder.options import Options
from diagrambank_builder.overrules import overruled
from diagrambank_builder.progress import Progress, silent
from diagrambank_builder.recipe import resolve
from diagrambank_builder.sources.folder import SAMPLE, read_folders
from diagrambank_builder.sources.guesses import write_guesses
from diagrambank_builder.sources.incoming import Arrivals
from diagrambank_builder.store import Store
from diagrambank_builder.summary import NO_LICENCE, Summary
from diagrambank_builder.target import Target
from diagrambank_release.assemble import write_release
from diagrambank_release.contents import Contents
from diagrambank_release.errors import UserError
from diagrambank_release.folder import Release


def build(
    options: Options, progress: Progress = silent, note: Callable[[str], None] = lambda line: None
) -> Summary:
    """Add the sources to the release in `options.out`. `note` hears what the user should know at once."""
    options = options.checked()
    store, summary = Store(options.work), Summary(options.out)
    with store.held(options.out), open_votes(store.folder) as votes:
        target = _target(options)
        if target.sample:  # it always shows what this version and this recipe make of it
            options = replace(options, sources=[SAMPLE], prune=True, rescore=True)
        kind = target.kind(options.private)
        recipe = resolve(options.recipe, target.manifest).pinned()
        votes.remember(recipe.cascade)
        job = Job(options, recipe, store, target.papers, progress, note)
        with _gathering(options.sources, job) as arrivals:
            if kind == "public" and arrivals.expected and not _any_usable_licence(arrivals, job):
                note(NO_LICENCE)
            intake = take_in(arrivals, job)

        papers = _papers(arrivals, intake, job)
        summary.took_in(arrivals, intake, papers, job)
        renewed = {paper_id for paper_id, paper in papers.items() if _needs_verdicts(paper, intake, job)}
        papers |= {paper_id: papers[paper_id] | {"recipe": recipe.id} for paper_id in renewed}
        figures = FigureRows(store, target.old, papers, intake.fresh, recipe.classify)
        terms = target.terms(kind, recipe, {recipe.id: recipe.for_papers()})
        skipped = ({} if options.prune else terms.skipped) | {
            pdf.sha256: s.reason for pdf, s in intake.skipped
        }
        terms = terms.revised(recipe=recipe.id, skipped=skipped)
        if options.overrule:
            ids = {figure["figure_id"] for figure in figures.of(papers.keys())}
            terms = terms.revised(overrules=overruled(terms.overrules, options.overrule, ids))

        cascade = Cascade(recipe.cascade, votes)
        undecided = cascade.undecided(figures.of(renewed))
        if options.dry_run:
            summary.hearing = cascade.estimate(undecided)
            return summary
        summary.hearing = cascade.hear(undecided, figures.image, options.max_calls, progress)

        decided = map(cascade.decided, figures.of(renewed))
        contents = Contents(terms, papers, renewed, decided, figures.originals)
        summary.released(
            write_release(options.out, target.existing, contents, store.scratch), target.existing
        )
        if not target.sample:
            from_folders = [
                (pdf, papers[paper_id]) for paper_id, pdf in intake.pdfs.items() if not pdf.version
            ]
            summary.guesses = write_guesses(store.folder, from_folders)
        return summary


def _target(options: Options) -> Target:
    real = Target(Release.at(options.out))
    if not options.sources and not real.old:
        return Target(real.existing, sample=True)
    if not (options.sources or options.private or options.recipe or options.overrule or options.rescore):
        raise UserError(
            f"{options.out} holds a real release, which the sample never replaces: "
            "name some PDFs, or another --out"
        )
    return real


@contextmanager
def _gathering(sources: Sequence[str | Path], job: Job) -> Iterator[Arrivals]:
    paths, venues = map(list, partition(lambda s: is_venue(str(s)) and not Path(s).exists(), sources))
    arrivals = read_folders([*map(Path, paths)], job.options.metadata, job.note)
    if not venues:
        yield arrivals
        return
    from diagrambank_builder.sources.venues import harvesting  # OpenReview's client is slow to import

    with harvesting(venue_years([*map(str, venues)], job.options.venues), arrivals, job):
        yield arrivals


def _any_usable_licence(arrivals: Arrivals, job: Job) -> bool:
    known = {paper["license"] for paper in job.released.values() if _is_named(paper, arrivals)}
    return any(map(job.recipe.licenses.permits, {*arrivals.licenses, *known, job.options.license}))


def _is_named(paper: Row, arrivals: Arrivals) -> bool:
    return paper["paper_id"] in arrivals.named or paper["pdf_sha256"] in arrivals.named


def _papers(arrivals: Arrivals, intake: Intake, job: Job) -> dict[str, Row]:
    papers = {**job.released, **intake.papers}
    return {
        paper_id: paper
        for paper_id, paper in papers.items()
        if not job.options.prune or paper_id in intake.pdfs or _is_named(paper, arrivals)
    }


def _needs_verdicts(paper: Row, intake: Intake, job: Job) -> bool:
    # Without judges, the same recipe can only give the verdicts that it gave before.
    changed = paper["paper_id"] in intake.fresh or paper["recipe"] != job.recipe.id
    return job.has_scored(paper) and (changed or bool(job.recipe.cascade.judges))
