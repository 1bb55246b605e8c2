"""Read a service's records into the paper columns."""

import re
from typing import Any

from lxml import etree

from diagrambank import Row
from diagrambank_builder.metadata.fields import valid_fields
from diagrambank_common.web.adapter import RequestError, RetryableError
from diagrambank_release.citations.bibtex import (
    BROKEN_LATEX,
    escape,
    escape_link,
    escape_name,
    format_entry,
    unescape,
)
from diagrambank_release.metadata.addresses import without_addresses

_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_TEX = re.compile(
    rf"""\$(?!\s)[^$]+(?<!\s)\$                          # maths, and not two prices
    | (?=\{{\\){_BRACED} | \\[A-Za-z]+{_BRACED}          # a command with its braces
    | \\[`'^"~=.](?:{_BRACED}|\\?[A-Za-z]) | \\[cvuHk]\ [A-Za-z]  # an accent
    | \\(?:[oOlL]|ss|aa|AA|ae)\b | \\[&%_\#]""",
    re.VERBOSE,
)
_LONGEST_TEX = 2_000


def xml_root(data: bytes, name: str) -> Any:
    """The document's element, if it has this name. No entity is expanded, and nothing is fetched for it."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    if re.search(rb"<!ENTITY\s", data[:100_000]):
        raise RequestError("its XML declares entities, which are not read")
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        raise RetryableError("the answer is no XML, or was cut short") from None
    if etree.QName(root).localname != name or root.getroottree().docinfo.doctype:
        raise RetryableError("the answer is another document than the one asked for")
    return root


def from_tex(text: str) -> str:
    """A title or name with TeX here and there. What has no plain form stays as it was written."""
    return _TEX.sub(lambda match: plain_tex(match[0]), text) if len(text) <= _LONGEST_TEX else text


def plain_tex(tex: str) -> str:
    try:
        return (len(tex) <= _LONGEST_TEX and unescape(tex)) or tex
    except BROKEN_LATEX:
        return tex


def columns(fields: Row, kind: str, key: str, **cited: str | None) -> Row:
    """The fields that make sense, and a BibTeX entry of them and of the `cited` text."""
    paper = valid_fields(fields)
    if not (paper.get("title") and paper.get("authors")):
        return paper
    entry = {
        "title": f"{{{escape(without_addresses(paper['title']))}}}",
        "author": " and ".join(map(escape_name, paper["authors"])),
        **{name: escape(" ".join(text.split())) for name, text in cited.items() if text},
        "year": paper.get("year"),
        "doi": escape_link(paper.get("doi", "")),
        "url": escape_link(paper.get("source_url", "")),
    }
    return paper | {"bibtex": format_entry(kind, re.sub(r"[^\w.:/-]", "", key, flags=re.ASCII), entry)}


def page_range(pages: str | None) -> str | None:
    return pages and re.sub(r"[-–]+", "--", pages)
