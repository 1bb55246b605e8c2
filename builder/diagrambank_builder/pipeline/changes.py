"""What a build changes in the papers that were released already."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from more_itertools import map_reduce

from diagrambank import PAPER_FEATURES, Row

_PAPERS_SHOWN, _ITEMS_SHOWN, _LETTERS_SHOWN = 20, 3, 70


@dataclass(frozen=True)
class Change:
    paper_id: str
    field: str
    old: Any
    new: Any


def changes(released: Mapping[str, Row], papers: Mapping[str, Row]) -> list[Change]:
    """Without the columns that only follow from others, such as a generated `bibtex`."""
    found = []
    for paper_id in sorted(i for i in released.keys() & papers.keys() if released[i] is not papers[i]):
        old, new = released[paper_id], papers[paper_id]
        following = {"license_source", "bibtex"} - {*old["stated"], *new["stated"]}
        differing = (
            name
            for name in PAPER_FEATURES
            if name not in following and _plain(old[name]) != _plain(new[name])
        )
        found += [Change(paper_id, name, _plain(old[name]), _plain(new[name])) for name in differing]
    return found


def change_lines(found: Sequence[Change]) -> Iterator[str]:
    """Every change of licence is named, however many papers have changed."""
    by_paper = map_reduce(found, lambda change: change.paper_id)
    if by_paper:
        yield f"Released papers that change: {len(by_paper):,}."
    first = list(by_paper)[:_PAPERS_SHOWN]
    shown = [change for change in found if change.paper_id in first or change.field == "license"]
    for change in shown:
        start = _first_difference(change.old, change.new)
        old, new = (_shortened(value, start) for value in (change.old, change.new))
        yield f"  {change.paper_id} {change.field}: {old} -> {new}"
    if len(shown) < len(found):
        yield f"  and {len(found) - len(shown):,} more changes (--json lists them)"


def _plain(value: Any) -> Any:
    """As JSON holds it. A release keeps scores in single precision."""
    if isinstance(value, list):
        return [*map(_plain, value)]
    if isinstance(value, float):
        return float(f"{value:.6g}")
    return value if isinstance(value, str | int | None) else str(value)


def _first_difference(old: Any, new: Any) -> int:
    if type(old) is not type(new) or not isinstance(old, str | list):
        return 0
    return next((n for n, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0)


def _shortened(value: Any, difference: int = 0) -> str:
    """A long value is shown from near where it differs."""
    if isinstance(value, list):
        start = difference if difference >= _ITEMS_SHOWN else 0
        items = [*["…"] * (start > 0), *map(_shortened, value[start : start + _ITEMS_SHOWN])]
        return f"[{', '.join(items + [f'… ({len(value):,} in all)'] * (len(value) > start + _ITEMS_SHOWN))}]"
    if isinstance(value, str):
        start = difference - 20 if difference > _LETTERS_SHOWN - 20 else 0
        end = start + _LETTERS_SHOWN
        value = "…" * (start > 0) + value[start:end] + "…" * (len(value) > end)
    return "unknown" if value is None else json.dumps(value, ensure_ascii=False)
