"""One typed result and some numbered files in a zip, whose checksums reveal damage."""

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
from diagrambank_common.files.atomic import replacing

T = TypeVar("T")
_DAMAGE = (BadZipFile, KeyError, ValueError, EOFError, NotImplementedError, RuntimeError, OSError, zlib.error)
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class Archive:
    path: Path
    scratch: Path | None = None

    def looks_whole(self) -> bool:
        """A tenth of the cost of reading it, which alone finds all damage."""
        return is_zipfile(self.path)

    def read(self, kind: type[T]) -> T | None:
        try:
            with ZipFile(self.path) as archive:
                return _adapter(kind).validate_json(archive.read("result.json"))
        except _DAMAGE:
            return None

    def files(self, numbers: Sequence[int]) -> list[bytes]:
        try:
            with ZipFile(self.path) as archive:
                return [archive.read(str(number)) for number in numbers]
        except _DAMAGE:
            self.path.unlink(missing_ok=True)
            raise UserError(
                f"{self.path} was damaged and has been removed: run this again to remake it"
            ) from None

    @contextmanager
    def writing(self) -> Iterator["ArchiveWriter"]:
        with (
            replacing(self.path, scratch=self.scratch, durable=False) as file,
            ZipFile(file, "w") as archive,
        ):
            yield ArchiveWriter(archive)

    def write(self, result: object) -> None:
        with self.writing() as writer:
            writer.set_result(result)


@dataclass(frozen=True)
class ArchiveWriter:
    archive: ZipFile

    def add_file(self, data: bytes) -> int:
        number = len(self.archive.infolist())
        self.archive.writestr(str(number), data)
        return number

    def set_result(self, result: object) -> None:
        self.archive.writestr("result.json", _adapter(type(result)).dump_json(result))
