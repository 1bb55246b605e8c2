"""Gather lines of text into the blocks that an editor sets."""

import cmath
import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from diagrambank_graphs.drawing import Run, Text
from diagrambank_graphs.formats.canvas.items import LEADING, Align, Label, Line
from diagrambank_graphs.formats.text import one_line
from diagrambank_graphs.svg.metrics import natural_width

FONTS = {"sans-serif": "Arial", "serif": "Times New Roman", "monospace": "Courier New"}
BASELINE = 0.945  # below the top of its line, in ems
ALIGNMENTS: dict[Align, float] = {"center": 0.5, "left": 0, "right": 1}
MOST_LINES = 40  # in one block


def blocks_of(texts: Mapping[int, Text]) -> list[list[int]]:
    """The keys of each run of lines that stand aligned under one another."""
    blocks: list[list[int]] = []
    for key, text in texts.items():
        last = [texts[other] for other in blocks[-1]] if blocks else []
        if 0 < len(last) < MOST_LINES and _follows(last[-1], text) and _alignment([*last, text]):
            blocks[-1].append(key)
        else:
            blocks.append([key])
    return blocks


def reading_order(text: Text) -> tuple[int, float]:
    return round(text.angle), _origin(text).imag


def label_of(texts: Sequence[Text]) -> Label:
    lines = [runs_of(text) for text in texts]
    scale = _fit([run for runs in lines for run in runs])
    sizes = [text.size * scale for text in texts]
    tops = [_origin(text).imag - BASELINE * size for text, size in zip(texts, sizes, strict=True)]
    bottoms = [top + LEADING * size for top, size in zip(tops, sizes, strict=True)]
    gaps = [0, *(top - bottom for top, bottom in zip(tops[1:], bottoms, strict=False))]
    left, right = min(_along(text, 0) for text in texts), max(_along(text, 1) for text in texts)
    centre = complex(left + right, tops[0] + bottoms[-1]) / 2 * _turn(texts[0])
    return Label(
        tuple(
            Line(_flowed(runs, scale), size, gap if abs(gap) > 0.04 * size else 0)
            for runs, size, gap in zip(lines, sizes, gaps, strict=True)
        ),
        (centre.real, centre.imag),
        right - left,
        bottoms[-1] - tops[0],
        _alignment(texts) or "center",
        (round(texts[0].angle, 1) + 180) % 360 - 180,
        texts[0].opacity,
    )


def runs_of(text: Text) -> tuple[Run, ...]:
    whole = Run(text.text, 0, _width(text), text.size, 0, text.family, text.bold, text.italic, text.fill)
    return text.runs or (whole,)


def _natural(run: Run) -> float:
    bare = "".join(c for c in unicodedata.normalize("NFKD", run.text) if not unicodedata.combining(c))
    return natural_width(bare, run.size, run.family, run.bold, run.italic)


def _fit(runs: Sequence[Run]) -> float:
    """The factor on sizes that keeps the width. Spacing the letters would do it too, but spoils editing."""
    natural = sum(map(_natural, runs))
    scale = sum(run.width for run in runs) / natural if natural else 1
    return 1 if abs(scale - 1) < 0.015 else min(max(scale, 0.6), 1.1)


def _flowed(runs: Sequence[Run], scale: float) -> tuple[Run, ...]:
    """An editor sets runs end to end, so a gap between two becomes spaces."""
    gaps = [*(after.start - run.start - run.width for run, after in pairwise(runs)), 0]
    flowed = []
    for run, gap in zip(runs, gaps, strict=True):
        space = _natural(replace(run, text=" ", size=max(run.size * scale, 0.1)))
        text = one_line(run.text) + " " * min(int(gap / space + 0.25), 20)
        flowed.append(replace(run, text=text, size=run.size * scale, rise=run.rise * scale))
    return tuple(flowed)


def _follows(above: Text, text: Text) -> bool:
    pitch, size = (_origin(text) - _origin(above)).imag, (above.size + text.size) / 2
    return abs(above.angle - text.angle) < 0.5 and 0.7 * size < pitch < 2 * size


def _alignment(texts: Sequence[Text]) -> Align | None:
    def spread(align: Align) -> float:
        places = [_along(text, ALIGNMENTS[align]) for text in texts]
        return round((max(places) - min(places)) / max(texts[0].size, 0.1), 1)

    # LibreOffice misplaces turned lines that are not centred.
    best = "center" if round(texts[0].angle) else min(ALIGNMENTS, key=spread)
    return best if spread(best) <= 0.2 else None


def _turn(text: Text) -> complex:
    return cmath.rect(1, math.radians(text.angle))


def _origin(text: Text) -> complex:
    """As seen with the line turned level."""
    return complex(*text.origin) / _turn(text)


def _along(text: Text, share: float) -> float:
    return _origin(text).real + share * _width(text)


def _width(text: Text) -> float:
    sideways = abs(_turn(text).imag) > 0.7
    return text.width or text.bbox[2 + sideways] - text.bbox[sideways]
