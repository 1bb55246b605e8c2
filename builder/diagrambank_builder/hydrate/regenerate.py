"""Make a release's shards again from its provenance, to see whether they come out the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from diagrambank import Row
from diagrambank_builder.executors.local import LocalExecutor
from diagrambank_builder.hydrate.pdfs import PdfFinder
from diagrambank_builder.hydrate.recovery import IMAGE_COLUMNS, Recovery
from diagrambank_builder.pipeline.options import Options
from diagrambank_builder.store import Store
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Note, Progress, quiet, silent
from diagrambank_release.format.manifest import Shard
from diagrambank_release.format.release import Release
from diagrambank_release.metadata.policy import GATED_LIGHT
from diagrambank_release.write.assemble import write_release
from diagrambank_release.write.inputs import ReleaseInputs


@dataclass(frozen=True)
class Comparison:
    shards: dict[str, str | None]
    """What differs in each published shard, or None if it came out identical."""
    missing: list[Row]
    """The papers whose figures could not all be had, with the reason."""


def regenerate(
    folder: Path,
    options: Options,
    tarballs: str | None = None,
    progress: Progress = silent,
    note: Note = quiet,
) -> Comparison:
    """Figures come from the PDFs, scores and votes from the release. A new `options.out` gets the result."""
    if options.private or options.recipe or options.license or options.metadata or options.overrule:
        raise UserError("--from-manifest takes every setting from the release: leave the other flags out")
    if options.executor != "local" or options.address:
        raise UserError("--from-manifest runs on this machine: leave out --executor and --address")
    published, existing = Release.open(folder), Release.at(options.out)
    if existing and existing.sha256 != published.sha256:
        raise UserError(f"{options.out} holds another release: name a new folder as --out")
    store, executor = Store(options.work), LocalExecutor(options.workers)
    with store.held(options.out), TemporaryDirectory(dir=store.scratch) as aside:
        recovery = Recovery(published, store, executor, progress)
        # An imported row with no image was made from no PDF, so there is nothing to make again.
        recovery.want(lambda row: bool(row["bbox"]) or not row["link_only"])
        folders = [*options.pdfs, *map(Path, options.sources)]
        recovery.recover(PdfFinder(folders, store, executor, progress, note, options.dry_run), tarballs)
        if options.dry_run:
            return Comparison({}, [])

        settings, papers = published.manifest.revised(), published.papers
        contents = ReleaseInputs(
            settings, papers, papers.keys(), _figures(published, recovery), recovery.archives()
        )
        made = write_release(
            Path(aside, "release") if existing else options.out, None, contents, store.scratch
        )
        shards = {shard.path: _difference(published, made, shard) for shard in published.manifest.shards}
        return Comparison(shards, list(recovery.missing()))


def _figures(published: Release, recovery: Recovery) -> Iterator[Row]:
    lost = {row["figure_id"] for rows in recovery.wanted.values() for row in rows}
    for _, rows in published.figures_of(published.papers):
        crops = recovery.crops(rows)
        for row in rows:
            crop = crops.get(row["figure_id"], {"image_size": None} if row["figure_id"] in lost else {})
            text = {name: crop[name] for name in GATED_LIGHT if crop.get(name) is not None}
            vector = {"svg_size": crop.get("svg_size")} if crop and row["svg_size"] else {}
            yield row | text | vector | {name: crop[name] for name in IMAGE_COLUMNS if name in crop}


def _difference(published: Release, made: Release, shard: Shard) -> str | None:
    if any(other.sha256 == shard.sha256 for other in made.manifest.shards):
        return None
    again = {
        row["figure_id"]: row
        for other in made.manifest.shards
        if other.key.stem == shard.key.stem
        and (other.prefix.startswith(shard.prefix) or shard.prefix.startswith(other.prefix))
        for row in pq.read_table(made.path(other)).to_pylist()
    }
    differences = []
    for row in pq.read_table(published.download(shard)).to_pylist():
        if not (other := again.get(row["figure_id"])):
            differences.append(f"{row['figure_id']} is now in another split")
        elif columns := [name for name in row if row[name] != other.get(name)]:
            differences.append(f"{row['figure_id']} in {', '.join(columns)}")
    return "; ".join(differences) or "its rows are equal, so it gained rows or columns, or pyarrow differs"
