"""The extract stage of a build: from PDFs to figures in the work store."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial

from PIL.Image import Image

from diagrambank_builder.executors import Executor, Failure
from diagrambank_builder.extract.model import VERSION, Extraction, Settings, Skip
from diagrambank_builder.sources.incoming import Incoming
from diagrambank_builder.store import Entry, EntryWriter, Store, key_of


@dataclass(frozen=True)
class Crop:
    number: int  # its place among the entry's images
    width: int
    height: int
    image_size: int
    image_hash: str
    pixels_sha256: str


Figures = Extraction[Crop]


def extraction_key(pdf_sha256: str, settings: Settings) -> str:
    return key_of(pdf_sha256, VERSION, settings.dpi, settings.max_pixels)


def figures_entry(store: Store, key: str) -> Entry:
    return store.entry("figures", key)


def extract_all(
    pdfs: Iterable[Incoming], settings: Settings, store: Store, executor: Executor, retry: bool
) -> Iterator[tuple[Incoming, Figures | Skip]]:
    """Each PDF's figures, extracted only if the store lacks them. `retry` forgets earlier skips."""
    stored: list[Incoming] = []

    def skips(pdf: Incoming) -> Entry:
        return store.entry("skips", key_of(pdf.sha256, VERSION, asdict(settings)))

    def result_of(pdf: Incoming) -> Figures | Skip | None:
        figures = figures_entry(store, extraction_key(pdf.sha256, settings)).read(Figures)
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


def _extract(settings: Settings, store: Store, pdf: Incoming) -> Figures | Skip:
    from diagrambank_builder.extract.paper import extract_pdf  # only workers need PyMuPDF

    with figures_entry(store, extraction_key(pdf.sha256, settings)).writing() as writer:
        result = extract_pdf(pdf.path, settings, partial(_keep, writer))
        if not isinstance(result, Skip):
            writer.set_result(result)
        return result


def _keep(writer: EntryWriter, image: Image) -> Crop:
    from diagrambank_builder.extract.render import encode
    from diagrambank_release.fingerprint import fingerprint

    data = encode(image)
    # Paid votes are keyed by the pixels, so that they outlive a change of encoder.
    pixels = hashlib.sha256(f"{image.size}".encode() + image.tobytes()).hexdigest()
    return Crop(writer.add_image(data), *image.size, len(data), fingerprint(image), pixels)
