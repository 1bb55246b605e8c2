"""The grammar of the label that opens a caption, such as "Figure 3:"."""

import re
from dataclasses import dataclass

from diagrambank_builder.extract.pdf.vocabulary import KINDS, WIDE, WIDE_LETTER, any_of, either, words

SERIES = r"(?P<series>(?i:Supplementary|Supplemental|Suppl?\.|Extended\sData)\s)?"
NUMBER = r"(?:[A-Z]{1,2}[.-]?)?\d{1,3}(?:\.\d{1,3}){0,2}(?!\d)"
ROMAN = r"[IVX]{1,6}\b"
DASH = "[-‐‑–]"
SUPPLEMENT = r"(?:\s?[-–—]\s?(?i:figure\ssupplement)\s(?P<supplement>\d{1,2}))?"

_FIGURES, _WORDS = words("figure"), words("figure", "table")
# A quick test of a line's first letters, as nearly every line fails it.
_STEMS = frozenset(word[:3] for word in _WORDS) | {"sup", "ext", "app"}
_ODD_OPENING = re.compile(
    rf"[\[<{WIDE}]|[^\W\d]{{1,2}} (?:[^\W\d]{{1,2}} |(?<=[FT] ))|\d[\d. ]+{any_of(words('trailing'))}"
)
FIGURE_STEMS = frozenset(
    form(word[:3]) for word in _FIGURES - KINDS.keys() for form in (str.title, str.upper)
)
_CONTINUED = rf"(?:[.:,]?\s?[(（\[—–-]?\s?(?P<continued>{any_of(words('continued'))})"
_CONTINUED += r"(?:[^()]{0,24}[)）\]]|(?:\s(?:from|on)\s[\w ]{0,20})?(?=[.:]|$|\s\()))?"
_HEAD = re.compile(
    rf"""[\[<]?{SERIES}(?:Appendix\s)?(?P<word>{either(_WORDS)})\.?\s?
    (?P<number>{NUMBER}(?:{DASH}\d{{1,3}}(?=[:.\s]|$))?|(?<=[\s.])(?:{ROMAN}|[A-Z](?=[:.](?!\d))))
    {SUPPLEMENT}(?P<panel>[a-z](?=:))?[\]>]?{_CONTINUED}""",
    re.VERBOSE,
)
_TRAILING = re.compile(rf"(?P<number>{NUMBER})\.?\s(?P<word>{any_of(words('trailing'))})")
_END = re.compile(r"\s?(?P<mark>[:|：]|[.．—–-](?!\d))|\s?$|\s+(?P<next>[^\s,;)&\d]|\d+[A-Z-])")
_NAME = re.compile(r"[a-z][A-Z-]|a\s[A-Z]")  # opens a caption, though in lower case: "t-SNE", "a Overview"
_SPACED = re.compile(r"((?:[^\W\d]{1,2} ){1,9}[^\W\d]{1,8}) ?(\. ?)?(\d(?: \d(?= |$))?)")
_LEADER = re.compile(r"(?:\.\s?){5}")
_POINTER = re.compile(rf"\W*(?:[\w.’' ]{{0,40}} )?{any_of(words('continued', 'overleaf'))}[\w ]{{0,20}}\W*")


@dataclass(frozen=True)
class Label:
    figure: bool  # or else a table, algorithm or listing
    number: str
    mark: str  # what follows the number, such as ":"; empty if only a space does
    word: str = "figure"  # in lower case
    continued: bool = False
    rest: str = ""  # of its line
    doubtful: bool = False  # it counts only if it proves to have a drawing

    @property
    def kind(self) -> str:
        """Such as "scheme". Empty for a plain figure, in whatever language."""
        return KINDS.get(self.word, "")

    @property
    def name(self) -> str:
        """What tells it from the paper's other figures: "2", or "scheme 2"."""
        return f"{self.kind} {self.number}".lstrip()


def read_label(line: str, loosely: bool = False) -> Label | None:
    """The label that a line opens with, if it could be the first line of a caption.

    Read `loosely`, it may also run into a sentence, as it does in running text.
    """
    if line[:3].lower() not in _STEMS and not _ODD_OPENING.match(line):
        return None
    line = close_up(line)
    if head := _TRAILING.match(line):
        number, figure, continued = head["number"], True, False
    elif head := _HEAD.match(line):
        number = full_number(head["series"], head["number"], head["supplement"]) + (head["panel"] or "")
        figure, continued = head["word"].lower() in _FIGURES, bool(head["continued"])
    else:
        return None
    end = _END.match(line, head.end())
    sentence = end and end["next"] and end["next"].islower() and not _NAME.match(line, end.start("next"))
    if (not end or sentence) and not (loosely and _parts_from(line[head.end() :])):
        return None
    mark = (end["mark"] or "") if end else ""
    rest = line[end.end() if end and mark else head.end() :].strip()
    # True small capitals read as lower case, but so does the end of a sentence.
    label = Label(figure, number, mark, head["word"].lower(), continued, rest, doubtful=line[0].islower())
    titled = figure and not label.kind and rest[:1].isupper()
    return label if loosely or titled or not label.doubtful else None


def without_label(caption: str) -> str:
    return label.rest if (label := read_label(caption, loosely=True)) else caption


def is_pointer(text: str) -> bool:
    """Whether a text only sends the reader on, as "(legend continued on next page)" does."""
    return len(text) < 60 and _POINTER.fullmatch(text) is not None


def says_nothing(caption: str) -> bool:
    """Whether a caption is its label alone, or only says where its legend is."""
    return not (rest := without_label(caption)) or is_pointer(rest)


def _parts_from(rest: str) -> bool:
    return rest[0] in " ,(.-" or rest[0].isupper() or WIDE_LETTER.match(rest) is not None


def close_up(line: str) -> str:
    """The line with a letter-spaced label, such as "F I G U R E 1", written as one word."""
    if " " in line[1:3] and (spaced := _SPACED.match(line)):
        word, number = spaced[1].replace(" ", ""), spaced[3].replace(" ", "")
        if word.lower() in _WORDS:
            return f"{word}{'.' if spaced[2] else ''} {number}{line[spaced.end() :]}"
    return line


def is_contents_entry(text: str) -> bool:
    """Whether dots lead to a page number, as in a list of figures."""
    return text[-1:].isdigit() and _LEADER.search(text[-30:]) is not None


def full_number(series: str | None, number: str, supplement: str | None) -> str:
    """Supplementary Figure 2 is "S2", Extended Data Figure 2 "E2", and figure 2's first supplement "2-S1"."""
    number = re.sub(DASH, "-", number) + (f"-S{supplement}" if supplement else "")
    return series[0].upper() + number if series and number[0].isdigit() else number
