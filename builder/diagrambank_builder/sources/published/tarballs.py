"""Take the images that are wanted into the work store, from the tarballs or from their unpacked files."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import fsspec
from more_itertools import map_reduce
from PIL import Image

from diagrambank_builder.executors.local import Executor
from diagrambank_builder.executors.workers import Failure
from diagrambank_builder.extract.crops import Crops, crops_entry, keep
from diagrambank_builder.extract.model import Settings
from diagrambank_builder.sources.published.location import Location
from diagrambank_builder.sources.published.records import Paper, tarball_of
from diagrambank_builder.store import Store
from diagrambank_common.files.archive import ArchiveWriter
from diagrambank_common.images import on_white
from diagrambank_common.progress import Progress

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
    waiting = [paper for paper in papers if _has_more(at, paper, store)]
    years = map_reduce(waiting, lambda paper: (paper.stated["venue"], paper.stated["year"]))
    faults = []
    progress("tarballs", 0, len(years))
    results = executor.run(partial(_read_year, at, store), years.values(), MAX_SECONDS)
    for done, (year, fault) in enumerate(results, 1):
        progress("tarballs", done, len(years))
        if isinstance(fault, Failure):
            fault = f"{', '.join(_tarballs(at, year)) or at.rows.parent}: {fault.detail}"
        faults += [fault] if fault else []
    return sorted(faults)


def _has_more(at: Location, paper: Paper, store: Store) -> bool:
    """Whether images that the work store awaits are here. A download may have been under way last time."""
    stored = crops_entry(store, paper.key).read(Crops)
    figures = stored.figures if stored else paper.figures
    awaited = {figure["member"] for figure in figures if not stored or figure.get("awaited")}
    if not awaited:
        return False
    here = _packed(at, paper) | {figure["member"] for figure in figures if at.unpacked(figure["member"])}
    return bool(here & awaited) and all(f["member"] in here for f in figures if "stored_as" in f)


def _packed(at: Location, paper: Paper) -> set[str]:
    """A tarball that is still here outranks its files, since unpacking them may have been cut short."""
    return {figure["member"] for figure in paper.figures if tarball_of(figure["member"]) in at.tarballs}


def _tarballs(at: Location, papers: Sequence[Paper]) -> list[str]:
    return sorted({tarball_of(member) for paper in papers for member in _packed(at, paper)})


def _read_year(at: Location, store: Store, papers: list[Paper]) -> str | None:
    owners = {figure["member"]: paper for paper in papers for figure in paper.figures}
    passed: dict[str, bytes] = {}
    try:
        for name in _tarballs(at, papers):
            for member, image in _members(at.tarballs[name], owners):
                passed[member] = image
                if _packed(at, owners[member]) <= passed.keys():
                    _store(at, owners[member], owners, passed, store)
    except _Unreadable as error:
        return f"{name}: {error}"
    while owners:  # these are unpacked, or the tarballs lack some of their images
        _store(at, next(iter(owners.values())), owners, passed, store)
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


def _unpacked(at: Location, member: str) -> bytes:
    with suppress(OSError):
        if (path := at.unpacked(member)) and path.stat().st_size <= MAX_IMAGE_BYTES:
            return path.read_bytes()
    return b""


def _store(
    at: Location, paper: Paper, owners: dict[str, Paper], passed: dict[str, bytes], store: Store
) -> None:
    packed = _packed(at, paper)

    def image(member: str) -> dict[str, object]:
        if member in packed:
            return _kept(writer, passed.pop(member, b""))
        return _kept(writer, _unpacked(at, member)) or {"awaited": True}

    with crops_entry(store, paper.key).writing() as writer:
        writer.set_result(Crops([figure | image(figure["member"]) for figure in paper.figures]))
    for figure in paper.figures:
        owners.pop(figure["member"], None)


def _kept(writer: ArchiveWriter, png: bytes) -> dict[str, object]:
    try:
        image = Image.open(io.BytesIO(png), formats=["PNG"])
        if image.width * image.height > Settings.max_pixels:
            return {}
        pixels = on_white(image)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return {}  # counted with the images that are missing
    return keep(writer, pixels, png)
