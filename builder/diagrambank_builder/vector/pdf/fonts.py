"""A font's nearest common face, and its glyphs as letters."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from pymupdf import mupdf

from diagrambank_graphs.drawing import Box, Family

from .spelling import Key, ink_box, misfit, scale, trusted

# The flags that a PDF gives its fonts are wrong too often to use, so names decide.
_MONO = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|(?<!uni)code|typewriter|^(cm|sf|ec)\w?tt|xtt|nimbusmon", re.I
)
_SANS = re.compile(r"sans|gothic|^(cm|sf)ss", re.I)
_SERIF = re.compile(
    r"serif|times|(?<!-)roman|romno|cambria|georgia|palat|pallad|garamond|libertin|minion|stix|math|song|sun"
    r"|ming|mincho|antiqua|bookman|century|charter|baskerv|termes|pagella|symbol|utopia|_cm|sabon|sitka|caslon"
    r"|^(cm|sf|ms[ab]m|eu[frs]|r?n?[tp]x|rsfs|r?mt(mi|sy))",
    re.I,
)
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(ital)?$|^(cm|sf)\w*bx|^cmm?i?b|-bd)|(?<=[a-z])TB?[BZ]I?$"
)
_ITALIC = re.compile(r"(?i:ital|obli|slant|^(cm|sf)\w*(ti|sl)\d|-it$)|(?<=[a-z])T?B?I$")
_MATH_ITALIC = re.compile(r"cmmi|[tp]xb?mi|mathb?mi|mathitalic|mtmi", re.I)  # only its letters lean
_DRAWING = re.compile(r"L(INE|CIRCLE)W?10|XY[A-Z]{4}")  # LaTeX's lines and arrowheads
_CALIBRI = 0.9  # its letters are as large as Arial's at this size


@dataclass(frozen=True, slots=True)
class Letter:
    text: str
    """Empty where the PDF's word for the glyph cannot be trusted."""
    ink: Box
    live: bool
    """Whether a common font draws `text` much like this."""
    bold: bool
    italic: bool


@dataclass(eq=False)
class Font:
    pointer: Any
    advances: dict[Key, float] = field(default_factory=dict)
    codes: dict[Key, int] = field(default_factory=dict)
    letters: dict[Key, Letter] = field(default_factory=dict)
    """Those with any ink."""
    family: Family = "sans-serif"
    draws: bool = False
    """Whether its glyphs are parts of drawings, and no letters."""
    em: float = 1
    """The size of its letters in its own units. A Type 3 font may be drawn at any."""

    @property
    def is_type3(self) -> bool:
        return bool(self.pointer.t3procs)

    def use(self, key: Key, code: int) -> None:
        if key not in self.codes:
            self.codes[key], self.advances[key] = code, mupdf.ll_fz_advance_glyph(self.pointer, key[0], 0)

    def judge(self) -> None:
        """Fill in the rest, once every use is known."""
        name = mupdf.ll_fz_font_name(self.pointer).split("+")[-1]
        inks = {key: ink for key in self.codes if (ink := ink_box(self.pointer, key[0]))}
        tall = scale(inks)
        if self.is_type3 and not 0.75 < tall < 1.25:
            self.em = tall
        elif name.startswith(("Calibri", "Carlito")):
            self.em = _CALIBRI
        em = tall if self.is_type3 else min(max(tall, 0.75), 1.1 if len(inks) > 4 else 1)
        self.draws = bool(_DRAWING.match(name))
        spelled = {} if self.draws else trusted(inks, self.codes, em, for_maths="Cambria" in name)
        self.family = self._family(name)
        bold = bool(_BOLD.search(name) or mupdf.ll_fz_font_is_bold(self.pointer))
        maths, italic = bool(_MATH_ITALIC.search(name)), bool(_ITALIC.search(name))
        for key, ink in inks.items():
            text, style = spelled.get(key, ""), unicodedata.name(key[1][:1] or " ", "")
            live = bool(text) and misfit(text, ink, em) < 2 and not _is_pictorial(text)
            leans = text.isalpha() if maths else italic or "ITALIC" in style or "PLANCK" in style
            self.letters[key] = Letter(text, ink, live, bold or "BOLD" in style, leans)

    def _family(self, name: str) -> Family:
        advances = [round(width, 2) for (_, text), width in self.advances.items() if text.islower()]
        if _MONO.search(name) or (len(advances) > 7 and len(set(advances)) == 1):
            return "monospace"
        # A Type 3 font at an odd size is one of TeX's bitmaps.
        return (
            "serif"
            if (_SERIF.search(name) or (self.is_type3 and self.em != 1)) and not _SANS.search(name)
            else "sans-serif"
        )


def _is_pictorial(text: str) -> bool:
    """Emoji and dingbats look different in every font."""
    return "\u2600" <= text[0] <= "\u27bf" or "\U0001f000" <= text[0] <= "\U0001faff"
