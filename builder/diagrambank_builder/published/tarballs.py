"""Stream the images that are wanted out of the tarballs and into the work store, unpacking nothing."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from functools import partial

import fsspec
from more_itertools import map_reduce
from PIL import Image

from diagrambank_builder.crops import Cropped, crops_entry, keep
from diagrambank_builder.executors import Executor
from diagrambank_builder.extract.model import Settings
from diagrambank_builder.published.location import Location
from diagrambank_builder.published.records import Paper
from diagrambank_builder.store import EntryWriter, Store
from diagrambank_builder.workers import Failure
from diagrambank_release.images import on_white
from diagrambank_release.progress import Progress

MAX_IMAGE_BYTES = 64 * 2**20
MAX_SECONDS = 24 * 3600  # for one venue-year, which may be many gigabytes on a slow line


class _Unreadable(Exception):
    pass


def store_images(
    papers: Sequence[Paper], at: Location, store: Store, executor: Executor, progress: Progress
) -> list[str]:
    """A paper is stored as soon as its images have passed, so a rerun reads only unfinished venue-years.

    Gives a line for each tarball that could not be read to its end.
    """
    waiting = [
        paper
        for paper in papers
        if paper.tarballs <= at.tarballs.keys() and not crops_entry(store, paper.key).read(Cropped)
    ]
    years = map_reduce(waiting, lambda paper: (paper.stated["venue"], paper.stated["year"]))
    faults = []
    progress("tarballs", 0, len(years))
    results = executor.run(partial(_read_year, at, store), years.values(), MAX_SECONDS)
    for done, (year, fault) in enumerate(results, 1):
        progress("tarballs", done, len(years))
        if isinstance(fault, Failure):
            fault = f"{', '.join(sorted(_tarballs(year)))}: {fault.detail}"
        faults += [fault] if fault else []
    return sorted(faults)


def _tarballs(papers: Sequence[Paper]) -> set[str]:
    return {name for paper in papers for name in paper.tarballs}


def _read_year(at: Location, store: Store, papers: list[Paper]) -> str | None:
    owners = {figure["member"]: paper for paper in papers for figure in paper.figures}
    passed: dict[str, bytes] = {}
    try:
        for name in sorted(_tarballs(papers)):
            for member, image in _members(at.tarballs[name], owners):
                passed[member] = image
                if all(figure["member"] in passed for figure in owners[member].figures):
                    _store(owners[member], owners, passed, store)
    except _Unreadable as error:
        return f"{name}: {error}"
    while owners:  # the tarballs lack some of these papers' images
        _store(next(iter(owners.values())), owners, passed, store)
    return None


def _members(address: str, wanted: dict[str, Paper]) -> Iterator[tuple[str, bytes]]:
    streamed = {"block_size": 0} if address.startswith("hf://") else {}
    try:
        files, path = fsspec.url_to_fs(address)
        with (
            files.open(path, "rb", **streamed) as raw,
            gzip.open(raw) as stream,
            tarfile.open(fileobj=stream, mode="r|") as archive,
        ):
            while wanted and (member := archive.next()):
                name = member.name.removeprefix("./")
                if name in wanted and member.isfile() and member.size <= MAX_IMAGE_BYTES:
                    yield name, (archive.extractfile(member) or io.BytesIO()).read()
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise _Unreadable(f"it cannot be read to its end ({error})") from None


def _store(paper: Paper, owners: dict[str, Paper], passed: dict[str, bytes], store: Store) -> None:
    with crops_entry(store, paper.key).writing() as writer:
        writer.set_result(Cropped([f | _kept(writer, passed.pop(f["member"], b"")) for f in paper.figures]))
    for figure in paper.figures:
        owners.pop(figure["member"], None)


def _kept(writer: EntryWriter, png: bytes) -> dict[str, object]:
    try:
        image = Image.open(io.BytesIO(png), formats=["PNG"])
        if image.width * image.height > Settings.max_pixels:
            return {}
        pixels = on_white(image)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return {}  # counted with the images that are missing
    return keep(writer, pixels, png)
