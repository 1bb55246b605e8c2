"""Judges' answers. They cost money, so they are kept for good, apart from the cache."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from diagrambank import Row
from diagrambank_builder.cascade.settings import Endpoint, Judge, Settings
from diagrambank_builder.classify.settings import LABELS
from diagrambank_common.errors import UserError

_TABLES = """
CREATE TABLE IF NOT EXISTS votes (
    pixels_sha256 TEXT, model TEXT, prompt TEXT, label TEXT NOT NULL,
    PRIMARY KEY (pixels_sha256, model, prompt)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS addresses (
    model TEXT, prompt TEXT, endpoint TEXT NOT NULL, PRIMARY KEY (model, prompt)
);
PRAGMA user_version = 1;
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
            if label in LABELS  # SQLite keeps no checksums, but no damage turns one label into another
        }
        return _by_judge(labels, settings) | released_answers(figure, settings)

    def label(self, key: str, judge: Judge) -> str | None:
        query = "SELECT label FROM votes WHERE pixels_sha256 = ? AND model = ? AND prompt = ?"
        return next((label for (label,) in self.db.execute(query, [key, *judge.identity])), None)

    def add(self, pixels_sha256: str, judge: Judge, label: str) -> None:
        self.db.execute("REPLACE INTO votes VALUES (?, ?, ?, ?)", [pixels_sha256, *judge.identity, label])

    def check(self) -> None:
        """Damage can hide votes, which would then be paid for again."""
        if (fault := self.db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(fault)

    def remember(self, settings: Settings) -> None:
        """Note where the judges are, for later builds that inherit them from the release."""
        for judge in settings.judges.values():
            if judge.endpoint and judge.endpoint != self.endpoint(judge):
                address = [*judge.identity, judge.endpoint.model_dump_json()]
                self.db.execute("REPLACE INTO addresses VALUES (?, ?, ?)", address)

    def endpoint(self, judge: Judge) -> Endpoint | None:
        found = self.db.execute(
            "SELECT endpoint FROM addresses WHERE model = ? AND prompt = ?", judge.identity
        ).fetchone()
        with suppress(ValidationError):  # a recipe can name it again
            return found and Endpoint.model_validate_json(found[0])
        return None


def released_answers(figure: Row, settings: Settings) -> dict[str, str]:
    """The labels of these judges that the row itself carries."""
    return _by_judge({(vote["model"], vote["prompt"]): vote["label"] for vote in figure["votes"]}, settings)


def _by_judge(labels: dict[tuple[str, str], str], settings: Settings) -> dict[str, str]:
    judges = settings.judges.items() if labels else ()  # most figures have none, and `identity` hashes
    return {name: labels[judge.identity] for name, judge in judges if judge.identity in labels}


@contextmanager
def open_votes(work: Path) -> Iterator[Votes]:
    path = work / "votes.sqlite"
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            try:
                db.execute("SELECT * FROM sqlite_schema")
            except UnicodeDecodeError:  # SQLite's message quotes the damage
                raise sqlite3.DatabaseError("malformed database schema") from None
            if db.execute("PRAGMA user_version").fetchone() == (0,):
                db.executescript(_TABLES)
            yield Votes(db)
    except sqlite3.DatabaseError as error:
        raise UserError(_explained(error, path)) from None


def _explained(error: sqlite3.DatabaseError, path: Path) -> str:
    """Only damage may end in the advice to do without the file."""
    match getattr(error, "sqlite_errorname", "").split("_")[1:2]:
        case ["FULL" | "IOERR"]:
            return f"there is no room for {path}, or its disk fails ({error}): free some space"
        case ["READONLY" | "CANTOPEN" | "PERM"]:
            return f"{path} cannot be written ({error}): check its permissions, and that its disk has room"
        case ["BUSY" | "LOCKED"]:
            return f"another program is using {path}: close it, and run this again"
    return f"{path} is damaged ({error}): restore it, or move it away and pay again for unreleased votes"
