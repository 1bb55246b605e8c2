"""Work out each row's status in the whole release, and the shards that hold it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diagrambank import (
    FEATURES,
    HEAVY,
    HIGH_CONFIDENCE,
    MEDIUM_CONFIDENCE,
    VIEWS,
    Cell,
    Row,
    cell_of,
    role_of,
    slug,
)
from diagrambank_common.arrow import among, by_group, groups, places_in, with_columns, with_table
from diagrambank_release.duplicates import versions
from diagrambank_release.duplicates.near_duplicates import FINGERPRINT_COLUMNS, NONE
from diagrambank_release.format.manifest import ReleaseSettings, ShardKey, hash_bits
from diagrambank_release.format.release import Release, own_verdicts
from diagrambank_release.licensing import gate, takedowns

# These three are part of the format: `verify` cuts a stored release's rows again, and expects its shards.
MAX_SHARD_BYTES = 200 * 2**20
# Generous guesses at one row's text. Those of format 1 have no signature, and no section or graph.
_BYTES_OF_TEXT, _BYTES_OF_TEXT_IN_FORMAT_1 = 32_000, 8_000

# What the plan reads of a figure and of its paper, and what it decides.
FIGURE_FACTS = (
    *("figure_id", "paper_id", *FINGERPRINT_COLUMNS, "pixels_sha256", "reproduced"),
    *(f"{column}_size" for column in HEAVY.values()),
    *("clip_label", "clip_confidence", "fate", "cascade_path", "figure_number"),
)
PAPER_FACTS = pa.schema(
    [*map(FEATURES.arrow_schema.field, ("venue", "year", "decision", "license")), ("recipe", pa.string())]
)
STATUS = (
    *("fate", "cascade_path", "overruled", "duplicate_of", "repeat"),
    *("redistributable", "restriction", "link_only"),
)
# Rows that are alike in these are in the same views. Alike in `_CELL`, they are in one cell.
_VIEW = ("decision", "fate", "clip_label", "high", "medium")
_CELL = (*_VIEW, "venue", "year", "repeat", "role")


@dataclass(frozen=True)
class PlannedShard:
    kind: str
    stem: str
    cell: Cell | None
    recipe: str
    prefix: str
    places: np.ndarray
    """Of its rows, among those that were cut."""

    @property
    def key(self) -> ShardKey:
        return ShardKey(self.stem, self.cell, self.recipe, self.prefix)


def facts_of(release: Release) -> pa.Table:
    """Its figures as `resolve` takes them, to see what other settings would make of them."""
    return own_verdicts(release.candidates([*FIGURE_FACTS, "overruled"]))


def resolve(figures: pa.Table, papers: Mapping[str, Row], settings: ReleaseSettings) -> pa.Table:
    """The figures that may stay, each with its paper's facts and its `STATUS`.

    `shown` says whether a row is in a config other than `candidates`, `withheld` whether the gate empties it.
    """
    removals = takedowns.removals(figures, papers, settings)
    if gone := [figure_id for figure_id, removal in removals.items() if removal == "rows"]:
        figures = figures.filter(pc.invert(among(figures["figure_id"], gone)))
    rows = _overruled(_with_papers(figures.combine_chunks(), papers), settings.overrules)
    rows = with_columns(
        rows,
        taken_down=among(rows["figure_id"], removals),
        high=pc.greater_equal(rows["clip_confidence"], HIGH_CONFIDENCE),
        medium=pc.greater_equal(rows["clip_confidence"], MEDIUM_CONFIDENCE),
        repeat=pa.nulls(len(rows), pa.string()),
    )
    rows = _with_repeats(with_columns(rows, shown=by_group(rows, _VIEW, _in_a_view, pa.bool_())), papers)
    restriction = gate.restrictions(rows, papers, settings.licenses, settings.originals)
    rows = with_columns(rows, restriction=restriction, redistributable=restriction.is_null())
    emptied = by_group(rows, ["restriction"], lambda row: bool(gate.withheld(row, settings)), pa.bool_())
    return with_columns(rows, withheld=emptied, link_only=pc.or_(emptied, rows["image_size"].is_null()))


def _with_papers(figures: pa.Table, papers: Mapping[str, Row]) -> pa.Table:
    facts = pa.Table.from_pylist(list(papers.values()), PAPER_FACTS)
    facts = facts.append_column("role", pa.array(map(role_of, papers), pa.string()))
    facts = facts.take(places_in(figures["paper_id"], papers))
    return with_table(figures, facts)


def _overruled(rows: pa.Table, overrules: Mapping[str, str]) -> pa.Table:
    fate = pa.array(overrules.values(), pa.string()).take(places_in(rows["figure_id"], overrules))
    changed = pc.not_equal(fate, rows["fate"]).fill_null(False)
    own = {name: rows[name].combine_chunks() for name in ("fate", "cascade_path")}
    path = pc.binary_join_element_wise("maintainer", fate, "_")
    return with_columns(
        rows,
        overruled=pa.StructArray.from_arrays(
            own.values(), list(own), mask=pc.invert(changed).combine_chunks()
        ),
        fate=pc.if_else(changed, fate, rows["fate"]),
        cascade_path=pc.if_else(changed, path, rows["cascade_path"]),
    )


def link_only(rows: pa.Table, figure_ids: Iterable[str]) -> pa.Table:
    """The resolved rows, with these link-only too: an image that is allowed need not be at hand."""
    return with_columns(rows, link_only=pc.or_(rows["link_only"], among(rows["figure_id"], figure_ids)))


def _in_a_view(row: Row) -> bool:
    return any(holds(cell_of(row)) for holds in VIEWS.values())


def _with_repeats(rows: pa.Table, papers: Mapping[str, Row]) -> pa.Table:
    shown = np.flatnonzero(rows["shown"])
    order = shown[versions.by_precedence(rows.select(["figure_id", "decision", "fate", "year"]).take(shown))]
    ranked = rows.select(["paper_id", *FINGERPRINT_COLUMNS]).take(order)
    later = versions.later_versions(ranked["paper_id"].unique().to_pylist(), papers)
    first, original = versions.originals(ranked), np.full(len(rows), NONE)
    original[order] = np.where(first == NONE, NONE, order[first])
    of_original = pa.array(original, mask=original == NONE)
    is_main = by_group(rows, _VIEW, lambda row: VIEWS["cascade_release"](cell_of(row)), pa.bool_())
    of_later = pc.if_else(pc.and_(rows["shown"], among(rows["paper_id"], later)), "paper", rows["repeat"])
    return with_columns(
        rows,
        duplicate_of=pc.if_else(is_main.take(of_original), rows["figure_id"].take(of_original), None),
        repeat=pc.if_else(of_original.is_valid(), "figure", of_later),
    )


def cut(rows: pa.Table) -> list[PlannedShard]:
    """Every row goes in a `candidates` shard, and those shown in a view go in one of each other kind."""
    sizes = {kind: rows[f"{column}_size"] for kind, column in HEAVY.items()}
    kinds = [kind for kind, size in sizes.items() if kind == "images" or size.null_count < len(rows)]
    of_text = np.where(rows["image_signature"].is_valid(), _BYTES_OF_TEXT, _BYTES_OF_TEXT_IN_FORMAT_1)
    # All kinds are cut alike, so that their shards can be read side by side.
    heavy = of_text + pc.if_else(rows["link_only"], 0, pc.max_element_wise(*sizes.values())).to_numpy()
    candidates: dict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
    cells: dict[tuple[str, Cell, str], list[np.ndarray]] = defaultdict(list)
    for row, places in groups(rows, [*_CELL, "recipe"]):
        candidates[f"data/candidates/{_place(row, '-')}", row["recipe"]].append(places)
        if row["shown"]:
            cell = cell_of(row)
            view = "rejected" if cell.rejected else "kept" if cell.kept else "clip"
            stem = f"{_place(row, '/')}/{view}-{cell.band}-{cell.role or 'repeat'}"
            cells[stem, cell, row["recipe"]].append(places)

    def capped(some: list[np.ndarray], sizes: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        return _within_cap(np.sort(np.concatenate(some)), sizes, rows["paper_id"])

    return [
        PlannedShard("candidates", stem, None, recipe, *part)
        for (stem, recipe), some in candidates.items()
        for part in capped(some, of_text)
    ] + [
        PlannedShard(kind, f"data/{stem}" if kind == "images" else f"data/{kind}/{stem}", cell, recipe, *part)
        for (stem, cell, recipe), some in cells.items()
        for part in capped(some, heavy)
        for kind in kinds
    ]


def _place(row: Row, separator: str) -> str:
    return f"{slug(row['venue'] or 'no venue')}{separator}{row['year'] or 'no_year'}"


def _within_cap(
    places: np.ndarray, sizes: np.ndarray, paper_ids: pa.ChunkedArray, prefix: str = ""
) -> Iterator[tuple[str, np.ndarray]]:
    """Halve by the papers' hashes, so that one more paper changes one shard and shifts no other."""
    if sizes[places].sum() <= MAX_SHARD_BYTES or len((ids := paper_ids.take(places)).unique()) == 1:
        yield prefix, places
        return
    ones = (i for i in ids.unique().to_pylist() if hash_bits(i).startswith(f"{prefix}1"))
    is_one = among(ids, ones).to_numpy()
    for bit, half in enumerate((places[~is_one], places[is_one])):
        if len(half):
            yield from _within_cap(half, sizes, paper_ids, f"{prefix}{bit}")
