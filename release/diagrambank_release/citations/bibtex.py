"""BibTeX for papers that come without it, and text to LaTeX and back."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db
from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder
from slugify import slugify

from diagrambank import Row, sha256
from diagrambank_release.duplicates.versions import is_submission, surname_of

# BibTeX counts `\{` as a brace too, so a lone one would swallow the rest of the file.
_BRACES = UnicodeToLatexConversionRule(RULE_DICT, {ord("{"): r"\textbraceleft", ord("}"): r"\textbraceright"})
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[_BRACES, "defaults"],
    replacement_latex_protection="braces-all",
    unknown_char_warning=False,
)
_escape_one = cache(_ENCODER.unicode_to_latex)  # its rules are each for one character, and it is slow
_AS_IT_IS = re.compile(r"[A-Za-z0-9 .,:;()/?!-]*")
_CHARACTERS = {
    "textbraceleft": "{",
    "textbraceright": "}",
    "textbackslash": "\\",
    "textasciicircum": "^",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
}
_MACROS = get_default_latex_context_db()
_MACROS.add_context_category(
    "characters", prepend=True, macros=[MacroTextSpec(name, text) for name, text in _CHARACTERS.items()]
)
BROKEN_LATEX = (ValueError, LookupError, TypeError, AttributeError, RecursionError)  # what `unescape` raises
AN_ARTICLE = "@article{,}"  # stated as a paper's entry, it asks for a generated one with the venue as journal
_SPLITS = re.compile(r"(?i),|\band\b")
_SUFFIXED = re.compile(r"^(.+) (\S+) ([JS]r\.?|III?|IV)$")
_JOURNALS = re.compile(r"TMLR|JMLR|TPAMI|TACL|.*\b(journal|transactions)\b.*", re.IGNORECASE)


def escape(text: str) -> str:
    if _AS_IT_IS.fullmatch(text):
        return text
    return "".join(map(_escape_one, unicodedata.normalize("NFC", text)))


def unescape(latex: str) -> str:
    if _AS_IT_IS.fullmatch(latex) and "--" not in latex:
        return latex
    return LatexNodes2Text(_MACROS).latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", latex))


def unescape_link(link: str) -> str:
    return re.sub(r"\\([_%&#])", r"\1", link)


def generate(paper: Row, in_journal: bool = False, key: str | None = None) -> str:
    authors, venue = paper["authors"] or [], paper["venue"]
    note, venue = (f"Submitted to {escape(venue)}", None) if venue and is_submission(paper) else (None, venue)
    kind = "misc" if not venue else "article" if in_journal or _JOURNALS.fullmatch(venue) else "inproceedings"
    fields = {
        "title": f"{{{escape(paper['title'] or 'Untitled')}}}",
        "author": " and ".join(map(escape_name, authors)) or "Anonymous",
        "journal" if kind == "article" else "booktitle": venue and escape(venue),
        "year": paper["year"],
        "note": note,
        "doi": paper["doi"] and escape_link(paper["doi"]),
        "url": paper["source_url"] and escape_link(paper["source_url"]),
    }
    return format_entry(kind, key or _key(paper), fields)


def is_generated(paper: Row, in_journal: bool = False) -> bool:
    """The key tells most other entries apart, at far less cost than generating one."""
    entry = paper["bibtex"] or ""
    return f"{_key_ending(paper)},\n" in entry and entry == generate(paper, in_journal)


def format_entry(kind: str, key: str, fields: Mapping[str, object]) -> str:
    """An entry from values that are LaTeX already."""
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}"


def _key(paper: Row) -> str:
    surname = slugify(surname_of(paper) or "anonymous")
    word = next((word for word in slugify(paper["title"] or "").split("-") if len(word) > 3), "")
    return f"{surname[:20]}{paper['year'] or ''}{word[:20]}{_key_ending(paper)}"


def _key_ending(paper: Row) -> str:
    return f"_{sha256(paper['paper_id'].encode())[:6]}"


def escape_name(author: str) -> str:
    # A comma or an "and" inside a name would split it.
    if _SPLITS.search(author):
        return f"{{{escape(author)}}}"
    # BibTeX would take a suffix for the surname.
    return escape(_SUFFIXED.sub(r"\2, \3, \1", author))


def escape_link(link: str) -> str:
    return re.sub(r"[{}\\\s]", lambda match: f"%{ord(match[0]):02X}", link)
