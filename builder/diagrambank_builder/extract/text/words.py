"""Turn rows of type back into plain text."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from diagrambank_builder.extract.pdf.vocabulary import UNSPACED

_PUNCTUATION = '.,;:()[]!?“”"/'
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\xad\ud800-\udfff\ufffd-\uffff]")
# TeX sets an accent as a letter of its own, ahead of the one that it sits on.
ACCENTS = dict(
    zip(
        "´`¨ˆ˜ˇ˘˚¸˙¯˝",
        "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0327\u0307\u0304\u030b",
        strict=True,
    )
)
_ACCENTED = re.compile(rf"((?<=\w)`(?=[aeiouı])|[{''.join(ACCENTS).replace('`', '')}])([A-Za-zı])")
_HEAD = re.compile(r"[\w-]*\w(?=-$)")
_BROKEN_URL = re.compile(r"https?:\S*$")
_URL_REST = re.compile(r"[^\s/]*/|[a-z\d-]+\.?$")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_TAIL = re.compile(r"\w*")


def tidy(text: str) -> str:
    """Plain letters, whole accents and single spaces."""
    if "`" in text or not (text.isascii() and text.isprintable()):
        text = _UNPRINTABLE.sub("", text.replace("\t", " ").translate(_LIGATURES))
        text = _ACCENTED.sub(lambda m: m[2].replace("ı", "i") + ACCENTS[m[1]], text)
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


class Speller:
    """Joins lines, deciding each hyphen at a line's end by how the paper spells the word elsewhere."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    @cached_property
    def _words(self) -> set[str]:
        text = " ".join(self._lines).lower()
        for mark in _PUNCTUATION:  # several times quicker than `translate`
            text = text.replace(mark, " ")
        return set(text.split())

    @cached_property
    def _compounded(self) -> tuple[set[str], set[str]]:
        """The words that open, and those that close, the paper's hyphenated compounds."""
        compounds = [word.split("-") for word in self._words if "-" in word[1:-1]]
        return {p for parts in compounds for p in parts[:-1]}, {p for parts in compounds for p in parts[1:]}

    def join(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        for line in lines:
            if parts:
                parts[-1] = self._ending(parts[-1], line)
            parts.append(line)
        return tidy("".join(parts))

    def _ending(self, line: str, following: str) -> str:
        if line.endswith(("\xad", "—", "–")) and not line[-2:-1].isspace():
            return line
        if _UNSPACED.match(line[-1:]) and _UNSPACED.match(following):
            return line
        if _BROKEN_URL.search(line) and _URL_REST.match(following):
            return line
        head = _HEAD.search(line[-40:]) if line.endswith("-") else None
        tail = _TAIL.match(following)
        if not head or not tail or tail[0] in ("and", "or"):
            return line + " "
        return line if self._keeps_hyphen(head[0], tail[0]) else line[:-1]

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        left, right = head.lower(), tail.lower()
        if f"{left}-{right}" in self._words:
            return True
        if left + right in self._words:
            return False
        if (
            not (head[-1].isalpha() and tail.isalpha())
            or len(left) < 2
            or head[-1].isupper() != tail[0].isupper()
        ):
            return True
        opens, closes = self._compounded
        last = left.rpartition("-")[2]
        return len(right) > 3 and (
            last in opens or (right in closes and last in self._words and len(last) > 3)
        )
