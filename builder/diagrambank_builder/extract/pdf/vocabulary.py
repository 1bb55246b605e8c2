"""The words of `labels.toml`, as sets and as patterns."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files

from diagrambank_release.metadata.credit_words import LANGUAGES

_DATA = tomllib.loads(files(__package__).joinpath("labels.toml").read_text("utf-8"))

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # scripts with no spaces between their words
WIDE = f"{UNSPACED}\uac00-\ud7af"  # and all whose letters are square
WIDE_LETTER = re.compile(f"[{WIDE}]")

# The series that a word names, other than plain figures.
KINDS: dict[str, str] = {
    word: kind for kind, lists in _DATA["kinds"].items() for listed in lists.values() for word in listed
}


def words(*roles: str) -> frozenset[str]:
    tables = [*_DATA["languages"].values(), *_DATA["kinds"].values(), *LANGUAGES.values()]
    return frozenset(word for table in tables for role in roles for word in table.get(role, ()))


def either(listed: Iterable[str]) -> str:
    """A pattern for one of these words, in any letter case."""
    longest_first = sorted(listed, key=lambda word: (-len(word), word))
    return f"(?i:{'|'.join(map(re.escape, longest_first))})"


def any_of(listed: Iterable[str]) -> str:
    """Likewise, where no more of a spaced word follows."""
    return rf"{either(listed)}(?:(?<=[{WIDE}])|(?![^\W\d]))"
