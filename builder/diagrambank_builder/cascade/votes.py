"""Judges' answers. They cost money, so they are kept for good, apart from the cache."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from diagrambank import Row
from diagrambank_builder.cascade.settings import Endpoint, Judge, Settings
from diagrambank_release.errors import UserError

_TABLES = """
PRAGMA user_version = 1;
CREATE TABLE IF NOT EXISTS votes (
    pixels_sha256 TEXT, model TEXT, prompt TEXT, label TEXT NOT NULL,
    PRIMARY KEY (pixels_sha256, model, prompt)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS addresses (
    model TEXT, prompt TEXT, endpoint TEXT NOT NULL, PRIMARY KEY (model, prompt)
);
"""


@dataclass(frozen=True)
class Votes:
    db: sqlite3.Connection

    def answers(self, figure: Row, settings: Settings) -> dict[str, str]:
        """The labels that these judges have given this image, here or in the release."""
        if not settings.judges:
            return {}
        query = "SELECT model, prompt, label FROM votes WHERE pixels_sha256 = ?"
        labels = {
            (model, prompt): label
            for model, prompt, label in self.db.execute(query, [figure["pixels_sha256"]])
        }
        labels |= {(vote["model"], vote["prompt"]): vote["label"] for vote in figure["votes"]}
        return {
            name: labels[judge.identity]
            for name, judge in settings.judges.items()
            if judge.identity in labels
        }

    def add(self, pixels_sha256: str, judge: Judge, label: str) -> None:
        self.db.execute(
            "INSERT OR IGNORE INTO votes VALUES (?, ?, ?, ?)", [pixels_sha256, *judge.identity, label]
        )

    def remember(self, settings: Settings) -> None:
        """Note where the judges are, for later builds that inherit them from the release."""
        known = [(*j.identity, j.endpoint.model_dump_json()) for j in settings.judges.values() if j.endpoint]
        self.db.executemany("REPLACE INTO addresses VALUES (?, ?, ?)", known)

    def endpoint(self, judge: Judge) -> Endpoint | None:
        found = self.db.execute(
            "SELECT endpoint FROM addresses WHERE model = ? AND prompt = ?", judge.identity
        ).fetchone()
        return found and Endpoint.model_validate_json(found[0])


@contextmanager
def open_votes(work: Path) -> Iterator[Votes]:
    path = work / "votes.sqlite"
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.executescript(_TABLES)
            yield Votes(db)
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path} cannot be used ({error}). It holds paid votes: restore it, or move it away"
        ) from None
