"""The grammar of a reference to figures in running text, such as "Figs. 2–4"."""

import re
from collections.abc import Set
from functools import cache

from diagrambank_builder.extract.pdf.labels import DASH, NUMBER, ROMAN, SERIES, SUPPLEMENT, full_number
from diagrambank_builder.extract.pdf.vocabulary import KINDS, UNSPACED, WIDE, WIDE_LETTER, any_of, words

_PLURALS, _TRAILING, _WORDS = words("plural"), words("trailing"), words("figure", "cited", "plural")
_INITIALS = "".join(sorted({word[0] for word in _WORDS} | {"s", "e"}))  # tested first, for speed
_MENTION = re.compile(
    rf"(?=(?i:[{_INITIALS}])){SERIES}(?:\b|(?<=[{WIDE}])|(?=[{UNSPACED}]))"
    rf"(?P<word>{any_of(_WORDS)})\.?\s?(?=[\dA-Z(])"
)
_NUMBER_FIRST = re.compile(rf"\b({NUMBER})\.?\s(?:{'|'.join(word[:-1] for word in sorted(_TRAILING))})")
_PANELS = r"(?:\.?[a-zA-Z](?:\s?[,–-]\s?[a-zA-Z]\b(?!\.?\d))*\b)?(?:\s?\([^()]{1,24}\))*"
_LINK = re.compile(
    rf"\s?(?P<range>[–—−~～-]{{1,2}}|{any_of(words('to'))})\s?"
    rf"|,?\s?(?P<last>&|{any_of(words('and'))}(?:(?<=vs)\.)?)\s?|\s?[,/、]\s?"
)
# What follows a number that counts something else: "Figure 2, 30% of runs", "Figure 4 and 5 seeds".
_QUANTITY = re.compile(r"\s?[%×]|,\d{3}|-?[a-zA-Z]{2}")
_GOES_ON = re.compile(
    r"\s?(?:[^\sa-zA-Z\d]|$)"
    r"|\s(?:and|or|in|of|for|to|on|we|that|which|with|as|is|are|also|both|respectively|below|above"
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


def cited_figures(text: str, by_chapter: bool = False) -> list[str]:
    """The names of this paper's figures that a text refers to, each once.

    Where figures are numbered `by_chapter`, "2-4" is one figure and not a range.
    """
    names: list[str] = []
    for mention in _MENTION.finditer(text):
        word = mention["word"].lower()
        listed, end = _read_list(text, mention.end(), word in _PLURALS, _item(by_chapter))
        if mention["word"].islower():  # "the figure I drew"
            listed = [number for number in listed if not number.isalpha()]
        before = text[max(0, mention.start() - 20) : mention.start()]
        if not (_ELSEWHERE.match(text, end) or _INSIDE_CITATION.search(before)):
            names += (
                f"{KINDS.get(word, '')} {full_number(mention['series'], n, None)}".lstrip() for n in listed
            )
    return list(dict.fromkeys(names + (_NUMBER_FIRST.findall(text) if not text.isascii() else [])))


def stems(label_words: Set[str]) -> set[str]:
    """A quick test: in a paper whose labels have these words, a text that cites a figure has one of these."""
    unspaced = (word for word in words("figure") if WIDE_LETTER.match(word))  # captions may be in English
    return {"fig", *unspaced, *(word[:3] for word in label_words)}


@cache
def _item(by_chapter: bool) -> re.Pattern[str]:
    number = rf"{NUMBER}(?:{DASH}\d{{1,3}})?" if by_chapter else NUMBER
    return re.compile(rf"\(?(?P<number>{number}|{ROMAN}|(?<=[es.] )[A-Z]\b){SUPPLEMENT}{_PANELS}")


def _read_list(text: str, start: int, plural: bool, pattern: re.Pattern[str]) -> tuple[list[str], int]:
    """The numbers in "2, 4a and 6–8", and where the list ends."""
    item = pattern.match(text, start)
    if not item:
        return [], start
    numbers, end, closed = [full_number(None, item["number"], item["supplement"])], item.end(), False
    while (link := _LINK.match(text, end)) and (item := pattern.match(text, link.end())):
        number = full_number(None, item["number"], item["supplement"])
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
