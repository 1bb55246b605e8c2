"""What changed between two releases. It reads no image shard, so a Hub revision costs only its metadata."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from more_itertools import flatten

from diagrambank import FEATURES, PAPER_FEATURES, Cell, Row, cell_of, configs, layout
from diagrambank_common.database import connect
from diagrambank_release.format.parquet import read_shards
from diagrambank_release.format.release import CELL_COLUMNS, Release

_COLUMNS = [name for name in FEATURES if name not in ("figure_id", "image")]
_EXAMPLES = 3


@dataclass(frozen=True)
class Changes:
    added: list[str]
    removed: list[str]
    changed: dict[str, list[str]]
    """What differs in each, by id."""

    def lines(self, what: str) -> Iterator[str]:
        added, changed, removed = map(len, (self.added, self.changed, self.removed))
        yield f"{what}: {added:,} added, {changed:,} changed, {removed:,} removed"
        for sign, ids in (("+", self.added), ("~", list(self.changed)), ("-", self.removed)):
            if ids:
                yield f"  {sign} {_some(ids)}"
        if columns := Counter(name for names in self.changed.values() for name in names):
            yield "  changed in: " + ", ".join(f"{name} ({count:,})" for name, count in columns.most_common())


@dataclass(frozen=True)
class Diff:
    """Each pair is what the first release has, then the second."""

    releases: tuple[str, str]
    rows: Changes
    papers: Changes
    licenses: dict[str, tuple[int, int]]
    """Papers under each licence, where they are not as many."""
    relicensed: dict[str, tuple[str | None, str | None]]
    configs: Changes
    sizes: dict[str, tuple[Row | None, Row | None]]
    """Rows and images of each `config/split`, where they are not as many."""
    moved: dict[str, dict[str, tuple[str | None, str | None]]]
    """For each config of both, the rows of both whose split differs. None is outside the config."""
    settings: list[str]
    """The settings that differ, such as `takedowns` or `temporal`."""
    files: Changes
    bytes: dict[str, int]

    def lines(self) -> Iterator[str]:
        if len(set(self.releases)) == 1:
            yield f"Both are release {self.releases[0][:12]}."
            return
        yield f"Release {self.releases[0][:12]} → {self.releases[1][:12]}"
        yield from self.papers.lines("Papers")
        yield from self.rows.lines("Rows")
        licenses = (f"{name}: {a:,} → {_counted(b, 'paper')}" for name, (a, b) in self.licenses.items())
        yield from _section("Licences", licenses)
        yield from _section("Papers whose licence changed", _grouped(self.relicensed, "unknown"))
        yield next(self.configs.lines("Configs"))
        yield from (f"  {name}: {_size(a)} → {_size(b)}" for name, (a, b) in self.sizes.items())
        moves = (f"{name}: {line}" for name, rows in self.moved.items() for line in _grouped(rows, "out"))
        yield from _section("Rows that changed split", moves)
        yield from _section("Settings that changed", self.settings)
        yield next(self.files.lines("Files"))
        yield "Bytes: {added:,} added, {removed:,} removed; {before:,} → {after:,}".format(**self.bytes)


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:_EXAMPLES]) + (f" and {len(ids) - _EXAMPLES:,} more" if ids[_EXAMPLES:] else "")


def _section(title: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return [f"{title}:", *indented] if indented else []


def _grouped(pairs: Mapping[str, tuple[str | None, str | None]], null: str) -> list[str]:
    groups = defaultdict(list)
    for name, (before, after) in pairs.items():
        groups[f"{before or null} → {after or null}"].append(name)
    return [f"{change} ({len(ids):,}): {_some(ids)}" for change, ids in sorted(groups.items())]


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _size(split: Row | None) -> str:
    return f"{_counted(split['rows'], 'row')}, {_counted(split['images'], 'image')}" if split else "none"


def lost_configs(before: Row, after: Row) -> list[str]:
    """Those that have rows under the first manifest, and not under the second."""
    return sorted(layout(before).keys() - layout(after).keys())


def diff(a: Release, b: Release) -> Diff:
    layouts = [layout(release.manifest.as_dict()) for release in (a, b)]
    papers = _changes(a.papers, b.papers, PAPER_FEATURES)
    files = [set(release.manifest.listed()) for release in (a, b)]
    hashes = [{file.path: {"sha256": file.sha256} for file in listed} for listed in files]
    stored = [{(file.sha256, file.bytes) for file in listed} for listed in files]
    settings = [release.manifest.revised().model_dump() for release in (a, b)]
    return Diff(
        releases=(a.sha256, b.sha256),
        rows=_rows(a, b),
        papers=papers,
        licenses=_unequal(a.manifest.counts.licenses, b.manifest.counts.licenses, 0),
        relicensed={
            name: (a.papers[name]["license"], b.papers[name]["license"])
            for name, columns in papers.changed.items()
            if "license" in columns
        },
        configs=_changes(layouts[0], layouts[1]),
        sizes=_unequal(_sizes(layouts[0]), _sizes(layouts[1])),
        moved=_moved(a, b, [name for name in layouts[0] if name in layouts[1]]),
        settings=list(_unequal(settings[0], settings[1])),
        files=_changes(hashes[0], hashes[1]),
        bytes={
            "before": sum(file.bytes for file in files[0]),
            "after": sum(file.bytes for file in files[1]),
            "added": sum(size for _, size in stored[1] - stored[0]),
            "removed": sum(size for _, size in stored[0] - stored[1]),
        },
    )


def _unequal(a: Mapping[str, Any], b: Mapping[str, Any], absent: Any = None) -> dict[str, tuple[Any, Any]]:
    pairs = {key: (a.get(key, absent), b.get(key, absent)) for key in sorted({*a, *b})}
    return {key: (before, after) for key, (before, after) in pairs.items() if before != after}


def _changes(a: Mapping[str, Row], b: Mapping[str, Row], only: Iterable[str] | None = None) -> Changes:
    differing = {
        key: [name for name in _unequal(a[key], b[key]) if only is None or name in only]
        for key in sorted(a.keys() & b.keys())
        if a[key] != b[key]
    }
    changed = {key: names for key, names in differing.items() if names}
    return Changes(sorted(b.keys() - a.keys()), sorted(a.keys() - b.keys()), changed)


def _sizes(splits_by_config: Mapping[str, Mapping[str, list[Row]]]) -> dict[str, Row]:
    return {
        f"{config}/{split}": {count: sum(shard[count] for shard in shards) for count in ("rows", "images")}
        for config, splits in splits_by_config.items()
        for split, shards in splits.items()
    }


def _rows(a: Release, b: Release) -> Changes:
    """A changed image shows as a changed `pixels_sha256`, and a removed one as `link_only`."""
    # DuckDB gives null and an empty list the same hash.
    hashes = ", ".join(f'hash("{name}", "{name}" IS NULL) AS "{name}"' for name in _COLUMNS)
    names = ", ".join(f"""CASE WHEN a."{name}" != b."{name}" THEN '{name}' END""" for name in _COLUMNS)
    with connect() as db:
        for side, own, other in (("a", a, b), ("b", b, a)):
            rows = db.from_arrow(FEATURES.arrow_schema.empty_table())
            if paths := own.download_candidates(but_for=other):
                rows = read_shards(db, paths, FEATURES)
            rows.select(f"figure_id, {hashes}").to_table(side)
        added = db.sql("SELECT figure_id FROM b ANTI JOIN a USING (figure_id) ORDER BY 1").fetchall()
        removed = db.sql("SELECT figure_id FROM a ANTI JOIN b USING (figure_id) ORDER BY 1").fetchall()
        changed = db.sql(
            f"SELECT figure_id, [name FOR name IN [{names}] IF name IS NOT NULL] AS names "
            "FROM a JOIN b USING (figure_id) WHERE len(names) > 0 ORDER BY 1"
        )
        return Changes([*flatten(added)], [*flatten(removed)], dict(changed.fetchall()))


def _moved(a: Release, b: Release, names: list[str]) -> dict[str, dict[str, tuple[str | None, str | None]]]:
    # A row of a shard that both hold can have moved only if the temporal years did.
    same_years = a.manifest.temporal == b.manifest.temporal
    before = _cells(a.download_candidates(b if same_years else None))
    after = _cells(b.download_candidates(a if same_years else None))
    by_cells = defaultdict(list)
    for figure_id in before.keys() & after.keys():
        by_cells[before[figure_id], after[figure_id]].append(figure_id)
    old, new = configs(a.manifest.as_dict()), configs(b.manifest.as_dict())
    moved: dict[str, dict[str, tuple[str | None, str | None]]] = defaultdict(dict)
    for name in names:
        for (was, now), ids in by_cells.items():
            if len(set(splits := (old[name].split_of(was), new[name].split_of(now)))) == 2:
                moved[name] |= dict.fromkeys(ids, splits)
    return {name: dict(sorted(rows.items())) for name, rows in moved.items()}


def _cells(paths: list[Path]) -> dict[str, Cell]:
    tables = (pq.read_table(path, columns=list(CELL_COLUMNS)) for path in paths)
    return {row["figure_id"]: cell_of(row) for table in tables for row in table.to_pylist()}
