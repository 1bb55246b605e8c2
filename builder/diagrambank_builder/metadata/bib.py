"""Parse BibTeX as reference managers write it, and keep of an entry only what a citation needs."""

import re
from contextlib import suppress
from typing import NamedTuple

from pybtex.bibtex.utils import split_name_list
from pybtex.database import Person
from pybtex.database.input.bibtex import LowLevelParser, month_names
from pybtex.exceptions import PybtexError
from pybtex.scanner import Pattern
from pybtex.utils import CaseInsensitiveDict

from diagrambank_release.citations.bibtex import BROKEN_LATEX, format_entry, unescape

_ROLES = ("author", "editor")
# Any other field may be a path, a tag or a remark from the user's own library.
_PUBLIC = {
    *_ROLES,
    *("title", "subtitle", "booktitle", "journal", "journaltitle", "eventtitle", "series", "abstract"),
    *("volume", "number", "issue", "chapter", "pages", "numpages", "articleno", "edition", "type"),
    *("publisher", "organization", "institution", "school", "address", "howpublished"),
    *("year", "month", "date", "isbn", "issn", "doi", "url", "copyright", "rights", "license", "licence"),
    *("eprint", "eprinttype", "eprintclass", "archiveprefix", "primaryclass"),
}
# Where an entry has one of these twice, both count. Of any other field, the last does.
_ADDITIVE = ("file", "copyright", "rights", "license", "licence")
_WEB_LINK = re.compile(r"https?://\S+", re.IGNORECASE)
_LOCAL_PATH = re.compile(r"(?:^|[\s{])(?:file:/|[A-Z]:(?:/|\\+)\w+[\\/]|~/|/(?:Users|home|Volumes)/)")


class BibEntry(NamedTuple):
    kind: str
    key: str
    fields: dict[str, str]
    """As LaTeX, under their names in lower case."""


class _Parser(LowLevelParser):
    AT = Pattern(r"(?<![\w.])@", "an entry")  # not an e-mail address in a comment
    KEY_BRACE = Pattern(r"[^,{}=]*", "entry key")  # Mendeley's may be empty, or hold spaces

    def substitute_macro(self, name: str) -> str:
        return str(self.macros.get(name, name))  # such as `month = june`


def parse(text: str) -> list[BibEntry]:
    """Keys and fields may repeat, as they do in real libraries."""
    try:
        commands = list(_Parser(text, macros=CaseInsensitiveDict(month_names)))
    except PybtexError as error:
        raise ValueError(f"is not valid BibTeX: {error}") from None
    return [
        BibEntry(kind.lower(), body[0].strip(), _fields(body[1]))
        for kind, body in commands
        if kind.lower() not in ("string", "preamble")
    ]


def _fields(pairs: list[tuple[str, list[str]]]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for written, parts in pairs:
        name, value = written.lower(), " ".join("".join(parts).split())
        if value:
            adds = name in _ADDITIVE and fields.get(name, value) != value
            fields[name] = f"{fields[name]}; {value}" if adds else value
    return fields


def public_entry(entry: BibEntry) -> str:
    """A library's entry. Its `note` is left out as well, since Zotero puts the user's own remarks there."""
    return _formatted(entry, _public(entry.fields))


def checked_entry(text: str) -> str:
    """One entry that was supplied as a paper's citation. It stays as written if all of it is public."""
    entries = parse(text)
    if len(entries) != 1:
        raise ValueError("must be exactly one BibTeX entry")
    fields = _public(entries[0].fields, "note")
    return text[text.index("@") :] if fields == entries[0].fields else _formatted(entries[0], fields)


def fields_of(entry: str) -> dict[str, str]:
    """As plain text, if it is an entry at all."""
    with suppress(ValueError):
        for parsed in parse(entry):
            return {name: plain(value) for name, value in parsed.fields.items()}
    return {}


def plain(latex: str) -> str:
    try:
        return unescape(latex)
    except BROKEN_LATEX:
        return latex


def web_link(text: str) -> str:
    """Mendeley lists several links in one field, and any manager may hold a local one."""
    return link[0] if (link := _WEB_LINK.search(text)) else ""


def names_in(latex: str) -> list[str]:
    """Each with the given name first."""
    people = (person for person in _people(latex) if str(person) != "others")
    parts = ((*p.bibtex_first_names, *p.prelast_names, *p.last_names, *p.lineage_names) for p in people)
    return [plain(" ".join(words)) for words in parts]


def _people(latex: str) -> list[Person]:
    return [_person(name) for name in split_name_list(latex) if name.strip(" ,")]


def _person(name: str) -> Person:
    try:
        return Person(name)
    except PybtexError:  # it has too many commas to be taken apart
        return Person(f"{{{name}}}")


def _public(fields: dict[str, str], *others: str) -> dict[str, str]:
    kept = {name: value for name, value in fields.items() if name in _PUBLIC or name in others}
    kept |= {"url": web_link(kept["url"])} if "url" in kept else {}
    return {name: value for name, value in kept.items() if value and not _LOCAL_PATH.search(value)}


def _formatted(entry: BibEntry, fields: dict[str, str]) -> str:
    people = {role: " and ".join(map(str, _people(fields[role]))) for role in _ROLES if role in fields}
    others = {name: value for name, value in fields.items() if name not in people}
    return format_entry(entry.kind, "".join(entry.key.split()) or "paper", people | others)
