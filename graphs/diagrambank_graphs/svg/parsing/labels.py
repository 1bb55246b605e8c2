"""The HTML labels that draw.io and Mermaid put in a `foreignObject`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...drawing import Run, Shape, Text
from ..geometry import rectangle, union_all
from .document import Context, Node, tag
from .text import Piece, placed, run_of
from .values import color, length

_BLOCKS = {"div", "p", "br", "li", "tr", "h1", "h2", "h3", "h4", "pre"}
_BOLD, _ITALIC = {"font-weight": "bold"}, {"font-style": "italic"}
_LOOKS = {"b": _BOLD, "strong": _BOLD, "i": _ITALIC, "em": _ITALIC}
_RISES = {"sup": 0.4, "sub": -0.2}
_LEADING = 1.2


def label_of(node: Node, context: Context) -> list[Shape | Text]:
    left, top, width, height = context.lengths(node, "x", "y", "width", "height")
    frame = context.inside(node[0]).style if len(node) else {}
    if "padding-top" in frame:  # draw.io: a box one pixel high, which the label overflows
        left, top = length(frame.get("margin-left")), length(frame["padding-top"])
        width, height = length(frame.get("width")), 1
    wraps = "padding-top" in frame and width > 1
    rows: list[list[Run]] = [[]]
    for word in _words(node, context, 0):
        full = (
            word
            and wraps
            and rows[-1]
            and rows[-1][-1].text.endswith(" ")
            and _end(rows[-1]) + word.width > 1.05 * width
        )
        if rows[-1] and (word is None or full):
            rows.append([])
        if word and (rows[-1] or word.text.strip()):
            _append(rows[-1], word)
    rows = [row for row in rows if row]
    sizes = [max(run.size for run in row) for row in rows]
    y = top + (height - _LEADING * sum(sizes)) * _alignment(frame.get("align-items"))
    lines = []
    for row, size in zip(rows, sizes, strict=True):
        x, base = left + (width - _end(row)) * _alignment(frame.get("justify-content")), y + 0.95 * size
        pieces = [
            Piece(replace(run, start=x + run.start, rise=run.rise - base), context.opacity) for run in row
        ]
        lines.append(placed(pieces, context))
        y += _LEADING * size
    texts = [line for line in lines if line]
    if not (texts and (ground := _ground(node, context))):
        return [*texts]
    box = union_all(text.bbox for text in texts)
    return [Shape(rectangle(box), box, ground[0], opacity=ground[1] * context.opacity), *texts]


def _ground(node: Node, context: Context) -> tuple[str, float] | None:
    """The colour behind a label, which keeps it clear of its connector."""
    shades = (context.document.style(part, {}).get("background-color", "") for part in node.iter("{*}*"))
    return next((found for shade in shades if (found := color(shade)) and found[1]), None)


def _alignment(value: str | None) -> float:
    return 0 if "start" in (value or "") else 1 if "end" in (value or "") else 0.5


def _end(row: list[Run]) -> float:
    return row[-1].start + row[-1].width


def _append(row: list[Run], word: Run) -> None:
    if row and replace(row[-1], text=word.text, start=0, width=word.width) == word:
        row[-1] = replace(row[-1], text=row[-1].text + word.text, width=row[-1].width + word.width)
    else:
        row.append(replace(word, start=_end(row) if row else 0))


def _words(node: Node, context: Context, rise: float) -> Iterator[Run | None]:
    """None stands for a line's end."""
    ink = (color(context.style.get("color", "")) or ("#000000",))[0]
    for child, text in [(None, node.text), *((child, child.tail) for child in node)]:
        if child is not None and (name := tag(child)) not in ("script", "style"):
            looks = (
                context.style
                | _LOOKS.get(name, {})
                | ({"font-size": str(0.83 * context.em)} if name in _RISES else {})
            )
            inner = replace(context, style=looks).inside(child)
            if inner.style.get("display") != "none":
                yield from [None] * (name in _BLOCKS)
                yield from _words(child, inner, rise + _RISES.get(name, 0) * context.em)
                yield from [None] * (name in _BLOCKS)
        for word in re.findall(r"[^ ]+ ?| ", re.sub(r"\s+", " ", text or "")):
            yield replace(run_of(word, context, ink), rise=rise)
