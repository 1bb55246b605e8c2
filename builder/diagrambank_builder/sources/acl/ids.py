"""The Anthology's ids, and the venues that they belong to."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from diagrambank_common.files.tables import read_toml

_NEW = re.compile(r"(\d{4}\.[a-z0-9]+)(?:-([a-z0-9]+)(?:\.(\d{1,5}))?)?", re.ASCII | re.IGNORECASE)
_OLD = re.compile(r"([a-z]\d\d)(?:-(\d{1,2}|\d{4}))?", re.ASCII | re.IGNORECASE)
_FIRST_NEW_YEAR = 2020


class Id(NamedTuple):
    """Of a collection, of one of its volumes, or of a paper."""

    collection: str
    volume: str | None = None
    paper: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Id | None":
        if new := _NEW.fullmatch(text):
            return cls(new[1].lower(), new[2], int(new[3]) if new[3] else None)
        if not (old := _OLD.fullmatch(text)):
            return None
        collection, digits = old[1].upper(), old[2] or ""
        if len(digits) < 4:
            return cls(collection, (digits and str(int(digits))) or None)
        width = 2 if _has_wide_volumes(collection, int(digits[:2])) else 1
        return cls(collection, str(int(digits[:width])), int(digits[width:]))

    def holds(self, other: "Id") -> bool:
        return all(ours in (None, theirs) for ours, theirs in zip(self, other, strict=True))

    def __str__(self) -> str:
        if self.paper is None or self.volume is None:
            return "-".join(filter(None, (self.collection, self.volume)))
        if self.collection[0].isdigit():
            return f"{self.collection}-{self.volume}.{self.paper}"
        width = 2 if _has_wide_volumes(self.collection, int(self.volume)) else 1
        return f"{self.collection}-{self.volume:0>{width}}{self.paper:0{4 - width}}"


def _has_wide_volumes(collection: str, volume: int) -> bool:
    return collection[0] == "W" or collection == "C69" or (collection == "D19" and volume >= 50)


@cache
def venues() -> dict[str, dict[str, str]]:
    return read_toml(Path(__file__).with_name("venues.toml"))


def collection_of(slug: str, year: int) -> str:
    letter = year < _FIRST_NEW_YEAR and venues().get(slug, {}).get("letter")
    return f"{letter}{year % 100:02}" if letter else f"{year}.{slug}"


def name_of(slug: str) -> str:
    return venues().get(slug, {}).get("name") or slug.upper()


def venue_of(volume: Id, tags: Sequence[str]) -> str:
    """It follows from the volume alone, so that it is the same however the volume was asked for."""
    slug = volume.collection.partition(".")[2]
    if slug == "findings":
        return name_of(volume.volume or slug)
    lettered = [s for s, venue in venues().items() if venue.get("letter") == volume.collection[0]]
    own = [tag for tag in tags if tag != "ws"]
    if "ws" in tags:
        own.sort(key=lambda tag: tag in venues())
    elif lettered and lettered[0] in own:
        own = lettered
    slug = slug or next(iter(own or lettered), "acl")
    is_guest = "ws" in tags and slug in venues() and not venues()[slug].get("workshop")
    return f"{name_of(slug)} Workshop" if is_guest else name_of(slug)
