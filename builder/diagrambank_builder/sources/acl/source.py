"""The ACL Anthology as a source."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO, Any

from diagrambank_builder.sources.acl.collection import Collection, Entry, read_collection
from diagrambank_builder.sources.acl.ids import Id, collection_of, name_of, venues
from diagrambank_builder.sources.base import Listing, SourceContext
from diagrambank_builder.sources.hosted.source import HostedPaper, HostedSource
from diagrambank_builder.sources.years import venue_and_years
from diagrambank_common.errors import UserError
from diagrambank_common.web.adapter import RequestError

_SITE = "https://aclanthology.org"
_DATA = "https://raw.githubusercontent.com/acl-org/acl-anthology/master/data"
_FIRST_FINDINGS = 2020


class AclSource(HostedSource):
    platform, example, sample = "ACL Anthology", "ACL:2024", "acl:2022.naloma"
    variable, publishes = "DIAGRAMBANK_ACL_URL", "proceedings"

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self._collections: dict[str, Collection] = {}

    @staticmethod
    def matches(argument: str) -> bool:
        name, colon, _ = argument.strip().lower().partition(":")
        return bool(colon) and name in venues()

    @staticmethod
    def link(paper_id: str) -> str:
        return f"{_SITE}/{paper_id}/"

    def list_papers(self, arguments: Sequence[str]) -> Listing:
        entries: dict[Id, Entry] = {}
        covers = []
        for argument in arguments:
            name, _, rest = (part.strip() for part in argument.partition(":"))
            if name.lower() == "acl" and (part := Id.parse(rest)):
                entries |= {entry.id: entry for entry in self._part(part)}
            elif named := venue_and_years(argument) or (name.lower() == "acl" and venue_and_years(rest)):
                for year in named[1]:
                    entries |= {entry.id: entry for entry in self._event(named[0].lower(), year)}
                    covers.append((name_of(named[0].lower()), year))
            else:
                raise UserError(
                    f"{argument} is nothing in the ACL Anthology: write it like ACL:2024, EMNLP:2021-2023, "
                    "acl:bionlp:2024 or acl:2024.acl-long.1"
                )
        wanted: list[HostedPaper] = []
        others: list[HostedPaper] = []
        for entry in entries.values():
            (wanted if entry.checksum and not entry.ending else others).append(self._paper(entry))
        if ended := sum(bool(entry.ending) for entry in entries.values()):
            self.context.note(f"Left out as retracted or removed: {ended:,}.")
        if elsewhere := len(others) - ended:
            self.context.note(f"Left out because the Anthology does not host their PDFs: {elsewhere:,}.")
        return Listing(wanted, others, covers)

    def look_up(self, released: Sequence[dict[str, Any]]) -> dict[str, HostedPaper]:
        ids = {p["platform_id"]: (Id.parse(p["platform_id"]), p["source_version"]) for p in released}
        collections = map(self._collection, sorted({id.collection for id, _ in ids.values() if id}))
        entries = {entry.id: entry for found in collections for entry in found.entries}
        return {
            name: self._paper(entry, checksum)
            for name, (id, checksum) in ids.items()
            if id and (entry := entries.get(id)) and entry.checksum and entry.ending != "removed"
        }

    def matches_checksum(self, paper: HostedPaper, file: IO[bytes]) -> bool:
        file.seek(0)
        return f"{zlib.crc32(file.read()):08x}" == paper.version

    def _paper(self, entry: Entry, checksum: str | None = None) -> HostedPaper:
        name, file = str(entry.id), entry.file_with(checksum or entry.checksum)
        version = entry.checksum if file == f"{name}.pdf" else checksum
        return HostedPaper(name, entry.columns(self.link(name)), version, url=self.service.url(_SITE, file))

    def _event(self, slug: str, year: int) -> Iterator[Entry]:
        """The main conference, its Findings, and its workshops if they are asked for."""
        name, workshops = collection_of(slug, year), self.context.workshops
        if not Id.parse(name):
            raise UserError(
                f"{slug}:{year} is no venue and year of the ACL Anthology: write it like ACL:2024"
            )
        yield from (entry for entry in self._part(Id(name)) if workshops or entry.venue == name_of(slug))
        colocated = self._collection(name).colocated
        findings = Id(f"{year}.findings", slug)
        # Not every event names its Findings. Those that it names must be there.
        if findings not in colocated and year >= _FIRST_FINDINGS and slug in venues():
            yield from (unnamed := self._held_by(findings))
            if not unnamed:
                self.context.note(f"The Anthology shows no Findings of {name_of(slug)} {year}.")
        for volume in sorted(colocated, key=lambda volume: volume.collection != findings.collection):
            if workshops or volume.collection == findings.collection:
                if volume.volume not in self._collection(volume.collection).volumes:
                    missing = RequestError(f"it lacks {volume}, which is part of {name_of(slug)} {year}")
                    raise self.stopped(missing, self._url(volume.collection))
                yield from self._held_by(volume)  # some hold only their front matter

    def _part(self, part: Id) -> list[Entry]:
        if not (entries := self._held_by(part)):
            raise UserError(
                f"the ACL Anthology lists no paper under {part} at {self._url(part.collection)}, so nothing "
                "was changed: check the name and the year, or name a volume, like acl:2024.acl-long"
            )
        return entries

    def _held_by(self, part: Id) -> list[Entry]:
        return [entry for entry in self._collection(part.collection).entries if part.holds(entry.id)]

    def _collection(self, name: str) -> Collection:
        """An empty one, if there is no such file."""
        if name not in self._collections:
            found = self.read(self._url(name), partial(read_collection, name))
            self._collections[name] = found or Collection([], [], [])
        return self._collections[name]

    def _url(self, collection: str) -> str:
        return self.service.url(_DATA, f"xml/{collection}.xml")
