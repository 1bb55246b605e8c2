"""Tell the authors' names from the affiliations, marks and addresses among them."""

import re

from diagrambank_builder.extract.pdf.page import Line
from diagrambank_builder.extract.pdf.spans import RAISED
from diagrambank_builder.extract.text.words import tidy

_NOT_A_NAME = re.compile(
    r"universi|institu|\b(?:school|college|department|dept|faculty|academy|cent(?:er|re)|labs?"
    r"|laborator\w+|research|inc|ltd|llc|gmbh|corp\w*|company|group|technolog\w+|sciences?|engineering|computer"
    r"|intelligence|hospital|foundation|polytech\w+|google|deepmind|microsoft|amazon|nvidia|facebook|meta|openai"
    r"|anthropic|apple|adobe|intel|huawei|tencent|alibaba|baidu|bytedance"
    r"|(?-i:USA|UK)|china|equal|contribut\w+|correspond\w+|author\w*|affiliations?|address|e-?mail|abstract|project"
    r"|thesis|dissertation"
    r"|paper|submission|received|accepted|editor|reviewed|january|february|september|october|november|december)\b",
    re.IGNORECASE,
)
_AI = re.compile(r"\bAI\b")  # "Ai" is a name, and so is "AI" among names in capitals
_ONE_WORD = re.compile(r"(?!Member|Fellow|Senior|Student|[JS]n?r$)[^\W\d_]{2,}")
_HONOURS = re.compile(
    r"(?:(?:Graduate |Student |Senior |Life )*(?:Member|Fellow)),? IEEE|\([^()]*\)|\b(?:Ph\.?D|Dr|Prof)\b\.?"
)
_BETWEEN = re.compile(r"\b(?:and|AND)\b|[^\w\s.'’‐-]|[\d_]")
_ADDRESS = re.compile(r"\{.*|\S*@\S*|https?:\S*|www\.\S*")
_PARTICLE = re.compile(r"(?:v[ao]n|de[lnr]?|della|d[aiu]|dos|l[ae]|[ae]l|bin|te[nr]|y)$|d['’]|[ae]l-")


def is_anonymous(lines: list[Line]) -> bool:
    return any("anonymous" in line.text.lower() for line in lines)


def read_authors(lines: list[Line]) -> list[str]:
    """The names in the lines between a title and its abstract. All are set like the first."""
    if is_anonymous(lines):
        return []
    names: list[str] = []
    model: Line | None = None
    others: list[Line] = []
    for line in sorted(lines, key=lambda line: (round(line.base / 4), line.x0)):
        found = _names(line.text)
        alike = model is None or (line.font == model.font and abs(line.size - model.size) < 0.06 * model.size)
        if found and alike and not any(_hangs_from(line, other) for other in others):
            model = model or line
            if names and " " not in names[-1] + found[0]:  # a name that runs over the line's end
                found[0] = f"{names.pop()} {found[0]}"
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
    only_names = True
    for part in _BETWEEN.split(_ADDRESS.sub(",", text)):
        if _NOT_A_NAME.search(part) or (_AI.search(part) and not part.isupper()):
            only_names = False
            break  # "Ada Byron, University of London, United Kingdom"
        words = part.split()
        if (
            2 <= len(words) <= 5
            and all(word[0].isupper() or _PARTICLE.match(word) for word in words)
            and not words[-1].islower()
        ):
            names.append(_in_title_case(words) if part.isupper() else " ".join(words))
        elif _ONE_WORD.fullmatch(word := part.strip()) and word.istitle():
            names.append(word)
        elif len(word) > 3:
            only_names = False
    # One word is a name among names, and a place in an address: "Ada Byron, CNRS, France".
    full = [name for name in names if " " in name]
    return names if full and only_names else full


def _in_title_case(words: list[str]) -> str:
    inner = (word.lower() if _PARTICLE.fullmatch(word.lower()) else word.title() for word in words[1:-1])
    return " ".join([words[0].title(), *inner, words[-1].title()])
