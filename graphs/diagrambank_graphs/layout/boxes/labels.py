"""Break a label into lines and set them, with the maths that stands between dollar signs."""

import math
import re
import textwrap
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from pylatexenc.latex2text import LatexNodes2Text

from diagrambank_graphs.drawing import Family, Point, Run, Text
from diagrambank_graphs.formats.text import MATHS, lines_of
from diagrambank_graphs.svg.metrics import natural_width

LEADING = 1.2
LONGEST_WORD = 44  # letters; a longer one is broken
_SCRIPT = re.compile(r"([_^])\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+(?:\{[^{}]*\})?|[^\s{}\\])")
# Private characters, which mark where each way of setting starts, and a space that is no place to break.
_PLAIN, _ITALIC, _BELOW, _ABOVE, _SPACE = "\ue000", "\ue001", "\ue002", "\ue003", "\ue004"
_RISES = {_BELOW: -0.16, _ABOVE: 0.33}  # ems
SCRIPT_SIZE = 0.78


class Font(NamedTuple):
    size: float
    family: Family
    bold: bool = False
    italic: bool = False


@dataclass(frozen=True)
class Label:
    lines: tuple[tuple[Run, ...], ...]
    em: float

    @cached_property
    def widths(self) -> list[float]:
        return [runs[-1].start + runs[-1].width for runs in self.lines]

    @property
    def size(self) -> Point:
        return max(self.widths, default=0), LEADING * self.em * len(self.lines)

    def scaled(self, by: float) -> "Label":
        def larger(run: Run) -> Run:
            return replace(
                run, start=by * run.start, width=by * run.width, size=by * run.size, rise=by * run.rise
            )

        return Label(tuple(tuple(map(larger, runs)) for runs in self.lines), by * self.em)

    def texts(self, centre: Point, colour: str) -> list[Text]:
        first = centre[1] - self.size[1] / 2 + 0.93 * self.em
        return [
            Text.from_runs(
                [replace(run, fill=colour) for run in runs],
                (centre[0] - width / 2, first + row * LEADING * self.em),
            )
            for row, (runs, width) in enumerate(zip(self.lines, self.widths, strict=True))
        ]


def label_of(text: str | None, letters: int, font: Font) -> Label:
    """In lines of about one length, near to `letters`. The author's own breaks stay."""
    lines: list[str] = []
    for written in lines_of(text):
        if not (words := MATHS.sub(_marked, re.sub("[\ue000-\ue004]", "", written)).split()):
            continue
        line, longest = " ".join(words), max(map(len, words))
        widest = min(max(letters, math.isqrt(7 * len(line)), longest), LONGEST_WORD)
        rows = len(textwrap.wrap(line, widest, break_on_hyphens=False))
        narrowest = min(max(len(line) // rows, longest), widest)
        tries = (textwrap.wrap(line, width, break_on_hyphens=False) for width in range(narrowest, widest + 1))
        lines += next(tried for tried in tries if len(tried) <= rows)
    return Label(tuple(filter(None, (_runs(line, font) for line in lines))), font.size)


def _marked(maths: re.Match[str]) -> str:
    """Maths that cannot be read stays as it was written."""
    latex = _SCRIPT.sub(
        lambda script: f"{{{_BELOW if script[1] == '_' else _ABOVE}}}{script[2]}{{{_ITALIC}}}",
        maths[1] or maths[2],
    )
    try:
        text = " ".join(LatexNodes2Text(strict_latex_spaces=True).latex_to_text(latex).split())
    except Exception:  # it raises whatever a macro that lacks its arguments leads to
        return maths[0]
    return f"{_ITALIC}{text.replace(' ', _SPACE)}{_PLAIN}" if text else maths[0]


def _runs(line: str, font: Font) -> tuple[Run, ...]:
    runs: list[Run] = []
    for mark, text in re.findall("([\ue000-\ue003])([^\ue000-\ue003]+)", _PLAIN + line.replace(_SPACE, " ")):
        is_variable = mark != _PLAIN and bool(re.search("[A-Za-z]", text)) and not re.search("[a-z]{3}", text)
        own = Font(font.size * (SCRIPT_SIZE if mark in _RISES else 1), *font[1:3], font.italic or is_variable)
        start = runs[-1].start + runs[-1].width if runs else 0
        runs.append(
            Run(text, start, natural_width(text, *own), own.size, _RISES.get(mark, 0) * font.size, *own[1:])
        )
    return tuple(runs)
