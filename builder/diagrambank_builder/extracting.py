"""The extract stage of a build: from PDFs to figures in the work store."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial

from diagrambank_builder.crops import Cropped, crops_entry, keep
from diagrambank_builder.executors import Executor, Failure
from diagrambank_builder.extract.model import VERSION, Settings, Skip
from diagrambank_builder.sources.incoming import Incoming
from diagrambank_builder.store import Entry, Store, key_of


def extraction_key(pdf_sha256: str, settings: Settings) -> str:
    return key_of(pdf_sha256, VERSION, settings.dpi, settings.max_pixels)


def extract_all(
    pdfs: Iterable[Incoming], settings: Settings, store: Store, executor: Executor, retry: bool
) -> Iterator[tuple[Incoming, Cropped | Skip]]:
    """Each PDF's figures, extracted only if the store lacks them. `retry` forgets earlier skips."""
    stored: list[Incoming] = []

    def skips(pdf: Incoming) -> Entry:
        return store.entry("skips", key_of(pdf.sha256, VERSION, asdict(settings)))

    def result_of(pdf: Incoming) -> Cropped | Skip | None:
        figures = crops_entry(store, extraction_key(pdf.sha256, settings)).read(Cropped)
        return figures or (None if retry else skips(pdf).read(Skip))

    def missing() -> Iterator[Incoming]:
        for pdf in pdfs:
            if result_of(pdf):
                stored.append(pdf)
            else:
                yield pdf

    for pdf, result in executor.run(partial(_extract, settings, store), missing(), settings.max_seconds):
        if isinstance(result, Failure):
            result = Skip(result.reason, result.detail)
        # A crash or a read error may pass, so those are tried again. A timeout would slow every rerun.
        if isinstance(result, Skip) and result.reason not in ("crashed", "unreadable"):
            skips(pdf).write(result)
        yield pdf, result
    for pdf in stored:
        yield pdf, result_of(pdf) or Skip("unreadable", "the work store was cleared during the build")


def _extract(settings: Settings, store: Store, pdf: Incoming) -> Cropped | Skip:
    from diagrambank_builder.extract.paper import extract_pdf  # only workers need PyMuPDF

    with crops_entry(store, extraction_key(pdf.sha256, settings)).writing() as writer:
        found = extract_pdf(pdf.path, settings, partial(keep, writer))
        if isinstance(found, Skip):
            return found
        figures = [figure.pop("image") | figure for figure in map(asdict, found.figures)]
        writer.set_result(cropped := Cropped(figures, found.front, found.pages, found.problems))
        return cropped
