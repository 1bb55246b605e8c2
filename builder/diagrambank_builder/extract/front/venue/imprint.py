"""Read a paper's venue and year from the notices that its template or publisher printed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from diagrambank_builder.extract.front.venue.catalogue import (
    MEETING,
    journal_name,
    known_acronym,
    known_journal,
    known_meeting,
    meeting_name,
    spelt_out_meeting,
)
from diagrambank_builder.extract.front.venue.years import DAYS, MONTH, copyright_year, full_year, year_in

# How templates word it. "An earlier version appeared at…" is an author's note about another paper.
_LEAD = re.compile(
    r"(?:^\W{0,2}|(?<=[.>] ))(?:(?P<submitted>Under review|(?:Preprint s|S)ubmitted (?:to|for)|SUBMITTED TO)"
    r"|(?:This (?:paper|article|work) (?:is|was|has been|will be) )?"
    r"(?:(?:[Pp]ublished|[Aa]ccepted|[Pp]resented|(?<=is )included|To appear|Appear(?:s|ing))"
    r"(?: (?:as|in|at|for|to|by)\b):?)"
    r"|This is (?:an?|the) [\w’' -]{5,40} of an? (?:article|paper) (?:published|accepted for publication) in"
    r"|(?:Originally|First) published in:?|Reprinted from:?|Sonderdruck aus:?|Erschienen in:?)"
    r"(?: (?:as|an?|in|at|to|by|the|conference paper|submission|publication)\b)* (?P<name>.{3,220})"
)
_OPENING = re.compile(
    r"(?:^|(?<=[.>] )|(?<=CC-BY \d\.0 )|(?<=CC-BY ))(?:Workshop track|Proceedings(?: of|,)|Proc\. "
    r"|Findings of|(?:19|20)\d\d (?:IEEE|ACM|Proc)"
    r"|The [\w-]+ (?:\w+ )?(?:AAAI|Conference)|(?:(?:19|20)\d\d )?\d+ ?(?:st|nd|rd|th) (?:[\w/]+ ){0,4}"
    r"(?:Conference|Workshop|Symposium)|[A-Z]{4} 20\d\d (?P<submitted>Submission)"
    r"|This \w+ (?:\d{4} )?(?:[Ww]orkshop )?paper is the Open Access).{0,220}"
)
_NAME = r"(?P<name>[A-Z][A-Za-z&+/-]{1,15}(?: [A-Z][A-Za-z]+)?)"
# "KDD ’23, August 6–10" and "(Eds.): ECCV 2020, LNCS"
_ACRONYM_AND_YEAR = (
    re.compile(
        rf"(?:^|[.)] ){_NAME}(?: ?[’'‘](?P<short>\d\d)| ?(?P<year>20\d\d))(?P<part> [A-Z][a-z]+){{0,2}},? "
        rf"(?:{MONTH} \d|\d\d? ?[–-] ?\d\d? {MONTH})"
    ),
    re.compile(rf"\([Ee]ds?\.\): (?:[^,]+, )??{_NAME} (?P<year>(?:19|20)\d\d)(?P<part> Workshops?)?,"),
    re.compile(rf"^{_NAME}(?: ?[’'](?P<short>\d\d)| ?(?P<year>20\d\d))(?P<part>)(?::| [–-]) .*{MONTH}"),
)
_VOLUME = (
    r"(?i:vol(?:ume|umen)?\b[.:]? ?\d)|v\. ?\d+, ?n|\d+(?: ?\(\d+\))?,? \(\d{4}\)|\(\d{4}\),? \d+ ?[:,(]"
    r"|\d{4}[,;] ?\d+ ?[,:(]"
    r"|\d+(?: ?\(\d+\))?[,:] ?e?\d+(?: ?[–-] ?\d+)?,? .{0,14}\d{4}|\d{4}, (?i:vol)|xxx \(xxxx\)"
)
# "Name 27 (2006) 861", "NAME, VOL. 9" and the like, after any authors and page number
_CITATION = re.compile(
    r"(?:^(?:\d+ (?:\| )?|\([A-Z]+\) |Hindawi (?:Publishing Corporation )?)?| / | et al\.,? |Cite this: )"
    rf"(?P<name>[^\W\d_](?:(?! / | et al)[^\d|©@()]){{2,110}}?)[ ,.|]+(?:{_VOLUME})"
)
_NOT_A_JOURNAL = re.compile(
    r"\b(?:received|accepted|published|copyright|available|downloaded|pages?|pp|no|issn|isbn|doi"
    r"|arxiv|preprint|report|version|article|table|fig(?:ure)?"
    r"|pmlr|jmlr: w.*|proceedings of machine learning research|lncs)\b|^vol"
    rf"|\b{MONTH}$",
    re.IGNORECASE,
)
# What a template prints until its user fills it in.
_PLACEHOLDER = re.compile(
    r"L ?A ?T ?E ?X (?:class|templ)|woodstock|Conference ?(?:acronym|[’']\d\d)|\b20XX\b"
    r"|Vol\. 37, No\. 4, Article 111",
    re.IGNORECASE,
)
_OTHER_PAPER = re.compile(
    r"(?:earlier|previous|preliminary|extended|short(?:er)?|conference) version|\bparts? of this|\bsee\b"
    r"|(?-i:\b[A-Z]\. [A-Z][a-z]+[.,] [^@©]{0,150}$)",
    re.IGNORECASE,
)
_PUBLISHED = re.compile(r"\b10\.\d{4,9}/|©|ISSN|\b(?i:vol(?:ume)?) ?\.? ?\d")
_JOURNAL = re.compile(
    r"(?:(?:[A-Z][\w/-]* ){0,4}(?i:Journal|Transactions) (?i:o[fn]|for)|Frontiers in) [A-Z][\w ,&-]+"
    r"|[\u4e00-\u9fff]{2,12}(?:学报|杂志)"
)
_TITLED = re.compile(
    r"(?!Journal Name|Elsevier|Springer)[A-Z][\w.-]*(?: (?:[A-Z][\w.-]*|and|&|of|in|for|the))* [A-Z][\w.-]*"
)
_AFTER_NAME = re.compile(r",? \(?\d| \([A-Z]+\)|\. (?i:preprint)| https?:| www\.|,? (?i:doi)")
_SERIES = re.compile(r"^JMLR: W|CEUR Workshop|Proceedings (?:Project|Series)")  # which hold many meetings
_LETTER_SPACED = re.compile(r"\b(?:\w ){3,}\w\b")
_AAAI = "Association for the Advancement of Artificial"


@dataclass(frozen=True)
class Imprint:
    venue: str
    year: int | None
    submitted: bool = False


def read_imprint(margins: Sequence[str], notes: Sequence[str]) -> Imprint | None:
    """A note may cite other work, so only a header or footer is taken at its bare word."""
    margins, notes = ([text for text in texts if not is_sample(text)] for texts in (margins, notes))
    is_published = any(map(_PUBLISHED.search, (*margins, *notes)))
    found = [
        *(imprint for text in margins for imprint in _cited(text)),
        *(imprint for text in (*margins, *notes) for imprint in _announced(text)),
        *(imprint for text in margins for imprint in _named(text, is_published)),
        *(imprint for text in notes for imprint in _dated_meeting(text)),
        *(Imprint("AAAI", copyright_year([text])) for text in (*margins, *notes) if _AAAI in text),
    ]
    if not found:
        return None
    first = next((i for i in found if known_acronym(i.venue.split()[0]) or known_journal(i.venue)), found[0])
    return replace(first, year=next((i.year for i in found if i.venue == first.venue and i.year), None))


def is_sample(notice: str) -> bool:
    return _PLACEHOLDER.search(notice) is not None


def _announced(text: str) -> Iterator[Imprint]:
    for pattern in _ACRONYM_AND_YEAR:
        if (match := pattern.search(text)) and (venue := _acronym(match["name"])):
            workshop = " Workshop" if "Workshop" in (match["part"] or "") else ""
            yield Imprint(venue + workshop, int(match["year"] or full_year(match["short"])))
    for match in sorted([*_LEAD.finditer(text), *_OPENING.finditer(text)], key=lambda match: match.start()):
        words = match.groupdict().get("name") or match[0]
        is_elsevier = match[0].startswith("Preprint submitted")
        if not _OTHER_PAPER.search(text[: match.start()]) and (venue := _venue_opening(words, is_elsevier)):
            yield Imprint(venue, year_in(words), bool(match["submitted"]))


def _acronym(written: str) -> str | None:
    """Two capitals tell an unknown acronym from "Received" or a town."""
    name = re.sub(r"^(?:ACM|IEEE) | (?:Companion|Adjunct|EA)$", "", written)
    is_acronym = sum(map(str.isupper, name.split()[0])) > 1
    return known_acronym(name) or known_acronym(name.split("/")[0]) or (name if is_acronym else None)


def _venue_opening(words: str, is_elsevier: bool) -> str | None:
    """Elsevier's template prints "Preprint submitted to" before a journal's name, or before its own."""
    opening = re.split(rf" ?[(\d]|[,.](?: |$)| in \d| {MONTH} \d", words, maxsplit=1)[0].strip()
    cited = _CITATION.match(words)
    if journal := known_journal(opening) or (cited and known_journal(cited["name"])):
        return journal
    if MEETING.search(words):
        return meeting_name(words)
    if cited and cited.start("name") == 0 and not _NOT_A_JOURNAL.search(cited["name"]):
        return known_meeting(words) or (
            journal_name(cited["name"]) if _TITLED.fullmatch(cited["name"]) else None
        )
    is_journal = _JOURNAL.fullmatch(opening) or (is_elsevier and _TITLED.fullmatch(opening))
    if is_journal:
        return journal_name(opening)
    dated = re.fullmatch(rf"{_NAME} (?:19|20)\d\d\W*", words)
    return known_meeting(words) or (_acronym(dated["name"]) if dated else None)


def _cited(text: str) -> Iterator[Imprint]:
    if (match := _CITATION.search(text)) and not _NOT_A_JOURNAL.search(name := match["name"]):
        meeting = not known_journal(name) and (
            known_acronym(name) or (MEETING.search(name) and meeting_name(name))
        )
        yield Imprint(meeting or journal_name(name), year_in(text[match.end("name") :]))


def _dated_meeting(text: str) -> Iterator[Imprint]:
    """A note that opens with a meeting's name and goes on with its days."""
    name = text.partition(",")[0]
    is_name = MEETING.search(name) and not re.search(r" (?:was|is|were|has|to|at) |^\W", name)
    if is_name and re.search(DAYS, text[:300]) and (venue := meeting_name(name)):
        yield Imprint(venue, year_in(text))


def _named(text: str, is_published: bool) -> Iterator[Imprint]:
    """A header that is a venue's name, with little but numbers and links around it."""
    text = _LETTER_SPACED.sub(lambda spaced: spaced[0].replace(" ", ""), text)
    year = year_in(text)
    for part in re.split(r" ?[|•·] ?| / ", text)[:4]:
        name = _AFTER_NAME.split(part.lstrip("0123456789 "), maxsplit=1)[0]
        # "Machine Learning" may be a chapter's name, unless a publisher has been at work.
        is_evident = is_published or year or re.search("(?i)journal|transactions o. |ieee", name)
        if is_evident and (known_journal(name) or _JOURNAL.fullmatch(name)):
            yield Imprint(journal_name(name), year)
        elif len(part) < 200 and not _LEAD.match(part) and (meeting := _meeting_in(part, dated=bool(year))):
            yield Imprint(meeting, year)


def _meeting_in(header: str, dated: bool) -> str | None:
    if MEETING.search(header) and not _SERIES.search(header):
        return meeting_name(header) if dated else spelt_out_meeting(header)
    acronyms = map(known_meeting, re.findall(r"\b[A-Z]\w+(?: Asia)?(?= ?[’']\d\d\b|[ -]20\d\d\b)", header))
    return next(filter(None, acronyms), spelt_out_meeting(header) if dated else None)
