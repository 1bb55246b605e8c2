"""Read a paper's DOI and arXiv id. Either may become its permanent id, so a doubtful one is left out."""

import re
from collections.abc import Sequence

from diagrambank_builder.extract.front.copyright import OTHER_WORK
from diagrambank_builder.extract.front.venue.years import full_year

_ARXIV = re.compile(r"arXiv:((?:[a-z-]+(?:\.[A-Z]{2})?/)?(\d\d)\d\d\.?\d{3,5})(?:v\d+)?\b(?:.* (\d{4})$)?")
DOI = re.compile(r"\b10\.\d{4,9}/[!#-+\--~]+")
_ISSN_AND_PRICE = re.compile(r"\d{4}-\d{3}[\dX]/(?=\s*(?:[©$]|c ?⃝|\d\d/?\$|$))")
_CHAPTER = re.compile(r"(10\.1007/[\d-]{12,}X?) (\d{1,3})\b")  # TeX draws its underscore as a rule
_PUBLISHER = re.compile(
    r"^(?i:http\S*doi\.org|doi)|©|⃝|Copyright|ISBN|ISSN|Digital Object Ident|\(20\d\d\) \d+[:,]|\bDOI\b|中图"
    r"|\d{4}[,;] ?\d+:\S+ doi:"
)
_OWN_CITATION = re.compile(r"Citation|(?:To |Please |How to )?cite (?:this|as)|ACM Reference", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"xxx|nnn|0000000|1122445|\.doi$|/123_4$|1234567|[/.-]$|(?-i:/[A-Z-]+$)", re.IGNORECASE
)
# Zenodo, Dryad, figshare, OSF, Dataverse and Mendeley Data
_DATA_ARCHIVES = ("10.5281/", "10.5061/", "10.6084/", "10.17605/", "10.7910/", "10.17632/")


def read_arxiv_stamp(sideways: Sequence[str]) -> tuple[str | None, int | None]:
    """The id in arXiv's stamp, and the year of its date or, if it has none, of its id."""
    for text in sideways:
        if stamp := _ARXIV.match(text):
            return stamp[1], int(stamp[3] or full_year(stamp[2]))
    return None, None


def read_doi(margins: Sequence[str], notes: Sequence[str], linked: Sequence[str] = ()) -> str | None:
    """The one DOI that the publisher printed, rather than a link in an author's footnote.

    `linked` are whole DOIs from the file's links and properties, which settle where a printed one ends.
    """
    citations = [text for text in notes if _OWN_CITATION.match(text)]
    for notices in (margins, citations, list(filter(_PUBLISHER.search, notes))):
        found = {doi.lower(): doi for text in notices for doi in _printed(text, linked)}
        if len(found) == 1:
            return found.popitem()[1]
    return None


def is_filled_in(doi: str) -> bool:
    return not _PLACEHOLDER.search(doi)


def _printed(text: str, linked: Sequence[str]) -> list[str]:
    text = _CHAPTER.sub(r"\1_\2", _ISSN_AND_PRICE.sub(" ", text))
    found = []
    for match in DOI.finditer(text):
        onwards = _bare(text[match.start() : match.start() + 200])
        doi = match[0].rstrip(".;]>")
        doi = doi.removesuffix(")").rstrip(".") if doi.count(")") > doi.count("(") else doi
        doi = max(
            (d for d in linked if onwards.startswith(_bare(d)) and len(d) >= len(doi)), key=len, default=doi
        )
        is_data = doi.startswith(_DATA_ARCHIVES) or (
            not _OWN_CITATION.match(text)
            and OTHER_WORK.search(text[max(0, match.start() - 60) : match.start()])
        )
        if is_filled_in(doi) and not is_data:
            found.append(doi)
    return found


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
