"""BibTeX entries that compile, whatever a paper or a user supplied, under keys that are unique."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter

from pybtex.database import Person
from pybtex.database.input.bibtex import Parser
from pybtex.exceptions import PybtexError
from slugify import slugify

from diagrambank import Row, sha256
from diagrambank_release.citations import bibtex

_VERSION = 1  # raised whenever the same paper would give another entry
_sources = itemgetter(
    "bibtex", "title", "authors", "venue", "year", "decision", "decision_text", "doi", "source_url"
)
_MARKED = re.compile(r"^% ([0-9a-f]{16})\n(@.*\n(?:  .*\n)*\})$", re.MULTILINE)
_HEAD = re.compile(r"\s*@\s*\w+\s*[{(]\s*([^,\s]*)")
_ORDINARY = re.compile(r"[A-Za-z0-9 .,:;()/-]*")  # most text is, and parsing LaTeX is slow
_LITERAL = r"(?:(?!--|'')[\w .,:;()/?!+'-])"  # those two pairs are ligatures
_ONLY_GROUPS = re.compile(rf"(?:{_LITERAL}|\{{{_LITERAL}*\}})*")  # such as "Do {LLM}s plan?"
_LINKS = ("url", "doi", "eprint")
# Bibliography styles print these. The others are dropped, `crossref` because its target is not here.
_PRINTED = (
    *("title", "booktitle", "journal", "journaltitle", "series", "volume", "number", "chapter", "pages"),
    *("edition", "publisher", "organization", "institution", "school", "address", "howpublished", "type"),
    *("year", "month", "date", "note", "isbn", "issn", "archiveprefix", "primaryclass"),
)
# Maths that LaTeX sets with no package.
_NAMED = (
    "alpha|beta|gamma|delta|epsilon|varepsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi"
    "|psi|omega|Gamma|Delta|Theta|Lambda|Pi|Sigma|Phi|Psi|Omega|ell|infty|nabla|log|times"
)
_LETTER = rf"(?:[A-Za-z0-9*]|\\(?:{_NAMED})(?![A-Za-z]))"
_SYMBOL = rf"(?:{_LETTER}|[ ()+,.=/-]|\\(?:math(?:cal|rm|bf|it|sf|tt)|sqrt)\{{[A-Za-z0-9]+\}})"
_SIMPLE_MATHS = re.compile(rf"(?<![\\$])(\$(?:{_SYMBOL}(?:[_^](?:{_LETTER}|\{{{_SYMBOL}+\}}))?)+\$)")


def entries(papers: Mapping[str, Row], chosen: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The key and entry of each chosen paper, by id. A paper's key is the same whichever are chosen."""
    keys = _unique_keys(papers)
    return {i: (keys[i], _entry(papers[i], keys[i]) + "\n") for i in sorted(chosen)}


def bibliography(papers: Mapping[str, Row], chosen: Iterable[str]) -> str:
    return "\n".join(entry for _, entry in entries(papers, chosen).values())


def whole_bibliography(papers: Mapping[str, Row], earlier: str = "") -> str:
    """Every paper's entry, under a hash of what it is made from. Making them is slow, so `earlier`'s stay."""
    made, marked = dict(_MARKED.findall(earlier)), []
    for paper_id, key in sorted(_unique_keys(papers).items()):
        mark = sha256(ascii((_VERSION, key, _sources(papers[paper_id]))).encode())[:16]
        marked.append(f"% {mark}\n{made.get(mark) or _entry(papers[paper_id], key)}\n")
    return "\n".join(marked)


def _unique_keys(papers: Mapping[str, Row]) -> dict[str, str]:
    keys = {paper_id: _key(paper) for paper_id, paper in papers.items()}
    uses = Counter(key.lower() for key in keys.values())
    for paper_id, key in keys.items():
        if uses[key.lower()] > 1 or not key:
            keys[paper_id] = f"{key or 'paper'}_{sha256(paper_id.encode())[:10]}"
    return keys


def _key(paper: Row) -> str:
    head = _HEAD.match(paper["bibtex"] or "")
    return slugify(head[1], lowercase=False, regex_pattern=r"[^A-Za-z0-9_:./-]+")[:100] if head else ""


def _entry(paper: Row, key: str) -> str:
    """The supplied entry, if it can be read, with every value made safe. Otherwise one from the columns."""
    with suppress(PybtexError, *bibtex.BROKEN_LATEX):
        if not bibtex.is_generated(paper):
            return _rewritten(paper["bibtex"] or "", key)
    authors = [name for name in map(_one_line, paper["authors"] or ()) if re.search(r"\w", name)]
    texts = {name: _one_line(paper[name] or "") for name in ("title", "venue", "doi", "source_url")}
    return bibtex.generate(paper | texts | {"authors": authors}, key=key)


def _rewritten(supplied: str, key: str) -> str:
    (entry,) = Parser().parse_string(supplied).entries.values()
    given = {name.lower(): value for name, value in entry.fields.items()}
    fields = {
        role.lower(): " and ".join(filter(None, map(_name, people))) for role, people in entry.persons.items()
    }
    fields |= {name: _safe(given[name]) for name in _PRINTED if name in given}
    fields |= {name: bibtex.escape_link(_unescaped(given[name])) for name in _LINKS if name in given}
    if not fields.get("title") or not entry.type.isalpha():
        raise ValueError("not a usable entry")
    return bibtex.format_entry(entry.type, key, fields | {"title": f"{{{fields['title']}}}"})


def _name(person: Person) -> str:
    if str(person) == "others":
        return "others"
    parts = (person.prelast_names + person.last_names, person.lineage_names, person.bibtex_first_names)
    words = [
        [bibtex.escape_name(text) for word in part if (text := _plain(word).strip(" -"))] for part in parts
    ]
    return ", ".join(" ".join(f"{{{w}}}" if " " in w else w for w in part) for part in words if part)


def _safe(latex: str) -> str:
    """Simple maths stays. All else becomes text and is escaped again, so no command of the user's runs."""
    if _ORDINARY.fullmatch(latex.removeprefix("{").removesuffix("}")):
        return latex.strip("{}")
    parts = _SIMPLE_MATHS.split(latex)
    return "".join(part if n % 2 else bibtex.escape(_plain(part)) for n, part in enumerate(parts))


@lru_cache(2**14)  # names and venues recur
def _plain(latex: str) -> str:
    if _ORDINARY.fullmatch(latex):
        return latex
    if _ONLY_GROUPS.fullmatch(latex):
        return _typesettable(latex.replace("{", "").replace("}", ""))
    return _typesettable(bibtex.unescape(latex))


def _typesettable(text: str) -> str:
    """Without control characters, or accents that stand apart from their letters: LaTeX stops at both."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFC", text))
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)


def _one_line(text: str) -> str:
    return _typesettable(text).strip()


def _unescaped(link: str) -> str:
    return _one_line(bibtex.unescape_link(link))
