"""Read BibTeX as reference managers write it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pybtex.database import BibliographyData, Entry, Person
from pybtex.database.input.bibtex import Parser
from pybtex.exceptions import PybtexError

from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import Line, read_text
from diagrambank_release.citations.bibtex import BROKEN_LATEX, format_entry, unescape, unescape_link

# These are not LaTeX, so `_`, `%` and `~` in them mean themselves.
_VERBATIM = ("url", "doi", "file", "license", "licence", "paper_id", "platform_id", "author_ids")
# Paths and remarks from the user's own library, which must not reach a release.
_PERSONAL = re.compile(r"file|pdf|local-url|bdsk-.*|annote|annotation|comment|owner|groups|mendeley-.*")


def read_bib(path: Path) -> Iterator[Line]:
    """Each entry as a row. Its `file` field names its PDF; without one, its key may."""
    try:
        entries = _parse(read_text(path)).entries
    except ValueError as error:
        raise UserError(f"{path} {error}") from None
    for key, entry in entries.items():
        fields = {name.lower(): value for name, value in entry.fields.items()}
        cells: dict[str, object] = {
            name: unescape_link(value) if name in _VERBATIM else _plain(value)
            for name, value in fields.items()
        }
        # Zotero, JabRef and Mendeley write `description:path:type`, and `;` between attachments.
        attached = re.search(r"([^:;]+\.pdf)(?=[:;]|$)", str(cells.get("file", "")), re.I)
        cells["file"] = attached[1] if attached else fields.get("file")
        cells["bibtex_key"] = key
        cells["authors"] = [
            _name(person) for person in entry.persons.get("author", []) if str(person) != "others"
        ]
        cells["bibtex"] = _formatted(key, entry)
        cells.setdefault("year", fields.get("date"))
        if fields.get("archiveprefix", fields.get("eprinttype", "")).lower() == "arxiv":
            cells.setdefault("arxiv_id", fields.get("eprint"))
        yield Line(f"{path} entry {key}", cells)


def checked_entry(text: str) -> str:
    entries = list(_parse(text).entries.items())
    if len(entries) != 1:
        raise ValueError("must be exactly one BibTeX entry")
    [(key, entry)] = entries
    personal = any(_PERSONAL.fullmatch(name.lower()) for name in entry.fields)
    return _formatted(key, entry) if personal else text[text.index("@") :]


def fields_of(entry: str) -> dict[str, str]:
    """As plain text, if it is an entry at all."""
    with suppress(ValueError):
        for parsed in _parse(entry).entries.values() if entry else ():
            return {name.lower(): _plain(value) for name, value in parsed.fields.items()}
    return {}


def _parse(text: str) -> BibliographyData:
    try:
        return Parser().parse_string(text)
    except PybtexError as error:
        raise ValueError(f"is not valid BibTeX: {error}") from None


def _plain(latex: str) -> str:
    try:
        return unescape(latex)
    except BROKEN_LATEX:
        return latex


def _name(person: Person) -> str:
    parts = (*person.bibtex_first_names, *person.prelast_names, *person.last_names, *person.lineage_names)
    return _plain(" ".join(parts))


def _formatted(key: str, entry: Entry) -> str:
    # The values are LaTeX already, and pybtex's writer would escape them a second time.
    fields = {role: " and ".join(map(str, people)) for role, people in entry.persons.items()}
    fields |= {name: value for name, value in entry.fields.items() if not _PERSONAL.fullmatch(name.lower())}
    return format_entry(entry.type, key, fields)
