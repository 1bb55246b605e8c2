"""Gather glyphs into lines of text."""

import math
from dataclasses import dataclass, replace

from diagrambank_graphs.drawing import Family, Run, Text

from .marks import GlyphMark

_SPACE = {"sans-serif": 0.278, "serif": 0.25, "monospace": 0.6}  # in ems
_WORD_GAP = 0.14
_LINE_GAP = 0.8


@dataclass(slots=True)
class _Piece:
    text: str
    start: float
    end: float
    rise: float
    size: float
    style: tuple[Family, bool, bool, str]


class Line:
    def __init__(self, glyph: GlyphMark, opacity: float) -> None:
        a, b = glyph.matrix[:2]
        length = math.hypot(a, b)
        self._cos, self._sin = a / length, b / length
        self._origin, self._opacity, self._size = glyph.origin, opacity, glyph.size
        self._base = self._end = 0.0
        self._pieces: list[_Piece] = []
        self._glyphs: dict[tuple[str, int, int], _Piece] = {}
        self.take(glyph, opacity, False)

    def take(self, glyph: GlyphMark, opacity: float, apart: bool) -> bool:
        """Add a glyph if it goes on with this line. `apart` says that a shape was painted in between."""
        a, b, c, d, x, y = glyph.matrix
        cos, sin, size = self._cos, self._sin, glyph.size
        x, y, em = x - self._origin[0], y - self._origin[1], max(size, self._size)
        start, rise = x * cos + y * sin, x * sin - y * cos
        if a * cos + b * sin < 0.9995 * math.hypot(a, b):
            return False
        letter = glyph.letter
        place = letter.text, round(start / size * 5), round(rise / size * 5)
        if again := self._glyphs.get(place):  # an outline, or the same glyph twice for weight
            if again.style[3] == glyph.color or not glyph.stroked:
                again.style = (
                    again.style[0],
                    again.style[3] == glyph.color or again.style[1],
                    again.style[2],
                    glyph.color,
                )
            return True
        gap, level = start - self._end, abs(rise - self._base) < 0.05 * em
        scripted = min(size, self._size) < 0.9 * em and abs(rise - self._base) < 0.62 * em
        reach = 0.4 if apart or not level else _LINE_GAP
        back = -1.5 if scripted and size < em else -0.7
        if not ((level or scripted) and back * em < gap < reach * em and abs(opacity - self._opacity) < 0.01):
            return False
        if size > self._size:
            self._size, self._base = size, rise
        sheared = abs(c * cos + d * sin) > 0.15 * size / glyph.font.em
        style = glyph.font.family, letter.bold, letter.italic or sheared, glyph.color
        self._glyphs[place] = _Piece(letter.text, start, start + glyph.advance, rise, size, style)
        self._pieces.append(self._glyphs[place])
        self._end = max(self._end, start + glyph.advance)
        return True

    def text(self) -> Text:
        runs: list[Run] = []
        first = last = self._pieces[0]
        text, end = first.text, first.end
        for piece in self._pieces[1:]:
            gap = (piece.start - end) / max(piece.size, last.size)
            space = " " if gap > _WORD_GAP else ""
            alike = (
                piece.style == last.style and abs(piece.size - last.size) + abs(piece.rise - last.rise) < 0.05
            )
            if alike and -0.2 < gap < _SPACE[piece.style[0]] + 0.25:
                text += space + piece.text
            else:
                runs.append(self._run(text + space, first, last))
                text, first = piece.text, piece
            last, end = piece, max(end, piece.end)
        runs.append(self._run(text, first, last))
        x, y = self._origin
        origin = x + self._base * self._sin, y - self._base * self._cos
        angle = round(math.degrees(math.atan2(self._sin, self._cos)), 2) + 0.0
        if len(runs) == 1:
            origin, runs = self._origin, [replace(runs[0], rise=0)]
        return Text.from_runs(runs, origin, angle, self._opacity)

    def _run(self, text: str, first: _Piece, last: _Piece) -> Run:
        width = last.end - first.start + text.endswith(" ") * _SPACE[first.style[0]] * first.size
        rise = first.rise - self._base
        return Run(
            text, first.start, max(width, 0), first.size, rise if abs(rise) > 0.05 else 0, *first.style
        )
