"""The work store's cache: each stage's result for each paper, under a key made of its input and settings.

Everything under `cache/` can be made again, so a damaged entry counts as a missing one.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from diagrambank_common.errors import UserError
from diagrambank_common.files.archive import Archive
from diagrambank_common.files.atomic import locked
from diagrambank_common.files.hashes import Hashes

_as_json = json.JSONEncoder(sort_keys=True).encode


def key_of(*parts: Any) -> str:
    return hashlib.sha256(_as_json(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Store:
    folder: Path

    @cached_property
    def scratch(self) -> Path:
        return self.folder / "cache" / "tmp"

    def entry(self, stage: str, key: str) -> Archive:
        return Archive(self.folder / f"cache/{stage}/{key[:2]}/{key}.zip", self.scratch)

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
