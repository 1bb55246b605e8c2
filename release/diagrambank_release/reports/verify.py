"""Check a release against its manifest and against the rules that it claims to follow."""

from collections import Counter
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import yaml
from huggingface_hub.repocard import REGEX_YAML_BLOCK

from diagrambank import HEAVY, STAGED, layout
from diagrambank_card.card import config_list
from diagrambank_common.arrow import places_in, with_columns
from diagrambank_common.errors import UserError
from diagrambank_release.duplicates.versions import work_numbers
from diagrambank_release.format.manifest import File, Shard
from diagrambank_release.format.parquet import SCHEMA, filled, schema_of, with_missing
from diagrambank_release.format.release import Release, own_verdicts
from diagrambank_release.format.upgrade import FORMAT_1_COLUMNS
from diagrambank_release.write import assets, plan
from diagrambank_release.write.assemble import count
from diagrambank_release.write.transaction import strays

_NAMING = pa.schema(map(SCHEMA.field, ("title", "authors")))
_COMPARED = sorted({*plan.FIGURE_FACTS, *plan.PAPER_FACTS.names, *_NAMING.names, *plan.STATUS} - {"recipe"})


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
        except (UserError, OSError, KeyError, ValueError, pa.ArrowException) as error:
            faults = [f"its rows cannot be read: {error}"]
        return [*filter(None, damage)] or faults


def _damage(release: Release, file: File) -> str | None:
    try:
        path = release.path(file)
        if isinstance(file, Shard) and not _is_declared(pq.read_schema(path), file.kind):
            return f"{path} does not have the declared columns"
    except UserError as error:
        return str(error)
    except pa.ArrowException:
        return f"{file.path} is not a Parquet file"
    return None


def _is_declared(schema: pa.Schema, kind: str) -> bool:
    """An older shard may lack the columns that were declared since."""
    declared = {field.name: field for field in schema_of(kind)}
    required = FORMAT_1_COLUMNS & declared.keys()
    return required <= set(schema.names) and all(field == declared.get(field.name) for field in schema)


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
        shard: _read(release, shard)
        for shard in manifest.shards
        if shard.kind == "candidates" or shard not in absent
    }
    candidates = pa.concat_tables(table for shard, table in stored.items() if shard.kind == "candidates")
    if orphans := set(candidates["paper_id"].unique().to_pylist()) - release.papers.keys():
        yield f"paper {min(orphans)} has figures but no provenance"
        return
    rows = plan.resolve(own_verdicts(candidates).select(plan.FIGURE_FACTS), release.papers, manifest)
    rows = plan.link_only(rows, candidates["figure_id"].filter(candidates["link_only"]).to_pylist())
    if count(release.papers.values(), rows) != manifest.counts:
        yield "manifest.json: its counts are not those of the rows"

    names = pa.Table.from_pylist(list(release.papers.values()), _NAMING)
    names = names.take(places_in(rows["paper_id"], release.papers))
    rows = with_columns(rows, title=names["title"], authors=names["authors"])
    planned = {shard.key: shard.places for shard in plan.cut(rows)}
    for shard in manifest.shards:
        if (due := planned.pop(shard.key, None)) is None:
            yield f"{shard.path}: no rows belong to the splits that the manifest gives it"
        elif shard in stored:
            faults = _shard(release, shard, stored[shard], rows.take(due))
            yield from (f"{shard.path}: {fault}" for fault in faults)
    yield from (f"{rows['figure_id'][due[0]]} is in no shard of its splits" for due in planned.values())
    yield from _leaks(release, stored)
    yield from assets.faults(release, rows)


def _opened(release: Release, shard: Shard) -> pq.ParquetFile:
    return pq.ParquetFile(release.folder / shard.path if release.holds(shard) else release.path(shard))


def _read(release: Release, shard: Shard) -> pa.Table:
    return with_missing(_opened(release, shard).read(_COMPARED, use_threads=False), _COMPARED)


def _shard(release: Release, shard: Shard, table: pa.Table, due: pa.Table) -> Iterator[str]:
    # Long text is slow to read, and can leak only from a shard that withholds something.
    withheld = release.manifest.licenses.withheld() if pc.any(due["withheld"]).as_py() else ()
    has = filled(_opened(release, shard), [*withheld, *HEAVY.values(), "graph"])
    if (len(table), has["image"].sum()) != (shard.rows, shard.images):
        yield "its rows or images are not as many as the manifest says"
    if shard.graphs not in (None, has["graph"].sum()):
        yield "its graphs are not as many as the manifest says"
    ids = table["figure_id"].to_pylist()
    copies, wanted = Counter(ids), Counter(set(due["figure_id"].to_pylist()))
    if copies.items() != wanted.items():
        yield from (
            f"{i} is in it {copies[i]} times, not {wanted[i]}" for i in (copies - wanted) + (wanted - copies)
        )
        return
    right = due.take(pc.index_in(table["figure_id"], due["figure_id"]))
    leaks = right["withheld"].to_numpy() & np.any([has[name] for name in withheld], axis=0)
    for at in np.flatnonzero(leaks):
        yield f"{ids[at]} holds its {next(n for n in withheld if has[n][at])}, which the licence gate forbids"
    for kind, name in HEAVY.items():
        is_due = (shard.kind == kind) & pc.and_not(
            right[f"{name}_size"].is_valid(), right["link_only"]
        ).to_numpy()
        for at in np.flatnonzero(~leaks & (has[name] != is_due)):
            yield f"{ids[at]} {'should not hold' if has[name][at] else 'lacks'} its {name}"
    if wrong := [name for name in _COMPARED if not table[name].equals(right[name])]:
        first = next(i for i, a, b in zip(ids, table[wrong[0]], right[wrong[0]], strict=True) if a != b)
        yield f"it has the wrong {', '.join(wrong)}, as on {first}"


def _leaks(release: Release, stored: dict[Shard, pa.Table]) -> Iterator[str]:
    work = work_numbers(release.papers)
    name_of = {number: paper_id for paper_id, number in sorted(work.items(), reverse=True)}
    papers = {
        shard.path: {name_of[work[paper_id]] for paper_id in table["paper_id"].unique().to_pylist()}
        for shard, table in stored.items()
        if shard.kind == "images"
    }
    for config, splits in layout(release.manifest.as_dict()).items():
        if "test" in splits:
            sides = {
                name: set().union(*(papers.get(shard["path"], ()) for shard in shards))
                for name, shards in splits.items()
            }
            for a, b in combinations(sides, 2):
                if both := sides[a] & sides[b]:
                    yield f"{config}: paper {min(both)} is in both {a} and {b}"
