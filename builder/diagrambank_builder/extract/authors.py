"""Tell the authors' names from the affiliations, marks and addresses among them."""

import re

from .page import Line
from .spans import RAISED
from .words import tidy

_NOT_A_NAME = re.compile(
    r"universi|institu|\b(?:school|college|department|dept|faculty|academy|cent(?:er|re)|labs?"
    r"|laborator\w+|research|inc|ltd|llc|gmbh|corp\w*|company|group|technolog\w+|sciences?|engineering|computer"
    r"|intelligence|hospital|foundation|polytech\w+|google|deepmind|microsoft|amazon|nvidia|facebook|meta|openai"
    r"|usa|uk|china|ai|equal|contribut\w+|correspond\w+|author\w*|affiliations?|address|e-?mail|abstract|project"
    r"|paper|submission|received|accepted|editor|reviewed|january|february|september|october|november|december)\b",
    re.IGNORECASE,
)
_HONOURS = re.compile(
    r"(?:(?:Graduate |Student |Senior |Life )*(?:Member|Fellow)),? IEEE|\([^()]*\)|\b(?:Ph\.?D|Dr|Prof)\b\.?"
)
_BETWEEN = re.compile(r"\b(?:and|AND)\b|[^\w\s.'’‐-]|[\d_]")
_ADDRESS = re.compile(r"\{.*|\S*@\S*|https?:\S*|www\.\S*")
_PARTICLE = re.compile(r"(?:v[ao]n|de[lnr]?|della|d[aiu]|dos|l[ae]|[ae]l|bin|te[nr]|y)$|d['’]|[ae]l-")


def read_authors(lines: list[Line]) -> list[str]:
    """The names in the lines between a title and its abstract. All are set like the first."""
    if any("anonymous" in line.text.lower() for line in lines):
        return []
    names: list[str] = []
    model: Line | None = None
    others: list[Line] = []
    for line in sorted(lines, key=lambda line: (round(line.base / 4), line.x0)):
        found = _names(line.text)
        alike = model is None or (line.font == model.font and abs(line.size - model.size) < 0.06 * model.size)
        if found and alike and not any(_hangs_from(line, other) for other in others):
            model = model or line
            names += found
        elif alike and model and len(line.text) > 3:
            others.append(line)
    return list(dict.fromkeys(names))


def _hangs_from(line: Line, affiliation: Line) -> bool:
    """An address goes on under its first line, and a town looks much like a name."""
    return line.shares_x(affiliation) and 0.5 * line.size < line.base - affiliation.base < 1.4 * line.size


def _names(text: str) -> list[str]:
    text = _HONOURS.sub(",", tidy(RAISED.sub(",", text).replace("  ", ",")))
    names = []
    for part in _BETWEEN.split(_ADDRESS.sub(",", text)):
        if _NOT_A_NAME.search(part):
            break  # "Ada Byron, University of London, United Kingdom"
        words = part.split()
        if (
            2 <= len(words) <= 5
            and all(word[0].isupper() or _PARTICLE.match(word) for word in words)
            and not words[-1].islower()
        ):
            names.append(_in_title_case(words) if part.isupper() else " ".join(words))
    return names


def _in_title_case(words: list[str]) -> str:
    inner = (word.lower() if _PARTICLE.fullmatch(word.lower()) else word.title() for word in words[1:-1])
    return " ".join([words[0].title(), *inner, words[-1].title()])
