"""What the head knows of a figure besides its pixels."""

import math
import re
import tomllib
from itertools import pairwise
from pathlib import Path

CAPTION_LENGTH = 400  # characters: the opening says what a figure is

_WORD = re.compile(r"[a-z]{2,}")
_GLOSSARY = tomllib.loads(Path(__file__).with_name("glossary.toml").read_text("utf-8"))
_IN_ENGLISH = {foreign: english for english, words in _GLOSSARY.items() for foreign in words}
_FOREIGN = re.compile("|".join(map(re.escape, _IN_ENGLISH)))


def terms(caption: str, width: int, height: int) -> list[str]:
    """The caption's words and pairs of words, and the shape that squashing hides."""
    opening = caption[:CAPTION_LENGTH].lower()
    words = [word for word in _WORD.findall(opening) if word not in ("fig", "figure")]
    translated = [_IN_ENGLISH[word] for word in _FOREIGN.findall(opening)]
    shape = f"#{round(2 * math.log2(width / height))}"
    return [shape, *words, *translated, *map(" ".join, pairwise(["^", *words]))]
