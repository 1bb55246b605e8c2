"""Extract the PDFs of a build, and remember what came of each."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace

from diagrambank_builder.executors.local import Executor
from diagrambank_builder.extract.crops import Crops, crops_entry
from diagrambank_builder.extract.model import Skip
from diagrambank_builder.extract.stage import crops_of, extract_all
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.pipeline.papers.identity import says_nothing_new
from diagrambank_builder.sources.base import Gathered, SourcePdf
from diagrambank_common.files.archive import Archive


@dataclass
class Reading:
    job: Job
    read: dict[str, tuple[SourcePdf, Crops]] = field(default_factory=dict)
    """By hash. The figures themselves wait on disk."""
    unread: dict[str, SourcePdf] = field(default_factory=dict)
    """Released PDFs of which there is nothing new to learn, by hash."""
    new: set[str] = field(default_factory=set)
    """The hashes of those that are read and are to be scored: the unreleased, or all under --rescore."""
    rescored: list[str] = field(default_factory=list)
    """Released papers that came without their PDF, and are scored again from their stored images."""
    skipped: list[tuple[SourcePdf, Skip]] = field(default_factory=list)
    figureless: list[SourcePdf] = field(default_factory=list)

    def extract(self, gathered: Gathered, executor: Executor) -> Iterator[tuple[Archive, Crops]]:
        """The figures to be scored, paper by paper, while other PDFs are still downloaded and extracted."""
        job = self.job
        scored = (
            {} if job.options.rescore else {paper["pdf_sha256"]: paper for paper in job.released.values()}
        )
        pdfs = (
            pdf
            for pdf in gathered.pdfs
            if gathered.lookup.may_say_more(pdf) or self._must_read(pdf, scored.get(pdf.sha256))
        )
        results = extract_all(pdfs, job.recipe.extract, job.store, executor, retry=job.options.rescore)
        for done, (pdf, result) in enumerate(results, 1):
            job.progress("extract", done + len(self.unread), gathered.expected)
            if isinstance(result, Skip):
                self.skipped.append((pdf, result))
            elif pdf.sha256 not in self.read or self._order(pdf) < self._order(self.read[pdf.sha256][0]):
                described = gathered.lookup.completed(pdf, asdict(result.front))
                self.read[pdf.sha256] = described, replace(result, figures=[])
                if pdf.sha256 not in scored:
                    self.new.add(pdf.sha256)
                    if not result.figures:
                        self.figureless.append(pdf)
                    yield crops_of(pdf, job.recipe.extract, job.store), result
        self.skipped.sort(key=lambda skipped: skipped[0].path)
        for line in gathered.lookup.notes():
            job.note(line)
        if job.options.rescore:
            yield from self._stored()

    def _order(self, pdf: SourcePdf) -> tuple[bool, bool, str]:
        """Of two copies of a PDF, a service's has the better credit, but one that withholds comes first."""
        withholds = "license" in pdf.columns and not self.job.recipe.licenses.permits(pdf.columns["license"])
        return not withholds, pdf.is_local, pdf.name

    def _must_read(self, pdf: SourcePdf, released: dict | None) -> bool:
        """A released paper stands, unless its source says more or the work store may lack its images."""
        job, options, before = self.job, self.job.options, self.job.target.manifest
        same_gate = before and (before.kind, before.licenses) == (
            job.target.kind(options.private),
            job.recipe.licenses,
        )
        needs_no_image = same_gate and not (options.license or options.overrule or options.restore)
        if (
            released
            and needs_no_image
            and says_nothing_new(pdf, released)
            and crops_of(pdf, job.recipe.extract, job.store).looks_whole()
        ):
            self.unread[pdf.sha256] = pdf
            return False
        return True

    def _stored(self) -> Iterator[tuple[Archive, Crops]]:
        job = self.job
        for paper_id, paper in job.released.items():
            if paper["pdf_sha256"] not in self.read and job.has_cropped(paper) and not job.has_scored(paper):
                archive = crops_entry(job.store, paper["extraction"])
                if (crops := archive.read(Crops)) and all("stored_as" in f for f in crops.figures):
                    self.rescored.append(paper_id)
                    yield archive, crops
