"""Take PDFs in: extract and score what the work store lacks, and make each one a paper."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain

from diagrambank import Row
from diagrambank_builder.crops import Cropped, crops_entry
from diagrambank_builder.executors import Executor, LocalExecutor
from diagrambank_builder.extract.model import Skip
from diagrambank_builder.extracting import extract_all, extraction_key
from diagrambank_builder.job import Job
from diagrambank_builder.papers import describe, identify, restate
from diagrambank_builder.scoring import score_all, stored_scores
from diagrambank_builder.sources.incoming import Arrivals, Incoming
from diagrambank_builder.store import Entry


@dataclass
class Intake:
    papers: dict[str, Row] = field(default_factory=dict)
    """The papers that this build has something to say about, by id."""
    pdfs: dict[str, Incoming] = field(default_factory=dict)
    """The PDF of each paper that came with one."""
    fresh: set[str] = field(default_factory=set)
    """The papers whose figures and scores are to be taken from the work store."""
    skipped: list[tuple[Incoming, Skip]] = field(default_factory=list)


def take_in(arrivals: Arrivals, job: Job) -> Intake:
    options, released = job.options, job.released
    intake = Intake(
        {i: restate(released[i], stated, options.license) for i, stated in arrivals.restated.items()}
    )
    settled = set() if options.rescore else {paper["pdf_sha256"] for paper in released.values()}
    read: dict[str, tuple[Incoming, Cropped]] = {}

    def extracted(executor: Executor) -> Iterator[tuple[Entry, Cropped]]:
        results = extract_all(arrivals.pdfs, job.recipe.extract, job.store, executor, retry=options.rescore)
        for done, (pdf, result) in enumerate(results, 1):
            job.progress("extract", done, arrivals.expected)
            if isinstance(result, Skip):
                intake.skipped.append((pdf, result))
            elif pdf.sha256 not in read or pdf.name < read[pdf.sha256][0].name:
                read[pdf.sha256] = pdf, replace(result, figures=[])  # the figures wait on disk
                if pdf.sha256 not in settled:
                    yield crops_entry(job.store, extraction_key(pdf.sha256, job.recipe.extract)), result

    def without_pdf() -> Iterator[tuple[Entry, Cropped]]:
        """To rescore a paper, its images in the work store will do."""
        for paper_id, paper in released.items() if options.rescore else ():
            if paper["pdf_sha256"] not in read and job.has_cropped(paper) and not job.has_scored(paper):
                entry = crops_entry(job.store, paper["extraction"])
                if (cropped := entry.read(Cropped)) and all("stored_as" in f for f in cropped.figures):
                    intake.papers.setdefault(paper_id, paper)
                    intake.fresh.add(paper_id)
                    yield entry, cropped

    with _executor(job) as executor:
        papers = chain(extracted(executor), without_pdf())
        score_all(papers, job.recipe.classify, job.store, executor, job.progress)

    ids = identify({digest: (pdf, result.front) for digest, (pdf, result) in read.items()}, released)
    for digest, (pdf, result) in sorted(read.items(), key=lambda item: item[1][0].path):
        paper_id = ids[digest]
        paper = describe(paper_id, pdf, result.front, released.get(paper_id), options.license)
        if digest not in settled:
            intake.fresh.add(paper_id)
            paper["extraction"] = extraction_key(digest, job.recipe.extract)
            paper |= {"pages": result.pages, "problems": [*map(vars, result.problems)], "imported": False}
        intake.papers[paper_id], intake.pdfs[paper_id] = paper, pdf
    for paper_id in intake.fresh:
        intake.papers[paper_id] = _as_scored(intake.papers[paper_id], job)
    intake.skipped.sort(key=lambda skipped: skipped[0].path)
    return intake


def _executor(job: Job) -> AbstractContextManager[Executor]:
    if job.options.executor == "local":
        return nullcontext(LocalExecutor(job.options.workers))
    from diagrambank_builder.cluster.executor import ray_executor

    return ray_executor(job)


def _as_scored(paper: Row, job: Job) -> Row:
    cropped = crops_entry(job.store, paper["extraction"]).read(Cropped)
    scored = cropped and stored_scores(job.store, cropped, job.recipe.classify)
    return paper | {
        "recipe": job.recipe.id,
        "scoring": job.recipe.scoring,
        "precision": scored and scored.precision,
    }
