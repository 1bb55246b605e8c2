"""One XML file of the Anthology, in the layout from before July 2026 or in the later one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from diagrambank import Row
from diagrambank_builder.sources.acl.ids import Id, venue_of
from diagrambank_builder.sources.hosted.records import columns, page_range, plain_tex, xml_root
from diagrambank_common.web.adapter import RequestError, RetryableError

_ACL = "Association for Computational Linguistics"
_FIRST_OPEN_YEAR = 2016


@dataclass(frozen=True)
class Entry:
    """A paper's element, which is read only if it is asked for."""

    id: Id
    venue: str
    element: Any

    @property
    def checksum(self) -> str | None:
        """The CRC-32 of its latest revision, if the Anthology hosts its PDF."""
        hashes = self.element.xpath("pdf/@hash | url/@hash")
        return hashes[0].lower().zfill(8) if hashes else None

    @property
    def ending(self) -> str | None:
        return next((tag for tag in ("removed", "retracted") if self.element.find(tag) is not None), None)

    def file_with(self, checksum: str | None) -> str:
        """That of an earlier revision, if one has this checksum, or else that of the latest."""
        for revision in self.element.iterfind("revision") if checksum != self.checksum else ():
            if revision.get("hash") == checksum and revision.get("id", "").isdecimal():
                return f"{self.id}v{revision.get('id')}.pdf"
        return f"{self.id}.pdf"

    def columns(self, link: str) -> Row:
        paper, volume = self.element, self.element.getparent()
        year, publisher = _text(volume.find("meta/year")), _text(volume.find("meta/publisher"))
        is_journal = volume.get("type") == "journal"
        is_open = volume.get("type") == "proceedings" and publisher == _ACL
        is_open = is_open and bool(re.fullmatch(r"\d{4}", year)) and int(year) >= _FIRST_OPEN_YEAR
        fields = {
            "title": _text(paper.find("title")),
            "abstract": _text(paper.find("abstract")),
            "authors": [
                f"{_text(author.find('first'))} {_text(author.find('last'))}".strip()
                for author in paper.iterfind("author")
            ],
            "venue": self.venue,
            "year": year,
            "decision": "withdrawn" if self.ending else "accepted",
            "decision_text": self.ending
            or ("Findings" if self.id.collection.endswith(".findings") else None),
            "doi": _text(paper.find("doi")),
            "source_url": link,
            "license": "CC-BY-4.0" if is_open else None,
        }
        return columns(
            fields,
            "article" if is_journal else "inproceedings",
            _text(paper.find("bibkey")) or str(self.id),
            **{"journal" if is_journal else "booktitle": _text(volume.find("meta/booktitle"))},
            pages=page_range(_text(paper.find("pages"))),
            publisher=publisher,
        )


@dataclass(frozen=True)
class Collection:
    entries: list[Entry]
    volumes: list[str]
    colocated: list[Id]
    """The volumes of its events that lie in other files."""


def read_collection(name: str, data: bytes) -> Collection:
    root = xml_root(data, "collection")
    if root.get("id") != name:
        raise RetryableError("the answer is another collection")
    named = (Id.parse(_text(element)) for element in root.iterfind("event/colocated/volume-id"))
    colocated = [volume for volume in named if volume and volume.volume]
    return Collection([*_entries(name, root)], root.xpath("volume/@id"), colocated)


def _entries(name: str, root: Any) -> Iterator[Entry]:
    for element in root.iterfind("volume"):
        volume = Id.parse(f"{name}-{element.get('id', '')}")
        papers = element.findall("paper")
        if not volume or not all(re.fullmatch(r"[0-9]{1,5}", paper.get("id", "")) for paper in papers):
            raise RequestError("it has an id of a form that is not known")
        venue = venue_of(volume, [_text(tag) for tag in element.iterfind("meta/venue")])
        for paper in papers:
            if number := int(paper.get("id")):  # 0 is the front matter
                yield Entry(volume._replace(paper=number), venue, paper)


def _text(element: Any) -> str:
    return "" if element is None else " ".join(_inner(element).split())


def _inner(element: Any) -> str:
    text = (element.text or "") + "".join(_inner(child) + (child.tail or "") for child in element)
    return (
        plain_tex(f"${text}$") if element.tag == "tex-math" else f" {text} " if element.tag == "par" else text
    )
