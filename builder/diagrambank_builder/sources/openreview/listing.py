"""List a venue's papers, or find papers by their ids."""

import gzip
import json
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from diagrambank_builder.sources.openreview.api import Api, CallContext
from diagrambank_builder.sources.openreview.notes import (
    ID,
    Note,
    Submission,
    group_of,
    public_paper,
    read_note,
)
from diagrambank_builder.sources.openreview.venues import Series, VenueYear, known_years
from diagrambank_builder.store import Store, key_of
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_common.web.adapter import RequestRefused

_RESUME_SECONDS = 6 * 3600
_PAGE = 1000
_FEW = 10  # up to this many papers are cheaper to ask for one by one than to list
_MOVED = ("/-/Desk_Rejected_Submission", "/-/Withdrawn_Submission")
_REPLIES = {"details": "directReplies"}


@dataclass(frozen=True)
class Listing:
    wanted: list[Submission]
    others: dict[str, Submission]
    """Those that were withdrawn, are undecided, or were rejected and not asked for."""


class Lister:
    """Keeps each answer on disk until `drop_pages`, so that a stopped harvest resumes."""

    def __init__(self, api: Api, store: Store) -> None:
        self._api, self._store = api, store
        self._folder = store.folder / "cache" / "listings"
        self._used: set[Path] = set()

    def drop_pages(self) -> None:
        for path in self._folder.glob("*"):
            if path in self._used or abs(time.time() - path.stat().st_mtime) > _RESUME_SECONDS:
                path.unlink(missing_ok=True)
        self._used.clear()

    def papers(self, editions: Sequence[VenueYear], rejected: bool) -> Listing:
        self.drop_pages()
        decisions = ("accepted", "rejected") if rejected else ("accepted",)
        asked = {(edition.venue, edition.year) for edition in editions}
        listed = [
            paper
            for paper in self._listed(editions).values()
            if _where(paper) in asked or paper.stated["decision"] == "withdrawn"
        ]
        same_pdf = defaultdict(list)
        for paper in sorted(listed, key=_precedence):
            same_pdf[_identity(paper)].append(paper)
        wanted = [
            replace(first, aliases=tuple(sorted(other.id for other in rest)))
            for first, *rest in same_pdf.values()
            if first.stated["decision"] in decisions
        ]
        taken = {name for paper in wanted for name in (paper.id, *paper.aliases)}
        for venue, year in sorted(asked - set(map(_where, wanted))):
            self._api.note(f"OpenReview shows no {' or '.join(decisions)} paper of {venue} {year}.")
        return Listing(
            sorted(wanted, key=lambda paper: (*_where(paper), paper.id)),
            {
                paper.id: paper
                for paper in sorted(listed, key=lambda paper: paper.id)
                if paper.id not in taken
            },
        )

    def lookup(self, ids: Mapping[str, tuple[str, int] | None]) -> dict[str, Submission]:
        self.drop_pages()
        known = known_years()
        hints = {
            name: hint and known.get((str(hint[0]).casefold(), hint[1]))
            for name, hint in ids.items()
            if ID.fullmatch(name)
        }
        groups = {edition.group: edition for edition in known.values()}
        counts = Counter(edition.group for edition in hints.values() if edition)
        found = self._listed([groups[group] for group in sorted(counts) if counts[group] > _FEW], only=hints)
        missing = sorted(hints.keys() - found.keys())
        for done, name in enumerate(missing):
            self._api.progress("look up", done, len(missing))
            for api in (2, 1):
                if note := self._by_id(api, name):
                    edition = groups.get(group_of(note))
                    found[name] = read_note(note, edition) if edition else _unlisted(note, api, ids[name])
                    break
        return dict(sorted(found.items()))

    def sample(self, edition: VenueYear) -> list[Submission]:
        accepted = {"content": {"venueid": edition.group}} if edition.series.api == 2 else {}
        query = _queries(edition)[0] | accepted | {"sort": "id", "limit": 25}
        notes = self._cached_page(edition.series.api, query)["notes"]
        papers = (read_note(note, edition) for note in notes)
        return [paper for paper in papers if paper.stated["decision"] == "accepted"]

    def _listed(
        self, editions: Sequence[VenueYear], only: Mapping[str, Any] | None = None
    ) -> dict[str, Submission]:
        found: dict[str, Submission] = {}
        groups = {edition.group: edition for edition in editions}
        for done, edition in enumerate(groups.values()):
            self._api.progress("list", done, len(groups))
            pages = (self._pages(edition.series.api, query) for query in _queries(edition))
            notes = {note["id"]: note for note in chain(*pages) if only is None or note["id"] in only}
            found |= {name: read_note(note, edition) for name, note in notes.items()}
            self._api.progress("list", done + 1, len(groups))
        return found

    def _pages(self, api: int, query: dict[str, Any]) -> Iterator[Note]:
        after, seen = None, set()
        while True:
            page = self._cached_page(api, query | {"sort": "id", "limit": _PAGE, "after": after})
            yield from page["notes"]
            if not (after := page["last"]):
                return
            if after in seen:
                raise UserError("OpenReview sends the same page of papers over and over: try again later")
            seen.add(after)

    def _by_id(self, api: int, name: str) -> Note | None:
        try:
            notes = self._cached_page(api, {"id": name} | _REPLIES)["notes"]
        except RequestRefused as error:
            if error.status in (403, 404):
                return None
            raise
        return next((note for note in notes if note["id"] == name), None)

    def _cached_page(self, api: int, query: dict[str, Any]) -> dict[str, Any]:
        path = self._folder / f"{key_of(self._api.url(api, 'notes'), query)}.json.gz"  # for its checksum
        self._used.add(path)
        with suppress(OSError, EOFError, ValueError, zlib.error):
            return json.loads(gzip.decompress(path.read_bytes()))
        answer = self._api.call(api, "notes", lambda client: client.get_notes(**query), CallContext())
        notes = [vars(note) for note in answer]
        page = {
            "notes": list(filter(None, map(public_paper, notes))),
            "last": next((note["id"] for note in reversed(notes) if isinstance(note["id"], str)), None),
        }
        with replacing(path, scratch=self._store.scratch, durable=False) as file:
            file.write(gzip.compress(json.dumps(page).encode(), compresslevel=1))
        return page


def _queries(edition: VenueYear) -> list[dict[str, Any]]:
    """The first generation moves some papers to other invitations, which outrank the first."""
    invitations = [f"/-/{edition.series.submission}", *(_MOVED if edition.series.api == 1 else ())]
    replies = _REPLIES if edition.series.api == 1 or edition.series.scores else {}
    return [{"invitation": edition.group + invitation} | replies for invitation in invitations]


def _unlisted(note: Note, api: Any, hint: tuple[str, int] | None) -> Submission:
    """A paper of a track or venue that `venues.toml` does not describe."""
    series = Series(name="unknown", first=2000, last=2000, group=group_of(note) or "unknown", api=api)
    paper = read_note(note, VenueYear(series, series.first))
    stated = {name: value for name, value in paper.stated.items() if name not in ("venue", "year")}
    return replace(paper, stated=stated | ({"venue": hint[0], "year": hint[1]} if hint else {}))


def _where(paper: Submission) -> tuple[str, int]:
    return paper.stated["venue"], paper.stated["year"]


def _identity(paper: Submission) -> tuple[str | None, ...]:
    """Notes with one PDF are one paper. A link to elsewhere may be a home page, so the title counts too."""
    if paper.version is None:
        return (paper.id,)
    return paper.version, None if paper.version.startswith("/") else paper.stated.get("title")


def _precedence(paper: Submission) -> tuple[Any, ...]:
    rank = ("accepted", "rejected", "withdrawn", None).index(paper.stated["decision"])
    return rank, *_where(paper), paper.number or 0, paper.id
