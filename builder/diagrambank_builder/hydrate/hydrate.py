"""Make a private copy of a release, with its link-only images filled in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from diagrambank import Row, hub_address, layout
from diagrambank_builder.executors.local import LocalExecutor, cores
from diagrambank_builder.hydrate.pdfs import PdfFinder
from diagrambank_builder.hydrate.recovery import IMAGE_COLUMNS, Recovery
from diagrambank_builder.store import Store
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Note, Progress, quiet, silent
from diagrambank_release.format.release import Release
from diagrambank_release.licensing.decisions import WORK, Decisions
from diagrambank_release.metadata.policy import GATED_LIGHT
from diagrambank_release.write.assemble import write_release
from diagrambank_release.write.inputs import ReleaseInputs


@dataclass(frozen=True)
class Options:
    """The arguments of `diagrambank hydrate`, under the same names."""

    release: Path
    out: Path
    work: Path = WORK
    config: str | None = None
    pdfs: Sequence[Path] = ()
    tarballs: str | None = None
    dry_run: bool = False
    workers: int = field(default_factory=cores)


@dataclass(frozen=True)
class Hydrated:
    filled: int
    from_changed_pdfs: list[str]
    """Papers whose figures were found again by number and caption, in a PDF other than the released one."""
    missing: list[Row]
    """Each paper that still has link-only rows, with their ids and the reason."""


def hydrate(options: Options, progress: Progress = silent, note: Note = quiet) -> Hydrated | None:
    """Gives None after a dry run."""
    store, executor = Store(options.work), LocalExecutor(options.workers)
    source = _source(options.release)
    with store.held(options.out):
        earlier = _earlier_copy(options.out, source)
        filled_before, asked = _filled_in(earlier, source), _figures_in(source, options.config)
        recovery = Recovery(source, store, executor, progress)
        recovery.want(
            lambda row: (
                row["link_only"] and row["figure_id"] in asked and row["figure_id"] not in filled_before
            )
        )
        finder = PdfFinder(options.pdfs, store, executor, progress, note, options.dry_run)
        recovery.recover(finder, options.tarballs)
        if options.dry_run:
            return None
        missing = list(recovery.missing())
        if missing and not recovery.found and not filled_before:
            raise UserError(
                "no image could be filled in, so nothing was written. {paper_id}: {reason}".format(
                    **missing[0]
                )
            )

        # The copy may go where nothing else tells of what was withheld after its source was released.
        unmet = Decisions.load(store.folder, source.folder).unmet_by(source)
        settings, withdrawn = unmet or (source.manifest, {})
        takedowns = [*settings.takedowns, *(earlier.manifest.takedowns if earlier else ())]
        settings = settings.revised(
            kind="private", copy_of=source.sha256, takedowns=[*dict.fromkeys(takedowns)]
        )
        figures = _figures(source, recovery, filled_before)
        contents = ReleaseInputs(
            settings,
            source.papers | withdrawn,
            source.papers.keys(),
            figures,
            recovery.archives(),
            donor=source,
        )
        write_release(options.out, earlier, contents, store.scratch)
        return Hydrated(len(recovery.found), sorted(recovery.changed), missing)


def _source(folder: Path) -> Release:
    if not folder.exists() and hub_address(name := folder.as_posix()):
        raise UserError(
            f"no release at {name}: hydrate takes a folder. If that is a dataset on the Hub, "
            f"run `diagrambank pull {name}`, and hydrate ./diagrambank"
        )
    return Release.open(folder)


def _earlier_copy(out: Path, source: Release) -> Release | None:
    earlier = Release.at(out)
    if earlier and (not earlier.manifest.copy_of or out.resolve() == source.folder.resolve()):
        raise UserError(f"{out} holds a release that this would replace: name a new folder as --out")
    if earlier and earlier.papers.keys().isdisjoint(source.papers):
        raise UserError(f"{out} is a copy of another release: name a new folder as --out")
    return earlier


def _figures_in(release: Release, config: str | None) -> set[str]:
    if not config:
        return set(release.shard_of)
    config = "cascade_release" if config == "vector" else config
    configs = {
        name: splits
        for name, splits in layout(release.manifest.as_dict()).items()
        if name not in ("candidates", "vector")
    }
    if config not in configs:
        raise UserError(f"{release.folder} has no config {config!r} with images; it has {', '.join(configs)}")
    paths = {shard["path"] for shards in configs[config].values() for shard in shards}
    return {figure_id for figure_id, shard in release.shard_of.items() if shard.path in paths}


def _filled_in(earlier: Release | None, source: Release) -> dict[str, Row]:
    """What an earlier run filled in, for the papers that the source has not revised since."""
    if not earlier:
        return {}
    same = {
        i
        for i, paper in earlier.papers.items()
        if paper["extraction"] == source.papers.get(i, {}).get("extraction")
    }
    rows = earlier.candidates(
        ["figure_id", "paper_id", "link_only", "svg_size", *IMAGE_COLUMNS, *GATED_LIGHT]
    ).to_pylist()
    return {
        row["figure_id"]: row
        for row in rows
        if row["paper_id"] in same and not row["link_only"] and row["figure_id"] in earlier.shard_of
    }


def _figures(source: Release, recovery: Recovery, filled_before: dict[str, Row]) -> Iterator[Row]:
    link_only = source.link_only_ids
    for _, rows in source.figures_of(source.papers):
        crops = recovery.crops(rows)
        for row in rows:
            if row["figure_id"] not in link_only:
                yield row
            elif crop := crops.get(row["figure_id"]) or filled_before.get(row["figure_id"]):
                text = {name: crop.get(name) for name in GATED_LIGHT if row[name] is None}
                yield row | text | {name: crop.get(name) for name in (*IMAGE_COLUMNS, "svg_size")}
            else:
                yield row | {"image_size": None}
