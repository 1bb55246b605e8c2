"""The extract stage of a build: from PDFs to figures in the work store."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from diagrambank_builder.executors.local import Executor
from diagrambank_builder.executors.workers import Failure
from diagrambank_builder.extract.crops import Crops, crops_entry, keep
from diagrambank_builder.extract.model import VERSION, Settings, Skip
from diagrambank_builder.store import Store, key_of
from diagrambank_common.files.archive import Archive


class _HashedPdf(Protocol):
    @property
    def path(self) -> Path: ...
    @property
    def sha256(self) -> str: ...


Pdf = TypeVar("Pdf", bound=_HashedPdf)


def extraction_key(pdf_sha256: str, settings: Settings, version: int = VERSION) -> str:
    return key_of(pdf_sha256, version, settings.dpi, settings.max_pixels)


def crops_of(pdf: _HashedPdf, settings: Settings, store: Store) -> Archive:
    return crops_entry(store, extraction_key(pdf.sha256, settings))


def extract_all(
    pdfs: Iterable[Pdf], settings: Settings, store: Store, executor: Executor, retry: bool
) -> Iterator[tuple[Pdf, Crops | Skip]]:
    """Each PDF's figures, extracted only if the store lacks them. `retry` forgets earlier skips."""
    stored: list[Pdf] = []
    again: list[Pdf] = []  # damaged, or to be retried

    def skips(pdf: Pdf, stage: str = "skips") -> Archive:
        return store.entry(stage, key_of(pdf.sha256, VERSION, asdict(settings)))

    def missing() -> Iterator[Pdf]:
        for pdf in pdfs:
            if crops_of(pdf, settings, store).path.exists() or skips(pdf).path.exists():
                stored.append(pdf)
            else:
                yield pdf

    def extracted(waiting: Iterable[Pdf]) -> Iterator[tuple[Pdf, Crops | Skip]]:
        for pdf, result in executor.run(partial(_extract, settings, store), waiting, settings.max_seconds):
            if isinstance(result, Failure):
                result = Skip(result.reason, result.detail)
            # A crash or a read error may pass, so those are tried again. So may a timeout, on a machine
            # that stalled, but it gets only one more try: it would slow every rerun.
            if isinstance(result, Skip) and result.reason not in ("crashed", "unreadable"):
                first_timeout = result.reason == "timeout" and not skips(pdf, "timeouts").read(Skip)
                skips(pdf, "timeouts" if first_timeout else "skips").write(result)
            yield pdf, result

    yield from extracted(missing())
    for pdf in stored:
        if result := crops_of(pdf, settings, store).read(Crops) or (None if retry else skips(pdf).read(Skip)):
            yield pdf, result
        else:
            again.append(pdf)
    if again:
        yield from extracted(again)


def _extract(settings: Settings, store: Store, pdf: _HashedPdf) -> Crops | Skip | Failure:
    from diagrambank_builder.extract.paper import extract_pdf  # only workers need PyMuPDF

    entry = crops_of(pdf, settings, store)
    with entry.writing() as writer:
        found = extract_pdf(pdf.path, settings, partial(keep, writer))
        if not isinstance(found, Skip):
            figures = [figure.pop("image") | figure for figure in map(asdict, found.figures)]
            writer.set_result(cropped := Crops(figures, found.front, found.pages, found.problems))
            return cropped
    entry.path.unlink(missing_ok=True)
    # That it cannot be read may be this worker's fault.
    return Failure(found.reason, found.detail) if found.reason == "unreadable" else found
