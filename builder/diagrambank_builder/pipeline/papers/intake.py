"""Make a paper of each PDF that a build has read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from diagrambank import Row
from diagrambank_builder.extract.crops import crops_entry
from diagrambank_builder.extract.stage import extraction_key
from diagrambank_builder.metadata.inverted_names import with_names_as_printed
from diagrambank_builder.metadata.rights import outranking
from diagrambank_builder.pipeline.papers.identity import describe, identify
from diagrambank_builder.pipeline.papers.reading import Reading
from diagrambank_builder.sources.base import Gathered, SourcePdf
from diagrambank_common.files.archive import Archive
from diagrambank_release.metadata.provenance import corrected, described, guesses_of, new_paper


@dataclass
class Intake:
    papers: dict[str, Row] = field(default_factory=dict)
    """The papers that this build has something to say about, by id."""
    pdfs: dict[str, SourcePdf] = field(default_factory=dict)
    """The PDF of each paper that came with one."""
    fresh: set[str] = field(default_factory=set)
    """The papers whose figures and scores are to be taken from the work store."""
    reread: set[str] = field(default_factory=set)
    """Released papers that a later extractor has read. They keep their figures, and gain its new columns."""


def describe_papers(gathered: Gathered, reading: Reading, precisions: Mapping[Archive, str | None]) -> Intake:
    job, intake = reading.job, Intake(fresh=set(reading.rescored))
    released, license = job.released, job.options.license
    intake.papers = {paper_id: released[paper_id] for paper_id in reading.rescored}
    for paper_id, listed in gathered.relisted.items():
        intake.papers[paper_id] = described(
            released[paper_id], guesses_of(released[paper_id]), listed, {}, license
        )
    for paper_id, paper in released.items() if reading.unread else ():
        if pdf := reading.unread.get(paper["pdf_sha256"]):
            intake.papers.setdefault(paper_id, paper)
            intake.pdfs[paper_id] = pdf

    read = {digest: (pdf, crops.front) for digest, (pdf, crops) in reading.read.items()}
    ids = identify(read, released, intake.pdfs)
    for digest, (pdf, crops) in sorted(reading.read.items(), key=lambda item: item[1][0].path.parts):
        paper_id, key = ids[digest], extraction_key(digest, job.recipe.extract)
        before = intake.papers.get(paper_id) or released.get(paper_id)
        before = before or corrected(new_paper(paper_id), job.decisions.corrections(digest))
        corrections = outranking(pdf.corrections, gathered.corrected.get(paper_id, {}))
        authors = crops.front.authors or before["authors"]
        pdf = replace(
            pdf,
            listed=pdf.listed and with_names_as_printed(pdf.listed, authors),
            corrections=with_names_as_printed(corrections, authors),
        )
        paper = describe(before, pdf, crops.front, license, job.recipe.licenses)
        if digest in reading.new:
            intake.fresh.add(paper_id)
            problems = [*map(vars, crops.problems)]
            paper |= {"extraction": key, "pages": crops.pages, "problems": problems, "imported": False}
        elif paper["extraction"] != key:
            intake.reread.add(paper_id)
        intake.papers[paper_id], intake.pdfs[paper_id] = paper, pdf

    for paper_id in gathered.corrected.keys() - ids.values():
        before = intake.papers.get(paper_id) or released[paper_id]
        intake.papers[paper_id] = corrected(
            before, with_names_as_printed(gathered.corrected[paper_id], before["authors"])
        )

    for paper_id in intake.fresh:
        precision = precisions[crops_entry(job.store, intake.papers[paper_id]["extraction"])]
        intake.papers[paper_id] = intake.papers[paper_id] | job.marks | {"precision": precision}
    return intake
