"""A PDF's XMP packet, information and links. Templates leave stale values here, so the page decides."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote
from xml.etree import ElementTree

import pymupdf

from diagrambank_builder.extract.front.identifiers import DOI, is_filled_in
from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.page import PDF_ERRORS, Page
from diagrambank_builder.extract.text.words import tidy

_LONGEST = 20_000  # letters of one property; a thousand authors have fewer
_XMP_FIELDS = ("title", "creator", "doi", "publicationName")


@dataclass(frozen=True)
class Properties:
    title: str = ""
    authors: str = ""
    source: str = ""  # publishers put the journal or proceedings here
    doi: str | None = None
    created: int | None = None  # the year in which the file was made


def read_properties(document: pymupdf.Document) -> Properties:
    """From the XMP packet, or else the document information."""
    info = {name: tidy((value or "")[:_LONGEST]) for name, value in (document.metadata or {}).items()}
    xmp = _read_xmp(document)
    doi = DOI.search(" ".join([xmp.get("doi", ""), info.get("subject", ""), info.get("title", "")]))
    created = re.match(r"D:(\d{4})", info.get("creationDate", ""))
    return Properties(
        title=info.get("title") or xmp.get("title", ""),
        authors=max(info.get("author", ""), xmp.get("creator", ""), key=len),
        source=xmp.get("publicationName") or info.get("subject", "").partition(";")[0][:300],
        doi=doi[0] if doi and is_filled_in(doi[0]) else None,
        created=int(created[1]) if created else None,
    )


def _read_xmp(document: pymupdf.Document) -> dict[str, str]:
    fields: dict[str, str] = {}
    with suppress(ElementTree.ParseError, *PDF_ERRORS):
        for element in ElementTree.fromstring(document.get_xml_metadata()).iter():
            if (name := element.tag.rpartition("}")[2]) in _XMP_FIELDS and name not in fields:
                fields[name] = tidy("; ".join(filter(None, map(str.strip, element.itertext())))[:_LONGEST])
    return fields


def link_targets(page: Page, over: Box) -> list[str]:
    """The addresses that the links on a part of a page lead to."""
    targets = []
    with suppress(*PDF_ERRORS):
        shown = page.document[page.number - 1]
        link = shown.first_link
        while link:
            if link.is_external and over.overlaps(Box(*link.rect)):
                targets.append(unquote(link.uri))
            link = link.next
    return targets
