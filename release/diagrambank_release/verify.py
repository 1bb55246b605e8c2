"""Check a release against its manifest and against the rules that it claims to follow."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from huggingface_hub import metadata_load

from diagrambank import FEATURES, STAGED, Row, cell_of, layout
from diagrambank_card.card import config_list
from diagrambank_release import assets, plan
from diagrambank_release.assemble import count
from diagrambank_release.draft import strays
from diagrambank_release.errors import UserError
from diagrambank_release.folder import Release
from diagrambank_release.gate import QUOTED
from diagrambank_release.manifest import File, Shard

_COLUMNS = list({*plan.FIGURE_FACTS, *plan.PAPER_FACTS, *plan.STANDING} - {"recipe"})


def verify(folder: str | Path) -> list[str]:
    """Every fault found, each a line that names its file or row. None means that the release is sound."""
    release = Release.open(Path(folder))
    # A partial copy is judged on what it holds.
    on_the_hub = [file for file in release.manifest.listed() if release.origin and release.origin.has(file)]
    absent = {file for file in on_the_hub if not (release.folder / file.path).exists()}
    with ThreadPoolExecutor() as pool:
        here = [file for file in release.manifest.listed() if file not in absent]
        if faults := [*filter(None, pool.map(partial(_damage, release), here))]:
            return faults
    rows = {
        shard: _read(release, shard)
        for shard in release.manifest.shards
        if not (shard.cell and shard in absent)
    }
    return [
        *_strays(release),
        *_card(release),
        *(f"{shard.path}: {fault}" for shard in rows for fault in _shard(release, shard, rows[shard])),
        *_standing(release, rows),
        *_leaks(release, rows),
    ]


def _damage(release: Release, file: File) -> str | None:
    try:
        path = release.path(file)
        if isinstance(file, Shard) and not pq.read_schema(path).equals(FEATURES.arrow_schema):
            return f"{path} does not have the declared columns"
    except UserError as error:
        return str(error)
    except pa.ArrowException:
        return f"{file.path} is not a Parquet file"
    return None


def _read(release: Release, shard: Shard) -> list[Row]:
    """A shard's rows, with each column that the gate may empty reduced to whether it is filled."""
    file = pq.ParquetFile(release.folder / shard.path if release.holds(shard) else release.path(shard))
    table = file.read([*_COLUMNS, *QUOTED, "image.path"])
    filled = {name: pc.is_valid(table[name]) for name in ("image", *QUOTED)}
    return pa.table({**{name: table[name] for name in _COLUMNS}, **filled}).to_pylist()


def _strays(release: Release) -> Iterator[str]:
    if not (release.folder / STAGED).exists():  # else a killed build left them, and the next one clears them
        for path in strays(release.folder, release):
            if not path.name.startswith("."):
                yield f"{path} is not in the manifest: remove it"


def _card(release: Release) -> Iterator[str]:
    declared = (metadata_load(release.folder / "README.md") or {}).get("configs")
    if declared != config_list(release.manifest.as_dict()):
        yield "README.md does not list the configs and files that the manifest implies"


def _shard(release: Release, shard: Shard, rows: list[Row]) -> Iterator[str]:
    if (len(rows), sum(row["image"] for row in rows)) != (shard.rows, shard.images):
        yield "its rows or images are not as many as the manifest says"
    for row in rows:
        withheld = plan.withheld(row, release.manifest)
        if shard.cell and cell_of(row)._asdict() != dict(shard.cell):
            yield f"{row['figure_id']} belongs to other splits than its shard"
        if leaked := [name for name in withheld if row[name]]:
            yield f"{row['figure_id']} holds its {leaked[0]}, which the licence gate forbids"
        elif row["image"] != bool(shard.cell and not row["link_only"]):
            yield f"{row['figure_id']} {'should not hold' if row['image'] else 'lacks'} its image"


def _standing(release: Release, rows: dict[Shard, list[Row]]) -> Iterator[str]:
    """Judge the candidates afresh, and hold every copy of each row to the outcome."""
    candidates = [row for shard in rows if not shard.cell for row in rows[shard]]
    if orphans := {row["paper_id"] for row in candidates} - release.papers.keys():
        yield f"paper {min(orphans)} has figures but no provenance"
        return
    before_overrule = [row | (row["overruled"] or {}) for row in candidates]
    fresh, shown = plan.settle(before_overrule, release.papers, release.manifest)
    unavailable = {row["figure_id"] for row in candidates if row["link_only"]}
    for row in fresh:
        row["link_only"] |= row["figure_id"] in unavailable  # an image that is allowed need not be at hand
    yield from assets.faults(release, fresh)
    if count(release.papers.values(), fresh, shown, release.manifest) != release.manifest.counts:
        yield "manifest.json: its counts are not those of the rows"
    expected = {row["figure_id"]: row for row in fresh}
    copies = Counter(row["figure_id"] for shard_rows in rows.values() for row in shard_rows)
    due = Counter(expected.keys()) + Counter(row["figure_id"] for row in shown)
    due -= Counter(figure_id for figure_id, shard in release.shard_of.items() if shard not in rows)
    for figure_id in sorted((copies - due) + (due - copies)):
        yield f"{figure_id} is stored {copies[figure_id]} times, not {due[figure_id]}"
    for shard, shard_rows in rows.items():
        for row in shard_rows:
            right = expected.get(row["figure_id"], row)
            if wrong := sorted(name for name in _COLUMNS if row[name] != right[name]):
                yield f"{shard.path}: {row['figure_id']} has the wrong {', '.join(wrong)}"


def _leaks(release: Release, rows: dict[Shard, list[Row]]) -> Iterator[str]:
    papers = {shard.path: set(map(itemgetter("paper_id"), rows[shard])) for shard in rows}
    for config, splits in layout(release.manifest.as_dict()).items():
        if "test" in splits:
            sides = {
                name: set().union(*(papers.get(s["path"], ()) for s in shards))
                for name, shards in splits.items()
            }
            for a, b in combinations(sides, 2):
                if both := sides[a] & sides[b]:
                    yield f"{config}: paper {min(both)} is in both {a} and {b}"
