"""List a venue's papers, or find papers by their ids."""

import gzip
import json
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from more_itertools import chunked

from diagrambank_builder.sources.openreview.api import Api, Job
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
    """Keeps each answer on disk until `forget`, so that a stopped harvest resumes."""

    def __init__(self, api: Api, store: Store) -> None:
        self._api, self._store = api, store
        self._folder = store.folder / "cache" / "listings"
        self._used: set[Path] = set()

    def forget(self) -> None:
        for path in self._folder.glob("*"):
            if path in self._used or abs(time.time() - path.stat().st_mtime) > _RESUME_SECONDS:
                path.unlink(missing_ok=True)
        self._used.clear()

    def papers(self, places: Sequence[VenueYear], rejected: bool) -> Listing:
        self.forget()
        decisions = ("accepted", "rejected") if rejected else ("accepted",)
        asked = {(place.venue, place.year) for place in places}
        listed = [
            paper
            for paper in self._listed(places).values()
            if _where(paper) in asked or paper.stated["decision"] == "withdrawn"
        ]
        twins = defaultdict(list)
        for paper in sorted(listed, key=_precedence):
            twins[_identity(paper)].append(paper)
        wanted = [
            replace(first, aliases=tuple(sorted(twin.id for twin in rest)))
            for first, *rest in twins.values()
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
        self.forget()
        known = known_years()
        hints = {
            name: hint and known.get((str(hint[0]).casefold(), hint[1]))
            for name, hint in ids.items()
            if ID.fullmatch(name)
        }
        by_group = defaultdict(list)
        for hinted in filter(None, hints.values()):
            by_group[hinted.group].append(hinted)
        crowded = [places[0] for _, places in sorted(by_group.items()) if len(places) > _FEW]
        found = self._listed(crowded, only=hints)
        groups, undecided = {place.group: place for place in known.values()}, {}
        for api in (2, 1):
            for note in self._by_id(api, sorted(hints.keys() - found.keys())):
                place = groups.get(group_of(note))
                found[note["id"]] = read_note(note, place) if place else _stray(note, api, ids[note["id"]])
                if place and api == 1 and not (note["replies"] or found[note["id"]].stated["decision"]):
                    undecided[note["id"]] = place  # a search brings no replies, and one of them decides
        return dict(sorted((found | self._listed(list(undecided.values()), undecided)).items()))

    def sample(self, place: VenueYear) -> list[Submission]:
        query = _queries(place)[0] | ({"content": {"venueid": place.group}} if place.series.api == 2 else {})
        notes = self._kept(place.series.api, "notes", query | {"sort": "id", "limit": 25})["notes"]
        papers = (read_note(note, place) for note in notes)
        return [paper for paper in papers if paper.stated["decision"] == "accepted"]

    def _listed(
        self, places: Sequence[VenueYear], only: Mapping[str, Any] | None = None
    ) -> dict[str, Submission]:
        found: dict[str, Submission] = {}
        groups = {place.group: place for place in places}
        for done, place in enumerate(groups.values()):
            self._api.progress("list", done, len(groups))
            pages = (self._pages(place.series.api, query) for query in _queries(place))
            notes = {note["id"]: note for note in chain(*pages) if only is None or note["id"] in only}
            found |= {name: read_note(note, place) for name, note in notes.items()}
            self._api.progress("list", done + 1, len(groups))
        return found

    def _pages(self, api: int, query: dict[str, Any]) -> Iterator[Note]:
        after, seen = None, set()
        while True:
            try:
                page = self._kept(api, "notes", query | {"sort": "id", "limit": _PAGE, "after": after})
            except RequestRefused as fault:
                if fault.status in (400, 404) and query.get("invitation", "").endswith(_MOVED):
                    return  # the early years have no such invitation
                raise
            yield from page["notes"]
            if not (after := page["last"]):
                return
            if after in seen:
                raise UserError("OpenReview sends the same page of papers over and over: try again later")
            seen.add(after)

    def _by_id(self, api: int, ids: list[str]) -> Iterator[Note]:
        left = set(ids)

        def new(notes: Iterable[Note]) -> list[Note]:
            fresh = [note for note in notes if note["id"] in left]
            left.difference_update(note["id"] for note in fresh)
            return fresh

        if len(ids) > _FEW:
            with suppress(RequestRefused):
                for chunk in chunked(ids, 200):
                    # The server may answer only so many at a time, so ask until nothing more comes.
                    while (chunk := [name for name in chunk if name in left]) and (
                        notes := new(self._kept(api, "notes/search", {"ids": chunk})["notes"])
                    ):
                        yield from notes
                return
        for name in sorted(left):
            self._api.progress("look up", len(ids) - len(left), len(ids))
            try:
                yield from new(self._kept(api, "notes", {"id": name} | _REPLIES)["notes"])
            except RequestRefused as fault:
                if fault.status not in (403, 404):
                    raise

    def _kept(self, api: int, route: str, query: dict[str, Any]) -> dict[str, Any]:
        def ask(client: Any) -> list[Any]:
            get: Callable[..., list[Any]] = client.get_notes_by_ids if "ids" in query else client.get_notes
            return get(**query)

        path = self._folder / f"{key_of(self._api.url(api, route), query)}.json.gz"  # for its checksum
        self._used.add(path)
        with suppress(OSError, EOFError, ValueError, zlib.error):
            return json.loads(gzip.decompress(path.read_bytes()))
        notes = [vars(note) for note in self._api.call(api, route, ask, Job())]
        page = {
            "notes": list(filter(None, map(public_paper, notes))),
            "last": next((note["id"] for note in reversed(notes) if isinstance(note["id"], str)), None),
        }
        with replacing(path, scratch=self._store.scratch, durable=False) as file:
            file.write(gzip.compress(json.dumps(page).encode(), compresslevel=1))
        return page


def _queries(place: VenueYear) -> list[dict[str, Any]]:
    """The first generation moves some papers to other invitations, which outrank the first."""
    invitations = [f"/-/{place.series.submission}", *(_MOVED if place.series.api == 1 else ())]
    replies = _REPLIES if place.series.api == 1 or place.series.scores else {}
    return [{"invitation": place.group + invitation} | replies for invitation in invitations]


def _stray(note: Note, api: Any, hint: tuple[str, int] | None) -> Submission:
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
