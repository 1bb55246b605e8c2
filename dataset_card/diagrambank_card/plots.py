"""The card's plots, as SVG from templates: quick to draw, and the same numbers give the same bytes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import floor
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from more_itertools import map_reduce

from diagrambank import Row
from diagrambank_card.wording import one_line

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999")

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    undefined=StrictUndefined,
    autoescape=True,
    finalize=lambda value: round(value, 2) if isinstance(value, float) else value,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["line"] = one_line


def bar_plot(title: str, bars: Mapping[str, Counter[str]]) -> str:
    """A bar for each key, stacked from its counts. The smallest series share the last colour."""
    totals = sum(bars.values(), Counter[str]())
    names = sorted(totals, key=lambda name: (-totals[name], name))
    series = [[name] for name in names]
    if len(series) > len(COLOURS):
        series[len(COLOURS) - 1 :] = [names[len(COLOURS) - 1 :]]
    return _render(
        "bars.svg",
        title=title,
        legend=[group[0] if len(group) == 1 else f"{len(group)} others" for group in series],
        bars={
            label: [sum(counts[name] for name in group) for group in series] for label, counts in bars.items()
        },
        longest=max(counts.total() for counts in bars.values()),
    )


def sweep_plot(sweep: Sequence[Row]) -> str:
    """A panel for each score of an audit's `sweep`: precision and recall, with their intervals."""
    lowest = min(point[rate]["low"] for point in sweep for rate in ("precision", "recall"))
    return _render(
        "sweep.svg",
        panels=map_reduce(sweep, lambda point: point["score"]),
        bottom=min(80, floor(lowest * 5) * 20),
    )


def _render(name: str, **values: Any) -> str:
    return _TEMPLATES.get_template(name).render(values, colours=COLOURS)
