"""Hash a file once, and know by its status that it is still the same."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from diagrambank_release.files import sha256_of

# A file's times move in ticks, of two seconds on FAT. A write within the tick of the last would not show.
SETTLING_NS = 3 * 10**9


@dataclass(frozen=True)
class Hashes:
    known: dict[str, str] = field(default_factory=dict)
    """SHA-256 by the status that the file had."""

    def of(self, path: Path) -> str:
        now, status = time.time_ns(), path.stat()
        if digest := self.known.get(key := _key(path, status)):
            return digest
        digest = sha256_of(path)
        settled = max(status.st_mtime_ns, status.st_ctime_ns) < now - SETTLING_NS
        # On Windows, ctime is the file's birth, so a copy that keeps its date would not show.
        if settled and os.name == "posix" and _key(path, path.stat()) == key:
            self.known[key] = digest
        return digest


def _key(path: Path, status: os.stat_result) -> str:
    """Programs set mtime as they please, but not ctime, which every write moves."""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{path.absolute()}"
