"""An `arXivRaw` record, read into the paper columns."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from email.utils import parsedate_to_datetime
from typing import Any

from lxml import etree

from diagrambank import Row
from diagrambank_builder.metadata.fields import valid_fields
from diagrambank_builder.sources.hosted.records import columns, from_tex
from diagrambank_common.web.adapter import RetryableError

_NAMED = {
    "creativecommons.org/licenses/publicdomain": "CC-PDDC",
    "arxiv.org/licenses/assumed-1991-2003": "LicenseRef-arxiv-nonexclusive",
}
_SUFFIX = re.compile(r",\s*(?=(?:Jr|Sr|II|III|IV)\b)")


@dataclass(frozen=True)
class Version:
    number: int
    day: date | None
    size: int | None
    """Of its source, in bytes. The PDF's is about the same."""
    is_withdrawn: bool


@dataclass(frozen=True)
class Record:
    id: str
    versions: dict[int, Version]
    fields: Row
    """They are the latest version's, and so is the licence."""
    license: str | None

    @classmethod
    def read(cls, raw: Any) -> "Record":
        versions = [_version(number, element) for number, element in enumerate(raw.iterfind("{*}version"), 1)]
        fields = {
            "title": from_tex(_text(raw, "title")),
            "authors": names_in(_text(raw, "authors")),
            "abstract": _text(raw, "abstract"),
            "areas": _text(raw, "categories").split(),
            "doi": next(iter(_text(raw, "doi").split()), "").rstrip(",;"),
        }
        return cls(
            _text(raw, "id"), {v.number: v for v in versions}, fields, license_at(_text(raw, "license"))
        )

    @property
    def latest(self) -> Version:
        return self.versions[max(self.versions)]

    def columns(self, link: str) -> Row:
        day = self.versions[min(self.versions)].day
        fields = self.fields | {
            "arxiv_id": self.id,
            "source_url": link,
            "year": day and day.year,
            "cdate": day,
        }
        subject = next(iter(self.fields["areas"]), None)
        paper = columns(
            fields, "misc", f"arxiv:{self.id}", eprint=self.id, archivePrefix="arXiv", primaryClass=subject
        )
        ending = "withdrawn" if self.latest.is_withdrawn else None
        # A preprint has no venue, whatever its template says. With no licence stated, there is none.
        return paper | {"venue": None, "decision": ending, "decision_text": ending, "license": self.license}


def _version(place: int, element: Any) -> Version:
    number = re.fullmatch(r"v([0-9]{1,4})", element.get("version", ""))
    size, day = re.fullmatch(r"([0-9]{1,9})kb", _text(element, "size")), None
    with suppress(ValueError, OverflowError):
        day = parsedate_to_datetime(_text(element, "date")).date()
    is_withdrawn = "I" in _text(element, "source_type") and not (size and int(size[1]))
    return Version(int(number[1]) if number else place, day, size and int(size[1]) * 1024, is_withdrawn)


def _text(element: Any, name: str) -> str:
    return " ".join((element.findtext(f"{{*}}{name}") or "").split())


def license_at(link: str) -> str | None:
    place = re.sub(r"^https?://(www\.)?", "", link).rstrip("/")
    return _NAMED.get(place) or valid_fields({"license": link[:200]}).get("license")


def names_in(authors: str) -> list[str]:
    """`A. Lee (1), B. Wu, Jr. and C. Ng ((1) MIT)` holds three names."""
    for _ in range(5):  # affiliations nest
        authors = re.sub(r"\([^()]*\)", " ", authors)
    names = re.split(r"(?<!\\)[,;:]|\s(?:and|\\?&)\s", _SUFFIX.sub(" ", f" {authors} "))
    plain = (re.sub(r"[{}]|\bet\.? al\b\.?", "", from_tex(name)).replace("~", " ") for name in names)
    return [" ".join(name.split()) for name in plain if name.strip()]


def read_version_page(data: bytes) -> tuple[Row, str | None]:
    """The title, authors and licence on the page of one version."""
    page = etree.HTML(data, etree.HTMLParser(encoding="utf-8")) if data.strip() else None
    if page is None or not (notices := page.xpath("//div[contains(@class, 'abs-license')]")):
        raise RetryableError("the page has no place for a licence")
    fields = {
        "title": from_tex("".join(page.xpath("//meta[@name='citation_title']/@content")[:1])),
        "authors": [*map(str, page.xpath("//meta[@name='citation_author']/@content"))],
    }
    license = license_at("".join(notices[0].xpath(".//a/@href")[:1]))
    return {name: value for name, value in fields.items() if value}, license
