"""Which glyphs spell what the PDF says they do, judged by the size and height of their ink."""

import statistics
import unicodedata
from collections import Counter
from functools import cache
from itertools import permutations
from typing import Any

from more_itertools import map_reduce
from pymupdf import mupdf

from diagrambank_graphs.drawing import Box

from .calls import IDENTITY, edges

Key = tuple[int, str]  # a glyph's number, and what it is said to spell

_FIRST_CODES = set("!\"#$%&'")
_ALPHABET = 52  # glyphs, in both cases


def ink_box(font: Any, glyph: int) -> Box | None:
    """In the font's units, with y upward."""
    if font.t3procs:
        box = edges(mupdf.ll_fz_bound_glyph(font, glyph, IDENTITY))
    elif path := mupdf.ll_fz_outline_glyph(font, glyph, IDENTITY):
        box = edges(mupdf.ll_fz_bound_path(path, None, IDENTITY))
        mupdf.ll_fz_drop_path(path)
    else:
        return None
    return box if box[2] - box[0] > 1e-4 and box[3] - box[1] > 1e-4 else None


def plain(text: str) -> str:
    """With ligatures and the alphabets of mathematics as plain letters. What is no character is nothing."""
    if text == "\xad":
        return "-"
    if len(text) == 2 and text[0] == text[1] and _is_styled(text[0]):
        text = text[0]  # Word says each letter of a formula twice
    if any(c == "\ufffd" or c.isspace() or unicodedata.category(c)[0] == "C" for c in text):
        return ""
    return "".join(unicodedata.normalize("NFKC", c) if _is_styled(c) else c for c in text)


def _is_styled(character: str) -> bool:
    return "\ufb00" <= character <= "\ufb06" or "\U0001d400" <= character <= "\U0001d7ff" or character == "ℎ"


def scale(inks: dict[Key, Box]) -> float:
    """How tall the font's letters are, beside those of a common font."""
    heights = [
        ink[3] / usual[3] for (_, text), ink in inks.items() if text.isalnum() and (usual := _usual(text))
    ]
    return max(statistics.median(heights), 1e-6) if heights else 1


def trusted(inks: dict[Key, Box], codes: dict[Key, int], em: float, for_maths: bool) -> dict[Key, str]:
    """What each glyph spells, where that can be trusted. A broken encoding shows in the font as a whole."""
    borrowed = _borrowed(list(inks))
    said = {key: text for key in inks if key not in borrowed and (text := plain(key[1]))}
    # Where a PDF says nothing of a glyph, its code is read as ASCII. Subsets are numbered from "!".
    bare = {key: text for key, text in said.items() if key[1] == chr(codes[key] & 0xFFFF)}
    mapped = {key: text for key, text in said.items() if key not in bare}
    numbered = bool(_FIRST_CODES & {*bare.values()}) and not any(map(str.islower, bare.values()))
    spelled: dict[Key, str] = {}
    if not (numbered and for_maths) and _misfits(bare, inks, em, 0.6 if numbered else 1) <= (
        0 if numbered else 0.34
    ):
        spelled |= bare
    if _misfits(mapped, inks, em) <= 0.5:
        spelled |= mapped
    return spelled


def _borrowed(keys: list[Key]) -> set[Key]:
    """Word may give each glyph of a formula's word the first one's letter, so that "sam" says "sss".

    An alphabet's glyphs are numbered in order. Of those that claim one letter, the true one is in step
    with the most others.
    """
    shifts = {key: key[0] - ord(key[1][0]) for key in keys if len(key[1]) == 2 and _is_styled(key[1][0])}
    in_step = Counter(shifts.values())
    claims = map_reduce(shifts, lambda key: key[1])
    return {
        key
        for rivals in claims.values()
        for key, rival in permutations(rivals[:_ALPHABET], 2)
        if abs(key[0] - rival[0]) < _ALPHABET and in_step[shifts[key]] <= in_step[shifts[rival]]
    }


def _misfits(spelled: dict[Key, str], inks: dict[Key, Box], em: float, bound: float = 1) -> float:
    scores = [misfit(text, inks[key], em) for key, text in spelled.items()]
    return sum(score > bound for score in scores) / max(len(scores), 1)


def misfit(text: str, ink: Box, em: float) -> float:
    """How far a glyph is from its character's usual size and place. Ordinary fonts stay under 1."""
    if not (usual := _usual(text)):
        return 0
    bottom, top, width = ink[1] / em, ink[3] / em, (ink[2] - ink[0]) / em
    height = max(abs(bottom - usual[1]), abs(top - usual[3]))
    if (text.islower() and abs(bottom) < 0.03 and 0.42 < top < 0.6) or (text == "f" and top > 0.6):
        height = min(height, 0.12)  # a small capital, or an italic f
    wider = abs(width - (usual[2] - usual[0]))
    return max(height / 0.16, wider / 0.6) if text.isalnum() else max(height / 0.25, wider / 0.4)


@cache
def _reference() -> mupdf.FzFont:
    return mupdf.fz_new_base14_font("Helvetica")


@cache
def _usual(text: str) -> Box | None:
    """Where a common font puts the ink of a character. Fonts differ too much on marks past Latin-1."""
    glyph = len(text) == 1 and text < "\u0100" and _reference().fz_encode_character(ord(text))
    return ink_box(_reference().m_internal, glyph) if glyph else None
