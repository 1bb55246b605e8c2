"""Hash a file once, and know by its status that it is still the same."""

import hashlib
import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from diagrambank_common.files.atomic import sha256_of

# A file's times move in ticks, of two seconds on FAT. A write within the tick of the last would not show.
SETTLING_NS = 3 * 10**9


@dataclass(frozen=True)
class Hashes:
    known: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each file's status and SHA-256, by a hash of its path, which need not be text."""

    def of(self, path: Path) -> str:
        # Not `diagrambank.sha256`, whose module would make every worker import `datasets`.
        name = hashlib.sha256(bytes(path.absolute())).hexdigest()[:32]
        now, status = time.time_ns(), path.stat()
        before, digest = self.known.get(name, ("", ""))
        if before == _described(status):
            return digest
        digest = sha256_of(path)
        settled = max(status.st_mtime_ns, status.st_ctime_ns) < now - SETTLING_NS
        # On Windows, ctime is the file's birth, so an edit that puts the date back would not show.
        if settled and os.name == "posix" and _described(path.stat()) == _described(status):
            self.known[name] = _described(status), digest
        return digest


def _described(status: os.stat_result) -> str:
    """Programs set mtime as they please, but not ctime, which every write moves."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
