"""Lay out a `text` element in lines, by the widths of the common fonts."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...drawing import Family, Run, Text
from ..metrics import natural_width
from .document import Context, Node, tag
from .paint import paint
from .values import length, lengths, numbers, scale_of

_SERIF = re.compile(
    r"(?<!sans-)(?<!sans )serif|times|roman|georgia|cambria|garamond|palatino|^\W*cm[rm]", re.I
)
_MONO = re.compile(r"mono|courier|consol|menlo", re.I)
_ANCHORS = {"middle": 0.5, "end": 1}
_DROPS = {"middle": 0.27, "central": 0.35, "hanging": 0.72, "text-before-edge": 0.9}  # in ems
_SHIFTS = {"super": 0.4, "sub": -0.2}
_BREAK = 0.9  # ems down, or twice as many along, start a new line


@dataclass
class Piece:
    run: Run
    """Its `start` and `rise` are from the origin of the element's own units."""
    opacity: float


def run_of(text: str, context: Context, color: str) -> Run:
    style = context.style
    context.document.budget.spend("points and letters", len(text))
    name = style.get("font-family", "sans-serif").split(",")
    first, generic = name[0], name[-1]
    family: Family = "sans-serif"
    if _MONO.search(first) or "monospace" in generic:
        family = "monospace"
    elif _SERIF.search(first) or generic.strip() == "serif":
        family = "serif"
    weight = style.get("font-weight", "")
    bold = "bold" in weight or max(numbers(weight), default=0) >= 600
    italic = bool(re.search("italic|oblique", style.get("font-style", "")))
    return Run(
        text,
        0,
        natural_width(text, context.em, family, bold, italic),
        context.em,
        0,
        family,
        bold,
        italic,
        color,
    )


def lines_of(node: Node, context: Context) -> list[Text]:
    setter = _Setter()
    setter.set(node, context, 0)
    setter.end_chunk()
    lines: list[list[Piece]] = []
    for piece in setter.pieces:
        if lines and _goes_on(lines[-1], piece):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [text for line in lines if (text := placed(line, context))]


def _goes_on(line: list[Piece], piece: Piece) -> bool:
    first, last, run = line[0].run, line[-1].run, piece.run
    em = max(first.size, last.size, run.size)
    return (
        abs(run.rise - first.rise) < _BREAK * em
        and abs(run.start - last.start - last.width) < 2.5 * _BREAK * em
    )


def placed(line: list[Piece], context: Context) -> Text | None:
    """A line in the figure's own points."""
    runs, matrix = [piece.run for piece in line], context.matrix
    while runs and not runs[-1].text.strip():
        runs.pop()
    along, area = math.hypot(matrix.xx, matrix.xy), scale_of(matrix) ** 2
    if not (runs and area):
        return None
    if (last := runs[-1]).text.endswith(" "):
        space = natural_width(" ", last.size, last.family)
        runs[-1] = replace(last, text=last.text.rstrip(" "), width=max(last.width - space, 0))
    x, rise, up = runs[0].start, max(runs, key=lambda run: run.size).rise, area / along
    runs = [
        replace(
            run,
            start=(run.start - x) * along,
            width=run.width * along,
            size=run.size * up,
            rise=(run.rise - rise) * up,
        )
        for run in runs
    ]
    angle = round(math.degrees(math.atan2(matrix.xy, matrix.xx)), 6)
    return Text.from_runs(runs, matrix.transformPoint((x, -rise)), angle, line[0].opacity)


class _Setter:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self._x = self._y = self._anchor = 0.0
        self._chunk = 0
        self._spaced = True
        self._xs: Iterator[float] = iter(())

    def set(self, node: Node, context: Context, shift: float) -> None:
        style, em, (wide, high) = context.style, context.em, context.viewport
        if xs := lengths(node.get("x"), wide, em):
            self.end_chunk()
            self._x, self._xs = xs[0], iter(xs[1:])
        if xs or tag(node) == "text":
            self._anchor = _ANCHORS.get(style.get("text-anchor", ""), 0)
        self._x += length(node.get("dx"), 0, wide, em)
        self._y = length(node.get("y"), self._y, high, em) + length(node.get("dy"), 0, high, em)
        moved = style.get("baseline-shift", "")
        shift += _SHIFTS[moved] * em / 0.65 if moved in _SHIFTS else length(moved, 0, em / 0.65, em)
        first = len(self.pieces)
        self._add(node.text, context, shift)
        for child in node:
            if (
                tag(child) in ("tspan", "a", "textPath")
                and (inner := context.inside(child)).style.get("display") != "none"
            ):
                self.set(child, inner, shift)
            self._add(child.tail, context, shift)
        if (wanted := length(node.get("textLength"), 0, wide, em)) > 0 and self.pieces[first:]:
            self._fit(self.pieces[first:], wanted)

    def _add(self, text: str | None, context: Context, shift: float) -> None:
        text = re.sub(r"[ \t\r\n]+", " ", text or "")
        if not (text := text.lstrip(" ") if self._spaced else text):
            return
        self._spaced = text.endswith(" ")
        style, ink = context.style, paint("fill", context) or paint("stroke", context)
        run = run_of(text, context, ink.color if ink else "")
        if places := [x for _, x in zip(text[1:], self._xs, strict=False)]:  # a place for each letter
            rest = natural_width(text[len(places) :], run.size, run.family, run.bold, run.italic)
            run = replace(run, width=max(places[-1] - self._x, 0) + rest)
        drop = _DROPS.get(style.get("alignment-baseline") or style.get("dominant-baseline", ""), 0) * run.size
        if ink and run.size > 0 and style.get("visibility", "visible") == "visible":
            self.pieces.append(Piece(replace(run, start=self._x, rise=shift - self._y - drop), ink.opacity))
        self._x += run.width

    def _fit(self, pieces: list[Piece], wanted: float) -> None:
        start = pieces[0].run.start
        stretch = wanted / (self._x - start) if self._x > start else 1
        for piece in pieces:
            run = piece.run
            piece.run = replace(run, start=start + (run.start - start) * stretch, width=run.width * stretch)
        self._x = start + wanted

    def end_chunk(self) -> None:
        """Move what was set since the last `x` to its anchor."""
        chunk, self._chunk = self.pieces[self._chunk :], len(self.pieces)
        if chunk and self._anchor:
            back = self._anchor * (self._x - chunk[0].run.start)
            for piece in chunk:
                piece.run = replace(piece.run, start=piece.run.start - back)
