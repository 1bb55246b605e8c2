"""The work store's cache: each stage's result for each paper, under a key made of its input and settings.

Everything under `cache/` can be made again, so a damaged entry counts as a missing one.
"""

import hashlib
import json
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile, is_zipfile

from pydantic import TypeAdapter

from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import locked, replacing
from diagrambank_common.files.hashes import Hashes

T = TypeVar("T")
_DAMAGE = (BadZipFile, KeyError, ValueError, EOFError, NotImplementedError, RuntimeError, OSError, zlib.error)
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
_as_json = json.JSONEncoder(sort_keys=True).encode


def key_of(*parts: Any) -> str:
    return hashlib.sha256(_as_json(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Entry:
    """One result and its images, as a zip file, whose checksums reveal damage."""

    path: Path

    def looks_whole(self) -> bool:
        """A tenth of the cost of reading it, which alone finds all damage."""
        return is_zipfile(self.path)

    def read(self, kind: type[T]) -> T | None:
        try:
            with ZipFile(self.path) as archive:
                return _adapter(kind).validate_json(archive.read("result.json"))
        except _DAMAGE:
            return None

    def images(self, numbers: Sequence[int]) -> list[bytes]:
        try:
            with ZipFile(self.path) as archive:
                return [archive.read(str(number)) for number in numbers]
        except _DAMAGE:
            self.path.unlink(missing_ok=True)
            raise UserError(
                f"{self.path} was damaged and has been removed: run this again to remake it"
            ) from None

    @contextmanager
    def writing(self) -> Iterator["EntryWriter"]:
        with (
            replacing(self.path, scratch=self.path.parents[2] / "tmp", durable=False) as file,
            ZipFile(file, "w") as archive,
        ):
            yield EntryWriter(archive)

    def write(self, result: object) -> None:
        with self.writing() as writer:
            writer.set_result(result)


@dataclass(frozen=True)
class EntryWriter:
    archive: ZipFile

    def add_image(self, image: bytes) -> int:
        number = len(self.archive.infolist())
        self.archive.writestr(str(number), image)
        return number

    def set_result(self, result: object) -> None:
        self.archive.writestr("result.json", _adapter(type(result)).dump_json(result))


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def scratch(self) -> Path:
        return self.folder / "cache" / "tmp"

    def entry(self, stage: str, key: str) -> Entry:
        return Entry(self.folder / f"cache/{stage}/{key[:2]}/{key}.zip")

    @contextmanager
    def hashes(self) -> Iterator[Hashes]:
        """The hashes of the user's PDFs, which would take minutes to make again for a large folder."""
        entry = self.entry("hashes", key_of("pdfs"))
        hashes = entry.read(Hashes) or Hashes()
        before = dict(hashes.known)
        try:
            yield hashes
        finally:
            if hashes.known != before:
                entry.write(hashes)

    @contextmanager
    def held(self, out: Path) -> Iterator[None]:
        """Keep other commands out while this one writes to `out`, and clear what a killed one left."""
        if self.folder.resolve().is_relative_to(out.resolve()):
            raise UserError(
                f"the work store would lie inside the release {out}: name another --out or --work"
            )
        if not self.folder.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / ".gitignore").write_text("*\n")  # it holds images that may not be shared
        with locked(self.folder):
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(parents=True, exist_ok=True)
            yield
