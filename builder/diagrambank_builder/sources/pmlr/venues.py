"""Which volume holds which venue and year."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from diagrambank_common.files.tables import read_toml

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_EDITION = re.compile(r"\b(\d{1,2})(?:st|nd|rd|th)\b")
_PREAMBLE = re.compile(r"(?i)^(proceedings of )?(the )?(\d+(st|nd|rd|th) )?")


@dataclass(frozen=True)
class Venue:
    name: str
    title: str
    founded: int
    first: int
    volumes: list[int]

    @property
    def by_year(self) -> dict[int, str]:
        return {year: f"v{number}" for year, number in enumerate(self.volumes, self.first)}

    def year_in(self, title: str, published: int) -> int | None:
        """The year of the edition that has this title, or None if it is another venue's."""
        words = rf"{re.escape(self.title)}(?! and| for| in)|\b{self.name}\b"
        if "workshop" in title.lower() or not re.search(words, title, re.IGNORECASE):
            return None
        edition = _EDITION.search(title)
        return _year_in(title) or (self.founded + int(edition[1]) - 1 if edition else published)

    def fits(self, year: int, title: str, published: int) -> bool:
        """A volume may appear in the year after its conference, and a title may miscount the editions."""
        titled = self.year_in(title, published)
        is_undated = not (_year_in(title) or _EDITION.search(title))
        return bool(titled) and (year in (titled, published) or (is_undated and year + 1 == published))


@cache
def venues() -> dict[str, Venue]:
    """By their names in lower case."""
    tables = read_toml(Path(__file__).with_name("venues.toml"))
    return {name.lower(): Venue(name, **table) for name, table in tables.items()}


def venue_of(volume: str, title: str, published: int) -> tuple[str, int]:
    """The table's word for it, if the volume's own title agrees."""
    for venue in venues().values():
        for year, listed in venue.by_year.items():
            if listed == volume and venue.fits(year, title, published):
                return venue.name, year
    for venue in venues().values():
        if titled := venue.year_in(title, published):
            # Editions were not always yearly.
            return venue.name, titled if abs(titled - published) <= 1 or _year_in(title) else published
    name = " ".join(_PREAMBLE.sub("", _YEAR.sub("", title)).split())
    return name or f"PMLR {volume}", _year_in(title) or published


def _year_in(title: str) -> int | None:
    return int(year[0]) if (year := _YEAR.search(title)) else None
