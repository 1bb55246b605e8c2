"""A font's nearest common face, and which of its glyphs spell what the PDF says they do."""

import re
import statistics
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from diagrambank_graphs.drawing import Box, Family
from pymupdf import mupdf

from .calls import edges, matrix

IDENTITY = matrix(1, 0, 0, 1, 0, 0)

_MONO = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|code|typewriter|^(cm|sf|ec)\w?tt|txtt|nimbusmon|t1xtt|zi4",
    re.I,
)
_SANS = re.compile(
    r"sans|arial|arimo|helvet|calibri|carlito|aptos|segoe|verdana|tahoma|roboto|lato|gothic|hei|deng|comic"
    r"|nimbussan|^(cm|sf)ss|biolinum|avenir|futura|gill|myriad|pingfang|grotesk|chalk|trebuchet|inter",
    re.I,
)
_SERIF = re.compile(
    r"serif|times|roman|romno|cambria|georgia|palat|pallad|garamond|libertin|minion|stix|math|song|sun|ming"
    r"|mincho|book|century|charter|baskerv|termes|pagella|symbol|^(cm|sf|ms[ab]m|eu[frs]|r?n?[tp]x|rsfs)",
    re.I,
)
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(ital)?$|^(cm|sf)\w*bx|^cmm?i?b|-bd|lib\w+T?B", re.I)
_ITALIC = re.compile(r"ital|obli|slant|^(cm|sf)\w*(ti|sl)\d|^cmmi|[tp]xb?mi|mathb?mi|-it$|lib\w+TB?I", re.I)


@dataclass(frozen=True, slots=True)
class Letter:
    """One glyph, in ems with y upward."""

    text: str
    """Empty where the PDF's word for it cannot be trusted."""
    ink: Box | None
    live: bool
    """Whether a common font draws `text` much like this."""
    bold: bool = False
    italic: bool = False


@dataclass(eq=False)
class Font:
    pointer: Any
    used: dict[tuple[int, str], float] = field(default_factory=dict)
    """The advance of each glyph, by its number and what it is said to spell."""
    letters: dict[tuple[int, str], Letter] = field(default_factory=dict)
    family: Family = "sans-serif"
    em: float = 1
    """The size of its letters in its own units. A Type 3 font may be drawn at any."""

    @property
    def is_type3(self) -> bool:
        return bool(self.pointer.t3procs)

    def judge(self) -> None:
        """Fill in the rest, once every use is known: a broken encoding shows in the font as a whole."""
        name = mupdf.ll_fz_font_name(self.pointer).split("+")[-1]
        inks = {key: _ink(self.pointer, key[0]) for key in self.used}
        plain = {key: _plain(key[1]) for key in self.used}
        known = {key: (ink, usual) for key, ink in inks.items() if ink and (usual := _usual(plain[key]))}
        if self.is_type3 and (
            heights := [ink[3] / usual[3] for key, (ink, usual) in known.items() if plain[key].isalnum()]
        ):
            em = statistics.median(heights)
            self.em = em if em > 0 and not 0.75 < em < 1.25 else 1
        misfits = {key: _misfit(plain[key], *pair, self.em) for key, pair in known.items()}
        trusted = sum(misfit > 1 for misfit in misfits.values()) <= 0.3 * len(misfits)
        self.family = self._family(name)
        bold = bool(_BOLD.search(name) or mupdf.ll_fz_font_is_bold(self.pointer))
        italic = bool(_ITALIC.search(name))
        for key, ink in inks.items():
            style = unicodedata.name(key[1][0], "") if key[1] and ord(key[1][0]) > 0x2100 else ""
            text = plain[key] if trusted and not (ink and plain[key].isspace()) else ""
            live = bool(text) and misfits.get(key, 0) < 2.2 and not _is_pictorial(text)
            slanted = (
                "ITALIC" in style
                or "PLANCK" in style
                or (italic and text.isalpha())
                or (italic and "mi" not in name.lower())
            )
            self.letters[key] = Letter(text, ink, live, bold or "BOLD" in style, slanted)

    def _family(self, name: str) -> Family:
        advances = {
            round(advance, 2) for (_, text), advance in self.used.items() if text.isascii() and text.isalpha()
        }
        if _MONO.search(name) or (len(advances) == 1 and len(self.used) > 12):
            return "monospace"
        if _SANS.search(name):
            return "sans-serif"
        return "serif" if _SERIF.search(name) or (self.is_type3 and self.em != 1) else "sans-serif"


def _plain(text: str) -> str:
    """With ligatures and the alphabets of mathematics as plain letters, and nothing for what is no character."""
    if text.isascii() and text.isprintable():
        return text
    if text == "\xad":
        return "-"
    if any(c == "\ufffd" or unicodedata.category(c)[0] == "C" for c in text):
        return ""
    return "".join(unicodedata.normalize("NFKC", c) if _is_styled(c) else c for c in text)


def _is_styled(character: str) -> bool:
    return (
        "\ufb00" <= character <= "\ufb06" or "\U0001d400" <= character <= "\U0001d7ff" or character in "ℎ\xa0"
    )


def _is_pictorial(text: str) -> bool:
    """Emoji and dingbats look different in every font."""
    return "\u2600" <= text[0] <= "\u27bf" or "\U0001f000" <= text[0] <= "\U0001faff"


def _ink(font: Any, glyph: int) -> Box | None:
    if font.t3procs:
        box = edges(mupdf.ll_fz_bound_glyph(font, glyph, IDENTITY))
    elif path := mupdf.ll_fz_outline_glyph(font, glyph, IDENTITY):
        box = edges(mupdf.ll_fz_bound_path(path, None, IDENTITY))
        mupdf.ll_fz_drop_path(path)
    else:
        return None
    return box if box[2] - box[0] > 1e-4 and box[3] - box[1] > 1e-4 else None


@cache
def _reference() -> mupdf.FzFont:
    return mupdf.fz_new_base14_font("Helvetica")


@cache
def _usual(text: str) -> Box | None:
    """Where a common font puts the ink of a character."""
    glyph = len(text) == 1 and _reference().fz_encode_character(ord(text))
    return _ink(_reference().m_internal, glyph) if glyph else None


def _misfit(text: str, ink: Box, usual: Box, em: float) -> float:
    """How far a glyph is from its character's usual size and place. Ordinary fonts stay under 1."""
    bottom, top, width = ink[1] / em, ink[3] / em, (ink[2] - ink[0]) / em
    height = max(abs(bottom - usual[1]), abs(top - usual[3]))
    if text.islower() and abs(bottom) < 0.03 and 0.42 < top < 0.6:
        height = min(height, 0.1)  # a small capital
    wider = abs(width - (usual[2] - usual[0]))
    if text.isascii() and text.isalnum():
        return max(height / 0.15, wider / (0.5 if text in "iIlj1ftrJmwMW" else 0.27))
    return max(height / 0.22, wider / 0.33)
