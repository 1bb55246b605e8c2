"""Hashing files, and writing them whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from filelock import FileLock, Timeout

from diagrambank_common.errors import NO_ROOM, UserError


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """A write that fails for want of room does not say which disk is full."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM and not error.filename:
            error.filename = str(path)
        raise


@contextmanager
def replacing(path: Path, *, scratch: Path | None = None, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place once it is complete. Until then it lies in `scratch`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not the process id, which containers on one shared disk have in common.
    partial = (scratch or path.parent) / f".{path.name}.{token_hex(4)}.partial"
    try:
        with writing_to(path), partial.open("w+b") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder against other commands. The lock ends with the process, however that ends."""
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"another diagrambank command is using {folder}: wait for it to finish") from None
    with lock:
        yield
