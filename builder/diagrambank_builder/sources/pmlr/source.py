"""The Proceedings of Machine Learning Research as a source."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from diagrambank_builder.sources.base import Listing
from diagrambank_builder.sources.hosted.source import HostedPaper, HostedSource
from diagrambank_builder.sources.pmlr.venues import Venue, venue_of, venues
from diagrambank_builder.sources.pmlr.volume import Record, Volume, read_records, slug_of, text_of
from diagrambank_builder.sources.years import venue_and_years
from diagrambank_common.errors import UserError
from diagrambank_common.web.adapter import RequestError

_SITE = "https://proceedings.mlr.press"
_ID = re.compile(r"pmlr-([vr]\d+)-(.+)")
_URL = re.compile(r"https?://([^/\s]+)/(.*)")


class PmlrSource(HostedSource):
    platform, example, sample = "PMLR", "pmlr:ICML:2019", "pmlr:CoRL:2017"
    variable, publishes = "DIAGRAMBANK_PMLR_URL", "proceedings"

    @staticmethod
    def matches(argument: str) -> bool:
        return argument.strip().lower().startswith("pmlr:")

    @staticmethod
    def link(paper_id: str) -> str:
        return _ID.sub(rf"{_SITE}/\1/\2.html", paper_id)

    def list_papers(self, arguments: Sequence[str]) -> Listing:
        asked = dict(pair for argument in arguments for pair in self._volumes(argument))
        papers: dict[str, HostedPaper] = {}
        covers = []
        for name, expected in asked.items():
            volume = self._volume(name)
            venue, year = venue_of(name, volume.title, volume.published.year)
            if expected and not expected[0].fits(expected[1], volume.title, volume.published.year):
                raise UserError(
                    f"PMLR's {name} is “{volume.title[:200]}” of {volume.published.year}, and not "
                    f"{expected[0].name} {expected[1]}: find its number at {_SITE}, as for pmlr:v235"
                )
            venue, year = (expected[0].name, expected[1]) if expected else (venue, year)
            covers += [(venue, year)] if venue.lower() in venues() else []
            for record in volume.papers:
                paper_id = f"pmlr-{name}-{slug_of(record)}"
                known = {"venue": venue, "year": year, "source_url": self.link(paper_id)}
                stated = volume.columns(record, paper_id, known)
                papers[paper_id] = self._paper(paper_id, stated, text_of(record, "PDF"))
        if others := [paper for paper in papers.values() if not paper.version]:
            self.context.note(f"Left out because PMLR lists no PDF for them: {len(others):,}.")
        return Listing([paper for paper in papers.values() if paper.version], others, covers)

    def look_up(self, released: Sequence[dict[str, Any]]) -> dict[str, HostedPaper]:
        """By the volumes' own lists, since a PDF may have moved, and a release's links are anyone's text."""
        wanted = {paper["platform_id"] for paper in released}
        names = sorted({match[1] for match in map(_ID.fullmatch, wanted) if match})
        volumes = filter(None, (self.read(self._list(name), partial(Volume.read, name)) for name in names))
        pdfs = {f"pmlr-{v.name}-{slug_of(r)}": text_of(r, "PDF") for v in volumes for r in v.records}
        found = (self._paper(paper_id, {}, pdfs[paper_id]) for paper_id in sorted(wanted & pdfs.keys()))
        return {paper.id: paper for paper in found if paper.version}

    def _paper(self, paper_id: str, stated: dict[str, Any], pdf: str) -> HostedPaper:
        """PMLR gives no checksum, so a PDF's path stands for its version."""
        if not (link := _URL.fullmatch(pdf)):
            return HostedPaper(paper_id, stated, None)
        mirror = self.service.mirror
        path = pdf.removeprefix(f"{mirror}/") if mirror and pdf.startswith(f"{mirror}/") else link[2]
        home = _SITE if link[1] == _SITE.removeprefix("https://") else pdf[: link.end(1)]
        return HostedPaper(paper_id, stated, path, url=self.service.url(home, path))

    def _volumes(self, argument: str) -> Iterator[tuple[str, tuple[Venue, int] | None]]:
        """Each volume that it names, with the venue and year that this must be."""
        rest = argument.partition(":")[2].strip()
        if number := re.fullmatch(r"([vr]?)([0-9]{1,4})", rest.lower()):
            yield f"{number[1] or 'v'}{int(number[2])}", None
        elif (named := venue_and_years(rest)) and (venue := venues().get(named[0].lower())):
            yield from (
                (venue.by_year.get(year) or self._indexed(venue, year), (venue, year)) for year in named[1]
            )
        else:
            names = ", ".join(venue.name for venue in venues().values())
            raise UserError(
                f"{argument} is nothing in PMLR: write it like pmlr:v235, or pmlr:ICML:2019 for {names}"
            )

    @cached_property
    def _index(self) -> list[Record]:
        return self.read(self.service.url(_SITE, "proceedings.yaml"), read_records) or []

    def _indexed(self, venue: Venue, year: int) -> str:
        wording = re.compile(rf"(?i)(proceedings of )?{venue.name} ?{year}( proceedings)?\.?")
        for record in self._index:
            number = re.fullmatch(r"v?([0-9]+)", text_of(record, "volume"))
            if number and wording.fullmatch(text_of(record, "description")):
                return f"v{number[1]}"
        raise UserError(
            f"PMLR has no volume for {venue.name} {year}: choose from {venue.first}-{max(venue.by_year)}, "
            "or name a volume, like pmlr:v235"
        )

    def _volume(self, name: str) -> Volume:
        if not (volume := self.read(url := self._list(name), partial(Volume.read, name))):
            raise UserError(f"PMLR has no volume {name} at {url}: check its number")
        # YAML has no end mark, so a list that was cut between two papers would look whole.
        url = self._list(name, "bibliography.bib")
        cited = self.read(url, lambda data: len(re.findall(rb"(?im)^@InProceedings\{", data))) or 0
        if cited > len(volume.records):
            error = RequestError(
                f"it has {cited:,} papers, but the volume's list only {len(volume.records):,}"
            )
            raise self.stopped(error, url)
        return volume

    def _list(self, name: str, file: str = "citeproc.yaml") -> str:
        return self.service.url(_SITE, f"{name}/assets/bib/{file}")
