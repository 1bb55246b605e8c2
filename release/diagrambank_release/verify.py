"""Check a release against its manifest and against the rules that it claims to follow."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import combinations
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import yaml
from huggingface_hub.repocard import REGEX_YAML_BLOCK

from diagrambank import FEATURES, STAGED, Row, layout
from diagrambank_card.card import config_list
from diagrambank_release import assets, plan
from diagrambank_release.assemble import count
from diagrambank_release.draft import strays
from diagrambank_release.errors import UserError
from diagrambank_release.folder import Release
from diagrambank_release.gate import QUOTED
from diagrambank_release.manifest import File, Shard

_SCHEMA = FEATURES.arrow_schema
_JUDGED_ON = [*plan.FIGURE_FACTS, "overruled", "link_only"]
_COMPARED = sorted({*plan.FIGURE_FACTS, *plan.PAPER_FACTS, *plan.STANDING} - {"recipe"})
_GATED = ("image", *QUOTED)


def verify(folder: str | Path) -> list[str]:
    """Every fault found, each a line that names its file or row. None means that the release is sound."""
    release = Release.open(Path(folder))
    # A partial copy is judged on what it holds.
    on_the_hub = [file for file in release.manifest.listed() if release.origin and release.origin.has(file)]
    absent = {file for file in on_the_hub if not (release.folder / file.path).exists()}
    with ThreadPoolExecutor(2) as pool:
        # The files are hashed while the rows are judged. If one is damaged, that is all there is to say.
        damage = pool.map(
            partial(_damage, release), (f for f in release.manifest.listed() if f not in absent)
        )
        try:
            faults = [*_strays(release), *_card(release), *_rows(release, absent)]
        except (UserError, OSError, KeyError, pa.ArrowException) as error:
            faults = [f"its rows cannot be read: {error}"]
        return [*filter(None, damage)] or faults


def _damage(release: Release, file: File) -> str | None:
    try:
        path = release.path(file)
        if isinstance(file, Shard) and not pq.read_schema(path).equals(_SCHEMA):
            return f"{path} does not have the declared columns"
    except UserError as error:
        return str(error)
    except pa.ArrowException:
        return f"{file.path} is not a Parquet file"
    return None


def _strays(release: Release) -> Iterator[str]:
    if not (release.folder / STAGED).exists():  # else a killed build left them, and the next one clears them
        for path in strays(release.folder, release):
            if not path.name.startswith("."):
                yield f"{path} is not in the manifest: remove it"


def _card(release: Release) -> Iterator[str]:
    header = REGEX_YAML_BLOCK.search((release.folder / "README.md").read_text("utf-8", "replace"))
    with suppress(yaml.YAMLError, TypeError, KeyError):
        if header and yaml.load(header[2], yaml.CSafeLoader)["configs"] == config_list(
            release.manifest.as_dict()
        ):
            return
    yield "README.md does not list the configs and files that the manifest implies"


def _rows(release: Release, absent: Collection[File]) -> Iterator[str]:
    """Judge the candidates afresh, and hold every shard to the outcome."""
    manifest = release.manifest
    stored = {
        shard: _read(release, shard) for shard in manifest.shards if not (shard.cell and shard in absent)
    }
    candidates = [
        plan.own_verdict(row)
        for shard in stored
        if not shard.cell
        for row in stored[shard].select(_JUDGED_ON).to_pylist()
    ]
    if orphans := {row["paper_id"] for row in candidates} - release.papers.keys():
        yield f"paper {min(orphans)} has figures but no provenance"
        return
    unavailable = {row["figure_id"] for row in candidates if row["link_only"]}
    rows, shown = plan.settle(candidates, release.papers, manifest)
    for row in rows:
        row["link_only"] |= row["figure_id"] in unavailable  # an image that is allowed need not be at hand
    if count(release.papers.values(), rows, shown, manifest) != manifest.counts:
        yield "manifest.json: its counts are not those of the rows"

    planned = {(shard.stem, shard.recipe, shard.prefix): shard for shard in plan.cut(rows, shown)}
    for shard in manifest.shards:
        due = planned.pop((shard.path.rpartition("-")[0], shard.recipe, shard.prefix), None)
        if not due or (due.cell and due.cell._asdict()) != (shard.cell and dict(shard.cell)):
            yield f"{shard.path}: no rows belong to the splits that the manifest gives it"
        elif shard in stored:
            yield from (f"{shard.path}: {fault}" for fault in _shard(release, shard, stored[shard], due.rows))
    yield from (f"{shard.rows[0]['figure_id']} is in no shard of its splits" for shard in planned.values())
    yield from _leaks(release, stored)
    yield from assets.faults(release, rows)


def _read(release: Release, shard: Shard) -> pa.Table:
    """A shard's rows, with each column that the gate may empty reduced to whether it is filled."""
    file = pq.ParquetFile(release.folder / shard.path if release.holds(shard) else release.path(shard))
    table = file.read([*_COMPARED, *QUOTED, "image.path"], use_threads=False)
    filled = {name: pc.is_valid(table[name]) for name in _GATED}
    return pa.table({name: table[name] for name in _COMPARED} | filled)


def _shard(release: Release, shard: Shard, table: pa.Table, due: Sequence[Row]) -> Iterator[str]:
    ids, filled = table["figure_id"].to_pylist(), table.select(_GATED).to_pylist()
    if (len(ids), sum(row["image"] for row in filled)) != (shard.rows, shard.images):
        yield "its rows or images are not as many as the manifest says"
    by_id = {row["figure_id"]: row for row in due}
    if sorted(ids) != sorted(by_id):
        copies, wanted = Counter(ids), Counter(by_id.keys())
        yield from (
            f"{i} is in it {copies[i]} times, not {wanted[i]}" for i in (copies - wanted) + (wanted - copies)
        )
        return
    right = [by_id[figure_id] for figure_id in ids]
    for row, has in zip(right, filled, strict=True):
        if leaked := [name for name in plan.withheld(row, release.manifest) if has[name]]:
            yield f"{row['figure_id']} holds its {leaked[0]}, which the licence gate forbids"
        elif has["image"] != bool(shard.cell and not row["link_only"]):
            yield f"{row['figure_id']} {'should not hold' if has['image'] else 'lacks'} its image"
    expected = pa.Table.from_pylist(right, table.select(_COMPARED).schema)
    if wrong := [name for name in _COMPARED if not table[name].equals(expected[name])]:
        first = next(i for i, a, b in zip(ids, table[wrong[0]], expected[wrong[0]], strict=True) if a != b)
        yield f"it has the wrong {', '.join(wrong)}, as on {first}"


def _leaks(release: Release, stored: dict[Shard, pa.Table]) -> Iterator[str]:
    papers = {shard.path: set(table["paper_id"].to_pylist()) for shard, table in stored.items() if shard.cell}
    for config, splits in layout(release.manifest.as_dict()).items():
        if "test" in splits:
            sides = {
                name: set().union(*(papers.get(shard["path"], ()) for shard in shards))
                for name, shards in splits.items()
            }
            for a, b in combinations(sides, 2):
                if both := sides[a] & sides[b]:
                    yield f"{config}: paper {min(both)} is in both {a} and {b}"
