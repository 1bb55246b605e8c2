"""Bring the sources' papers to a build: list them, download what is new, and notice what has changed."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path

from more_itertools import map_reduce

from diagrambank import Row
from diagrambank_builder.extract.model import Skip
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.sources.base import Gathered, ListedPaper, Listing, Source, SourceContext, SourcePdf
from diagrambank_builder.sources.folder.source import read_folders
from diagrambank_builder.sources.registry import SOURCES
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of


@contextmanager
def gather(job: Job) -> Iterator[Gathered]:
    """Downloads run until the context ends."""
    options = job.options
    arguments = map_reduce(map(str, options.sources), _source_of)
    with job.store.hashes() as hashes:
        paths = [*map(Path, arguments.pop(None, ()))]
        gathered = read_folders(paths, options.metadata, job.note, hashes.of, job.released)
    context = SourceContext(
        job.store.folder, job.note, job.progress, options.rejected, options.pdfs, options.venues
    )
    with ExitStack() as stack:
        for kind in filter(None, arguments):
            source = stack.enter_context(kind(context))
            pdfs = _harvest(source, source.list_papers(arguments[kind]), gathered, job)
            gathered.pdfs = chain(gathered.pdfs, stack.enter_context(closing(pdfs)))
        yield gathered


def _source_of(argument: str) -> type[Source] | None:
    """None for a path."""
    if Path(argument).exists():
        return None
    if source := next((source for source in SOURCES if source.matches(argument)), None):
        return source
    examples = " or ".join(source.example for source in SOURCES)
    raise UserError(f"{argument} does not exist: give a PDF, a folder of PDFs, or a venue such as {examples}")


def _harvest(
    source: Source, listing: Listing, gathered: Gathered, job: Job
) -> Generator[SourcePdf, None, None]:
    hosted = {p["platform_id"]: p for p in job.released.values() if p["platform"] == source.platform}
    released = {
        paper.id: hosted[name]
        for paper in (*listing.wanted, *listing.others)
        for name in reversed((paper.id, *paper.aliases))
        if name in hosted
    }
    _note_changes(source, listing, released, gathered, job)
    for paper in hosted.values():
        if (paper["venue"], paper["year"]) in listing.covers and paper["paper_id"] not in gathered.named:
            job.note(f"{paper['paper_id']} ({paper['title']}) is no longer listed; `takedown` removes it.")
    new = [p for p in listing.wanted[: job.options.limit] if _needs_pdf(p, released.get(p.id), job)]
    gathered.licenses |= {paper.stated.get("license") for paper in new}
    counts = f"Papers listed on {source.platform}: {len(listing.wanted):,}. To be read: {len(new):,}."
    job.note(f"{counts} {source.estimate(new)}")
    new = [] if job.options.dry_run else new
    gathered.expected += len(new)
    return _downloaded(source, new, released, gathered)


def _downloaded(
    source: Source, papers: Sequence[ListedPaper], released: Mapping[str, Row], gathered: Gathered
) -> Generator[SourcePdf, None, None]:
    with closing(source.fetch(papers)) as downloads:
        for paper, pdf in downloads:
            if isinstance(pdf, Skip):
                gathered.failed.append((paper.id, pdf))
                continue
            listed = _listed(source, paper) | (
                {"paper_id": released[paper.id]["paper_id"]} if paper.id in released else {}
            )
            yield SourcePdf(
                pdf, paper.id, sha256_of(pdf), listed, source=source.platform.lower(), version=paper.version
            )


def _listed(source: Source, paper: ListedPaper) -> Row:
    return {
        "platform": source.platform,
        "platform_id": paper.id,
        "source_url": source.link(paper.id),
    } | paper.stated


def _needs_pdf(listed: ListedPaper, paper: Row | None, job: Job) -> bool:
    return (
        not paper
        or job.options.rescore
        or not (paper["imported"] or paper["source_version"] == listed.version)
    )


def _note_changes(
    source: Source, listing: Listing, released: Mapping[str, Row], gathered: Gathered, job: Job
) -> None:
    for listed in (*listing.wanted, *listing.others):
        if not (paper := released.get(listed.id)):
            continue
        gathered.relisted[paper["paper_id"]] = _listed(source, listed)
        gathered.named.add(paper["paper_id"])
        name = f"{paper['paper_id']} ({paper['title']})"
        if (decision := listed.stated.get("decision")) != paper["decision"]:
            job.note(f"{name} was {paper['decision'] or 'undecided'}, and is now {decision or 'undecided'}.")
        if paper["source_version"] not in (None, listed.version):
            job.note(f"{name} has a new PDF.")
