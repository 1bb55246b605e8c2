"""Take PDFs in: extract and score what the work store lacks, and make each one a paper."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.metadata import version
from itertools import chain, count

from diagrambank import Row
from diagrambank_builder.classify.stage import score_all
from diagrambank_builder.executors.local import Executor, LocalExecutor
from diagrambank_builder.extract.crops import Crops, crops_entry
from diagrambank_builder.extract.model import VERSION, Skip
from diagrambank_builder.extract.stage import crops_of, extract_all, extraction_key
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.pipeline.papers import describe, identify, says_nothing_new
from diagrambank_builder.sources.base import Listings, SourcePdf
from diagrambank_builder.store import Entry
from diagrambank_release.metadata.provenance import corrected, described, guesses_of, new_paper

_UNREAD = Crops([])


@dataclass
class Intake:
    papers: dict[str, Row] = field(default_factory=dict)
    """The papers that this build has something to say about, by id."""
    pdfs: dict[str, SourcePdf] = field(default_factory=dict)
    """The PDF of each paper that came with one."""
    fresh: set[str] = field(default_factory=set)
    """The papers whose figures and scores are to be taken from the work store."""
    skipped: list[tuple[SourcePdf, Skip]] = field(default_factory=list)
    figureless: list[SourcePdf] = field(default_factory=list)


def take_in(arrivals: Listings, job: Job, reread: bool) -> Intake:
    """Unless `reread`, what the work store has of a released paper is taken on trust."""
    options, released = job.options, job.released
    intake = Intake(
        {
            i: described(released[i], guesses_of(released[i]), listed, license=options.license)
            for i, listed in arrivals.restated.items()
        }
    )
    settled = {} if options.rescore else {paper["pdf_sha256"]: paper for paper in released.values()}
    read: dict[str, tuple[SourcePdf, Crops]] = {}
    standing: dict[str, tuple[SourcePdf, Crops]] = {}
    done = count(1)
    crops = partial(crops_of, settings=job.recipe.extract, store=job.store)

    def unsettled() -> Iterator[SourcePdf]:
        """A released row stands, unread, unless its source says more or the work store lacks its images."""
        for pdf in arrivals.pdfs:
            paper = None if reread else settled.get(pdf.sha256)
            if paper and says_nothing_new(pdf, paper) and crops(pdf).looks_whole():
                standing[pdf.sha256] = pdf, _UNREAD
                job.progress("extract", next(done), arrivals.expected)
            else:
                yield pdf

    def extracted(executor: Executor) -> Iterator[tuple[Entry, Crops]]:
        results = extract_all(unsettled(), job.recipe.extract, job.store, executor, retry=options.rescore)
        for pdf, result in results:
            job.progress("extract", next(done), arrivals.expected)
            if isinstance(result, Skip):
                intake.skipped.append((pdf, result))
            elif pdf.sha256 not in read or pdf.name < read[pdf.sha256][0].name:
                read[pdf.sha256] = pdf, replace(result, figures=[])  # the figures wait on disk
                if pdf.sha256 not in settled:
                    intake.figureless += [] if result.figures else [pdf]
                    yield crops(pdf), result

    def without_pdf() -> Iterator[tuple[Entry, Crops]]:
        """To rescore a paper, its images in the work store will do."""
        for paper_id, paper in released.items() if options.rescore else ():
            if paper["pdf_sha256"] not in read and job.has_cropped(paper) and not job.has_scored(paper):
                entry = crops_entry(job.store, paper["extraction"])
                if (cropped := entry.read(Crops)) and all("stored_as" in f for f in cropped.figures):
                    intake.papers.setdefault(paper_id, paper)
                    intake.fresh.add(paper_id)
                    yield entry, cropped

    with _executor(job) as executor:
        papers = chain(extracted(executor), without_pdf())
        precisions = score_all(papers, job.recipe.classify, job.store, executor, job.progress)

    read = standing | read
    ids = identify({digest: (pdf, result.front) for digest, (pdf, result) in read.items()}, released)
    for digest, (pdf, result) in sorted(read.items(), key=lambda item: item[1][0].path.parts):
        paper_id = ids[digest]
        if result is _UNREAD:
            paper = intake.papers.get(paper_id, released[paper_id])
        else:
            before = intake.papers.get(paper_id) or released.get(paper_id) or _arriving(paper_id, pdf, job)
            paper = describe(before, pdf, result.front, options.license, job.recipe.licenses)
        if digest not in settled:
            intake.fresh.add(paper_id)
            paper["extraction"] = extraction_key(digest, job.recipe.extract)
            paper |= {"pages": result.pages, "problems": [*map(vars, result.problems)], "imported": False}
        intake.papers[paper_id], intake.pdfs[paper_id] = paper, pdf
    for paper_id in intake.fresh:
        paper = intake.papers[paper_id]
        precision = precisions[crops_entry(job.store, paper["extraction"])]
        intake.papers[paper_id] = paper | job.marks | {"precision": precision}
    intake.skipped.sort(key=lambda skipped: skipped[0].path)
    return intake


def _arriving(paper_id: str, pdf: SourcePdf, job: Job) -> Row:
    """A paper that is new to this release, with what was decided about it while it was in any."""
    corrections = job.decisions.corrections(pdf.sha256)
    if pdf.sha256 in job.before.withdrawn:
        corrections["license"] = job.before.withdrawn[pdf.sha256]
    return corrected(new_paper(paper_id), corrections)


def _executor(job: Job) -> AbstractContextManager[Executor]:
    if job.options.executor == "local":
        return nullcontext(LocalExecutor(job.options.workers))
    from diagrambank_builder.executors.ray.executor import ray_executor

    return ray_executor(job.options.address, job.options.workers, job.store.scratch, job.note, software)


@cache
def software() -> str:
    """What decides a crop's pixels. A node with other versions would file other results under one key."""
    return f"diagrambank {version('diagrambank')} (extractor {VERSION}) and PyMuPDF {version('pymupdf')}"
