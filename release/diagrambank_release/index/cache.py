"""Where a release's index lies, and the embeddings and thumbnails that outlive each segment of it."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Set
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from diagrambank import sha256
from diagrambank_common.errors import UserError

THUMBNAIL = "thumbnail"


def homes(release: Path) -> tuple[Path, Path]:
    """An index lies in its release, or in the user's cache if the release is read-only."""
    return release / ".index", user_cache_path("diagrambank") / sha256(bytes(release.resolve()))[:16]


def home_of(release: Path) -> Path:
    inside, outside = homes(release)
    return inside if os.access(inside if inside.exists() else release, os.W_OK) else outside


@dataclass(frozen=True)
class Cache:
    """Bytes by what made them (a model at a revision) and the hash of what they were made from."""

    home: Path

    def keys(self, maker: str) -> set[str]:
        with self._open() as db:
            return {key for (key,) in db.execute("SELECT key FROM made WHERE maker = ?", [maker])}

    def lacking(self, maker: str, keys: Iterable[str]) -> set[str]:
        with self._open() as db:
            query = "SELECT 1 FROM made WHERE maker = ? AND key = ?"
            return {key for key in keys if not db.execute(query, [maker, key]).fetchone()}

    def get(self, maker: str, keys: Iterable[str]) -> list[bytes]:
        with self._open() as db:
            query = "SELECT data FROM made WHERE maker = ? AND key = ?"
            return [data for key in keys for (data,) in db.execute(query, [maker, key])]

    def put(self, made: Iterable[tuple[str, str, bytes]]) -> None:
        with self._open() as db:
            db.executemany("INSERT OR REPLACE INTO made VALUES (?, ?, ?)", made)

    def keep_only(self, keys: Set[str]) -> None:
        with self._open() as db:
            gone = [(at,) for at, key in db.execute("SELECT rowid, key FROM made") if key not in keys]
            db.executemany("DELETE FROM made WHERE rowid = ?", gone)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.home / "cache.sqlite", timeout=60)) as db, db:
                db.execute("PRAGMA secure_delete = ON")  # or a deleted thumbnail stays in the file
                db.execute("CREATE TABLE IF NOT EXISTS made (maker, key, data, PRIMARY KEY (maker, key))")
                yield db
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"cannot use the index ({error}): remove {self.home}, and it is made anew"
            ) from None
