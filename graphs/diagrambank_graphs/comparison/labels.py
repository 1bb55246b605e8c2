"""When two labels name the same thing, and how many words two texts share."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from html.entities import name2codepoint

from diagrambank_graphs.formats.text import MATHS
from diagrambank_graphs.graph import Graph

_WORD = re.compile(r"[^\W_]+")
_TEX = re.compile(r"\\(?:var)?([A-Za-z]++)|[_^{}]")
# The commands that print as letters. A whole TeX parser would take longer than the rest of a score.
_LETTERS = {name: chr(code) for name, code in name2codepoint.items() if "\u0391" <= chr(code) <= "\u03c9"}
_LETTERS |= {name: f" {name} " for name in ("log", "exp", "arg", "max", "min", "sin", "cos", "tanh")}
_LETTERS |= {"ell": "l"}
_LEAST_WITHIN = 0.6  # "Encoder" and "Text encoder", but not "Image encoder" and "Text encoder"
_LEAST = 0.8


def words_of(text: str | None) -> list[str]:
    """Without case, punctuation or a plural's s. Maths is read as it would be printed."""
    words = _WORD.findall(unicodedata.normalize("NFKC", MATHS.sub(_printed, text or "")).casefold())
    return [word[:-1] if len(word) > 3 and word[-1] == "s" != word[-2] else word for word in words]


def _printed(maths: re.Match[str]) -> str:
    """A command with an argument, such as `\\hat{x}`, parts no word. Any other is a sign, which does."""

    def printed(found: re.Match[str]) -> str:
        is_sign = found[1] and not maths[0].startswith("{", found.end())
        return _LETTERS.get(found[1], " " if is_sign else "")

    return _TEX.sub(printed, maths[0])


def text_of(graph: Graph) -> str:
    return "\n".join([*(node.label or "" for node in graph.nodes), *(e.label or "" for e in graph.edges)])


def f1(right: float, found: int, true: int) -> float:
    return 2 * right / (found + true) if right else 0.0


def overlap(found: Iterable[Hashable], true: Iterable[Hashable]) -> float:
    """The F1 of two bags, in which a thing counts as often as it occurs."""
    ours, theirs = Counter(found), Counter(true)
    return f1((ours & theirs).total(), ours.total(), theirs.total())


class Names:
    """A reference's distinct labels, each known by its letters alone."""

    def __init__(self, labels: Iterable[str | None]) -> None:
        self._words = {"".join(words): words for words in sorted(map(words_of, labels)) if words}
        self._with_word = defaultdict(set)
        for name, words in self._words.items():
            for word in words:
                self._with_word[word].add(name)

    def nearest(self, label: str | None) -> str:
        """The name that a label stands for, or else its own letters. Empty if it has none."""
        if (own := "".join(words := words_of(label))) in self._words:
            return own
        sharing = set().union(*(self._with_word.get(word, ()) for word in set(words)))
        likeness, name = max(((_likeness(words, self._words[n]), n) for n in sharing), default=(0.0, ""))
        return name if likeness else own


def _likeness(one: list[str], other: list[str]) -> float:
    short, long = sorted((one, other), key=len)
    shared = len(set(short) & set(long))
    share = f1(shared, len(set(short)), len(set(long)))
    is_heading = len(short) > 1 and long[: len(short)] == short
    return share if is_heading or share >= (_LEAST_WITHIN if shared == len(set(short)) else _LEAST) else 0
