"""Read a reference manager's export: Zotero's CSV, or anyone's BibTeX."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from diagrambank import Row
from diagrambank_builder.metadata import attachments, bib
from diagrambank_builder.metadata.fields import ALIASES, Metadata, parse_metadata, rights_notice, valid_fields
from diagrambank_builder.metadata.rights import RIGHTS, license_in
from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import Line, column_name, read_table, read_text
from diagrambank_release.citations.bibtex import AN_ARTICLE, unescape_link

# The only cells that are read. Notes, tags and paths are not among them.
_READ = {*Metadata.model_fields, *RIGHTS}
# Managers fill these from the web, faults and all. The other columns are typed by hand, so a fault is a typo.
_HARVESTED = ("title", "abstract", "authors", "year", "doi", "arxiv_id", "source_url", "bibtex")
# These are not LaTeX, so `_`, `%` and `~` in them mean themselves.
_VERBATIM = ("source_url", "doi", "arxiv_id", "license", "paper_id", "platform_id", "author_ids")
# In order of preference, after the column's own name and its usual aliases.
_NAMES = {
    **dict.fromkeys(("journaltitle", "eventtitle", "publication_title", "conference_name"), "venue"),
    **dict.fromkeys(("publication_year", "date"), "year"),
    "abstract_note": "abstract",
    "arxivid": "arxiv_id",
}
_ZOTERO_HEADER = re.compile(rb"(?im)^(?=.*item.?type).*(?:file.?attachments|abstract.?note)")
_ARTICLES = ("journalArticle", "magazineArticle", "newspaperArticle")
_IDS = {
    "arxiv_id": re.compile(r"arxiv(?: ?id)?(?:: ?|\.org/(?:abs|pdf)/)(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})", re.I),
    "doi": re.compile(r"(?:\bdoi: ?|//(?:dx\.)?doi\.org/)(10\.\d+/\S+)", re.IGNORECASE),
}
_RICH_TEXT = re.compile(r"</?(?:i|b|sub|sup|span)(?: [^<>]*)?>")


@dataclass(frozen=True, eq=False)
class Item:
    """One item of a library. Most have no PDF at hand, so its text is converted only when it is needed."""

    where: str
    paths: list[str]
    """Those of its PDFs, as the exporting machine had them."""
    cells: Row
    entry: bib.BibEntry | None = None
    is_article: bool = False

    @cached_property
    def rights(self) -> Row:
        """Its `license`, if it has a notice of any kind."""
        notice = rights_notice(self._text(*RIGHTS, "license"))
        return {"license": license_in(notice)} if notice else {}

    @cached_property
    def identity(self) -> Row:
        return valid_fields(self._text("title", "doi", "arxiv_id"))

    @cached_property
    def fields(self) -> Row:
        """The paper columns that it states."""
        cells = {name: cell for name, cell in self._all_text.items() if name not in self.faulty}
        fields = parse_metadata(cells | {"license": None}, self.where) | self.rights
        return {"bibtex": AN_ARTICLE} | fields if self.is_article and fields.get("venue") else fields

    @cached_property
    def faulty(self) -> list[str]:
        harvested = {name: self._all_text[name] for name in _HARVESTED if self._all_text.get(name)}
        return sorted(harvested.keys() - valid_fields(harvested).keys())

    @cached_property
    def _all_text(self) -> Row:
        return self._text(*self.cells) | ({"bibtex": bib.public_entry(self.entry)} if self.entry else {})

    def _text(self, *names: str) -> Row:
        convert = _from_latex if self.entry else _from_csv
        return {name: convert(name, self.cells[name]) for name in names if name in self.cells}


def is_export(path: Path) -> bool:
    if path.suffix.lower() not in (".csv", ".tsv"):
        return _is_bibtex(path)
    with path.open("rb") as file:
        return bool(_ZOTERO_HEADER.search(file.read(2**13).replace(b"\0", b"")))  # UTF-16 has the zeros


def read_export(path: Path) -> list[Item]:
    if not _is_bibtex(path):
        return [*map(_zotero_item, read_table(path, "item_type"))]
    try:
        return [_bibtex_item(path, entry) for entry in bib.parse(read_text(path))]
    except ValueError as error:
        raise UserError(f"{path} {error}") from None


def _is_bibtex(path: Path) -> bool:
    return path.suffix.lower() in (".bib", ".bibtex")


def _zotero_item(line: Line) -> Item:
    paths = [
        *filter(None, [line.cells.get("file")]),
        *attachments.in_csv(line.cells.get("file_attachments", "")),
    ]
    cells = _cells(line.cells, remarks=line.cells.get("extra", ""))
    return Item(line.where, paths, cells, is_article=line.cells.get("item_type") in _ARTICLES)


def _bibtex_item(path: Path, entry: bib.BibEntry) -> Item:
    """Without a `file` field, the key may be the PDF's name."""
    # Every manager writes the user's own tags as `keywords`.
    fields = {column_name(name): value for name, value in entry.fields.items() if name != "keywords"}
    if fields.get("archiveprefix", fields.get("eprinttype", "")).lower() == "arxiv" and "eprint" in fields:
        fields.setdefault("arxiv_id", fields["eprint"])
    paths = attachments.in_bibtex(fields["file"]) if "file" in fields else [entry.key]
    return Item(f"{path} entry {entry.key}", paths, _cells(fields, remarks=fields.get("note", "")), entry)


def _cells(written: Row, remarks: str) -> Row:
    """Zotero keeps an id among the remarks if the item's type has no field for it."""
    cells = {name: value for name, value in written.items() if name in _READ}
    for name, ours in (ALIASES | _NAMES).items():
        if name in written and ours in _READ:
            cells.setdefault(ours, written[name])
    link = bib.web_link(cells.pop("source_url", ""))
    found = (
        (name, pattern.search(f"{link} {cells.get('venue')} {remarks}")) for name, pattern in _IDS.items()
    )
    return {name: match[1] for name, match in found if match} | cells | ({"source_url": link} if link else {})


def _from_latex(name: str, value: str) -> object:
    if name in _VERBATIM:
        return unescape_link(re.sub(r"\{\\?([_%&#~])\}", r"\1", value))
    return bib.names_in(value) if name == "authors" else bib.plain(value)


def _from_csv(name: str, value: str) -> object:
    if name == "authors":
        return [author.strip() for author in value.split(";")]
    return _RICH_TEXT.sub("", value)
