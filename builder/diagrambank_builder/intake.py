"""Take PDFs in: extract and score what the work store lacks, and make each one a paper."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from diagrambank import Row
from diagrambank_builder.executors import LocalExecutor
from diagrambank_builder.extract.model import Skip
from diagrambank_builder.extracting import Figures, extract_all, extraction_key, figures_entry
from diagrambank_builder.options import Options
from diagrambank_builder.papers import describe, identify
from diagrambank_builder.progress import Progress
from diagrambank_builder.recipe import Recipe
from diagrambank_builder.scoring import score_all, stored_scores
from diagrambank_builder.sources.incoming import Incoming
from diagrambank_builder.store import Entry, Store


@dataclass
class Intake:
    papers: list[tuple[Incoming, Row]] = field(default_factory=list)
    fresh: set[str] = field(default_factory=set)
    """The papers whose figures and scores are new to the release."""
    skipped: list[tuple[Incoming, Skip]] = field(default_factory=list)


def take_in(
    pdfs: Sequence[Incoming],
    released: Mapping[str, Row],
    recipe: Recipe,
    store: Store,
    options: Options,
    progress: Progress,
) -> Intake:
    intake = Intake()
    settled = set() if options.rescore else {paper["pdf_sha256"] for paper in released.values()}
    read: dict[str, Figures] = {}

    def entry_of(digest: str) -> Entry:
        return figures_entry(store, extraction_key(digest, recipe.extract))

    def to_score() -> Iterator[tuple[Entry, Figures]]:
        results = extract_all(pdfs, recipe.extract, store, LocalExecutor(options.workers), options.rescore)
        for done, (pdf, result) in enumerate(results, 1):
            progress("extract", done, len(pdfs))
            if isinstance(result, Skip):
                intake.skipped.append((pdf, result))
                continue
            read[pdf.sha256] = replace(result, figures=[])  # the figures wait on disk
            if pdf.sha256 not in settled:
                yield entry_of(pdf.sha256), result

    score_all(to_score(), recipe.classify, store, options.workers, progress)

    by_hash = {pdf.sha256: pdf for pdf in pdfs}
    ids = identify({digest: result.front for digest, result in read.items()}, by_hash, released)
    for pdf in pdfs:
        if pdf.sha256 not in read:
            continue
        paper_id, result = ids[pdf.sha256], read[pdf.sha256]
        paper = describe(paper_id, pdf, result.front, released.get(paper_id), options.license)
        if pdf.sha256 in settled:
            paper = released[paper_id] | paper
        else:
            intake.fresh.add(paper_id)
            scored = stored_scores(store, entry_of(pdf.sha256).read(Figures) or result, recipe.classify)
            paper |= {
                "pages": result.pages,
                "imported": False,
                "problems": [vars(problem) for problem in result.problems],
                "recipe": recipe.id,
                "precision": scored and scored.precision,
                "extraction": extraction_key(pdf.sha256, recipe.extract),
                "scoring": recipe.scoring,
            }
        intake.papers.append((pdf, paper))
    intake.skipped.sort(key=lambda skipped: skipped[0].path)
    return intake
