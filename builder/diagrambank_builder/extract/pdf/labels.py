"""The grammar of "Figure 3": as the label that opens a caption, and as a reference in running text."""

import re
from dataclasses import dataclass

_SERIES = r"(?P<series>(?i:Supplementary|Supplemental|Suppl?\.|Extended\sData)\s)?"
_NUMBER = r"(?:[A-Z]{1,2}[.-]?)?\d{1,3}(?:\.\d{1,3}){0,2}(?!\d)"
_ROMAN = r"[IVX]{1,6}\b"
_LABEL = re.compile(
    rf"""{_SERIES}(?:Appendix\s)?
    (?:(?P<figure>F\s?(?i:igure|ig\b\.?|ig(?=\d)))|T\s?(?i:able|ab\.)|(?i:Algorithm|Listing))\s?
    (?P<number>{_NUMBER}(?:-\d{{1,3}}(?=[:.\s]))?|{_ROMAN}|[A-Z](?=[:.](?!\d)))
    (?P<panel>[a-z](?=:))?
    (?:\s?\((?i:cont)[^)]{{0,20}}\))?
    (?:\s?(?P<mark>[:|]|[.—–-](?!\d))|\s?$|\s(?=[^\sa-z,;)&\d]|\d+[A-Z-]|[a-z][A-Z-]|a\s[A-Z]))""",
    re.VERBOSE,
)
_LEADER = re.compile(r"(?:\.\s?){5}")


@dataclass(frozen=True)
class Label:
    figure: bool  # or else a table, algorithm or listing
    number: str
    mark: str  # what follows the number, such as ":"; empty if only a space does
    rest: str = ""  # of its line


def read_label(line: str) -> Label | None:
    """The label that a line opens with, if it could be the first line of a caption."""
    match = _LABEL.match(line)
    if not match:
        return None
    number = _in_series(match["series"], match["number"]) + (match["panel"] or "")
    return Label(bool(match["figure"]), number, match["mark"] or "", line[match.end() :].strip())


def is_contents_entry(text: str) -> bool:
    """Whether dots lead to a page number, as in a list of figures."""
    return text[-1:].isdigit() and _LEADER.search(text[-30:]) is not None


def _in_series(series: str | None, number: str) -> str:
    """Supplementary Figure 2 is "S2" and Extended Data Figure 2 is "E2", so that neither is figure 2."""
    return series[0].upper() + number if series and number[0].isdigit() else number


_MENTION = re.compile(rf"{_SERIES}\b(?i:(?:sub-?)?fig(?:ure)?(?P<plural>s)?)\.?\s?(?=[\dA-Z(])")
_PANELS = r"(?:\.?[a-zA-Z](?:\s?[,–-]\s?[a-zA-Z]\b(?!\.?\d))*\b)?(?:\s?\([^()]{1,24}\))*"
_ITEM = re.compile(rf"\(?(?P<number>{_NUMBER}|{_ROMAN}|(?<=[es.] )[A-Z]\b){_PANELS}")
_LINK = re.compile(
    r"\s?(?P<range>[–—−-]{1,2}|to\b|through\b)\s?|,?\s?(?P<last>and\b|&|or\b|vs\b\.?)\s?|\s?[,/]\s?"
)
# What follows a number that counts something else: "Figure 2, 30% of runs", "Figure 4 and 5 seeds".
_QUANTITY = re.compile(r"\s?[%×]|,\d{3}|-?[a-zA-Z]{2}")
_GOES_ON = re.compile(
    r"\s?(?:[^\w\s]|$)|\s(?:and|or|in|of|for|to|on|we|that|which|with|as|is|are|also|both|respectively|below|above"
    r"|show|illustrate|present|depict|demonstrate|compare|provide|display|report|plot|give|visuali[sz]e)\b"
)
_ELSEWHERE = re.compile(
    r"""\)?,?\s(?:of|in|from)\s(?:
        (?:[A-Z][\w’'-]+\s){1,3}(?:et\sal|\(?(?:19|20)\d\d|\[\d|(?:and|&)\s[A-Z][\w’'-]+,?\s[(\[]?\d)
        |\([A-Z][^()]{1,60}(?:19|20)\d\d|\[[\dA-Z]|[Rr]ef\b|their\s(?:paper|work)|the\soriginal\s(?:\w+\s)?paper)""",
    re.VERBOSE,
)
_INSIDE_CITATION = re.compile(r"(?:et al\.,? \(?(?:19|20)\d\d[a-z]?,|\[\d{1,3},|\b[Tt]heir) $")
_LONGEST_RANGE = 50


def cited_figures(text: str) -> list[str]:
    """The numbers of this paper's figures that a text refers to, each once."""
    numbers: list[str] = []
    for mention in _MENTION.finditer(text):
        listed, end = _read_list(text, mention.end(), bool(mention["plural"]))
        if "fig" in mention[0]:  # "the figure I drew"
            listed = [number for number in listed if not number.isalpha()]
        before = text[max(0, mention.start() - 20) : mention.start()]
        if not (_ELSEWHERE.match(text, end) or _INSIDE_CITATION.search(before)):
            numbers += (_in_series(mention["series"], number) for number in listed)
    return list(dict.fromkeys(numbers))


def _read_list(text: str, start: int, plural: bool) -> tuple[list[str], int]:
    """The numbers in "2, 4a and 6–8", and where the list ends."""
    item = _ITEM.match(text, start)
    if not item:
        return [], start
    numbers, end, closed = [item["number"]], item.end(), False
    while (link := _LINK.match(text, end)) and (item := _ITEM.match(text, link.end())):
        number = item["number"]
        sure = (plural and not closed) or _GOES_ON.match(text, item.end())
        if not sure or _QUANTITY.match(text, item.end()) or _kind(number) > _kind(numbers[-1]):
            break
        numbers += _after(numbers[-1], number) if link["range"] else [number]
        end, closed = item.end(), closed or bool(link["last"])
    return numbers, end


def _kind(number: str) -> int:
    """After "Figure 2", "0.5" is a measurement and "I" is a word, though "A.4" is a figure."""
    return 2 if number.isalpha() else int(number[0].isdigit() and "." in number)


def _after(first: str, last: str) -> list[str]:
    """The rest of the range from `first` to `last`: "A.2" and "A.4" give A.3 and A.4."""
    stem, last_stem = first.rstrip("0123456789"), last.rstrip("0123456789")
    if stem == first or last_stem not in (stem, "") or last_stem == last:
        return [last]
    low, high = int(first[len(stem) :]), int(last[len(last_stem) :])
    return [f"{stem}{n}" for n in range(low + 1, high + 1)] if high - low <= _LONGEST_RANGE else []
