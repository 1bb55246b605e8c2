"""Settle each row's standing in the whole release, and the shards that hold it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter

from more_itertools import map_reduce

from diagrambank import VIEWS, Cell, Row, cell_of, slug
from diagrambank_release import gate, repeats, takedowns
from diagrambank_release.manifest import Terms, hash_bits

MAX_SHARD_BYTES = 200 * 2**20
_BYTES_OF_TEXT = 8_000  # a generous guess at one row's text

# What the plan reads of a figure and of its paper, and what it decides.
FIGURE_FACTS = (
    *("figure_id", "paper_id", "image_hash", "width", "height", "image_size", "pixels_sha256", "reproduced"),
    *("clip_label", "clip_confidence", "fate", "cascade_path"),
)
PAPER_FACTS = ("title", "authors", "venue", "year", "decision", "license", "recipe")
_paper_facts = itemgetter(*PAPER_FACTS)
STANDING = (
    *("fate", "cascade_path", "overruled", "duplicate_of", "repeat"),
    *("redistributable", "restriction", "link_only"),
)


@dataclass(frozen=True)
class PlannedShard:
    stem: str
    cell: Cell | None
    recipe: str
    prefix: str
    rows: list[Row]


def in_a_view(row: Row) -> bool:
    """Whether the row is in a config other than `candidates`."""
    return _in_a_view(cell_of(row))


@cache
def _in_a_view(cell: Cell) -> bool:
    return any(holds(cell) for holds in VIEWS.values())


def settle(figures: Sequence[Row], papers: Mapping[str, Row], terms: Terms) -> tuple[list[Row], list[Row]]:
    """The figures that may stay, each with its paper's facts and `STANDING`, and those of them in a view."""
    removals = takedowns.removals(figures, papers, terms.takedowns)
    rows = [row for row in figures if removals.get(row["figure_id"]) != "rows"]
    for row in rows:
        row.update(zip(PAPER_FACTS, _paper_facts(papers[row["paper_id"]]), strict=True))
        row.update(duplicate_of=None, repeat=None, taken_down=row["figure_id"] in removals)
        _overrule(row, terms.overrules.get(row["figure_id"]))
    shown = [row for row in rows if in_a_view(row)]
    shown_ids = {row["figure_id"] for row in shown}
    twins_of = repeats.find_twins(shown, rows)
    later = repeats.later_versions(shown)
    for row in shown:
        original = repeats.original_of(row, (t for t in twins_of(row) if t["figure_id"] in shown_ids))
        if original and VIEWS["cascade_release"](cell_of(original)):
            row["duplicate_of"] = original["figure_id"]
        row["repeat"] = "figure" if original else "paper" if row["paper_id"] in later else None
    for row in rows:
        row["restriction"] = gate.restriction(row, twins_of(row), terms.licenses)
        row["redistributable"] = row["restriction"] is None
        row["link_only"] = bool(withheld(row, terms)) or row["image_size"] is None
    return rows, shown


def _overrule(row: Row, fate: str | None) -> None:
    row["overruled"] = None
    if fate and fate != row["fate"]:
        row["overruled"] = {"fate": row["fate"], "cascade_path": row["cascade_path"]}
        row.update(fate=fate, cascade_path=f"maintainer_{fate}")


def own_verdict(row: Row) -> Row:
    """The row as the cascade decided it, before any overrule."""
    return row | (row["overruled"] or {})


def withheld(row: Row, terms: Terms) -> tuple[str, ...]:
    """The columns that this release leaves null on this row."""
    for_own_use = terms.kind == "private" and row["restriction"] != "taken_down"
    return () if row["redistributable"] or for_own_use else terms.licenses.withheld()


def cut(rows: Sequence[Row], shown: Sequence[Row]) -> list[PlannedShard]:
    """Every row goes in a `candidates` shard, and those shown in a view go in one shard with images."""
    groups: dict[tuple[str, Cell | None, str], list[Row]] = defaultdict(list)
    for row in rows:
        groups[f"data/candidates/{_place(row, '-')}", None, row["recipe"]].append(row)
    for row in shown:
        cell = cell_of(row)
        kind = "rejected" if cell.rejected else "kept" if cell.kept else "clip"
        stem = f"data/{_place(row, '/')}/{kind}-{cell.band}-{cell.role or 'repeat'}"
        groups[stem, cell, row["recipe"]].append(row)

    def size_with_image(row: Row) -> int:
        return _BYTES_OF_TEXT + (0 if row["link_only"] else row["image_size"])

    return [
        PlannedShard(stem, cell, recipe, prefix, part)
        for (stem, cell, recipe), group in groups.items()
        for prefix, part in _within_cap(group, size_with_image if cell else lambda row: _BYTES_OF_TEXT)
    ]


def _place(row: Row, separator: str) -> str:
    return f"{slug(row['venue'] or 'no venue')}{separator}{row['year'] or 'no_year'}"


def _within_cap(
    rows: list[Row], size: Callable[[Row], int], prefix: str = ""
) -> Iterator[tuple[str, list[Row]]]:
    """Halve by the papers' hashes, so that one more paper changes one shard and shifts no other."""
    if sum(map(size, rows)) <= MAX_SHARD_BYTES or len({row["paper_id"] for row in rows}) == 1:
        yield prefix, rows
        return
    for longer, half in map_reduce(rows, lambda row: hash_bits(row["paper_id"])[: len(prefix) + 1]).items():
        yield from _within_cap(half, size, longer)
