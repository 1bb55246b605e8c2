"""A release in a few lines: what it holds, what it lacks and why."""

import glob
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from diagrambank import Row, configs, layout, left_out
from diagrambank_release.format.release import Release
from diagrambank_release.licensing.gate import RESTRICTIONS

LICENCE_MENDS = (
    "Give the licences that you know with --license or a `license` column in papers.csv. To keep every image "
    "for your own use add --private, after which the release cannot be pushed; `hydrate` makes such a copy."
)


def release_lines(release: Release) -> Iterator[str]:
    manifest, counts = release.manifest.as_dict(), release.manifest.counts
    yield f"  papers: {counts.papers:,}; figures: {counts.figures:,} ({tally(Counter(counts.fates))})"
    sizes = sizes_of(manifest)
    for name, splits in sizes.items():
        yield f"  {name:<22} " + ", ".join(f"{split} {rows:,}" for split, rows in splits.items())
    if missing := sorted({*configs(manifest), "temporal"} - {*sizes, "vector"}):
        yield f"  left out, for want of rows or of both a train and a test side: {', '.join(missing)}"
    for reason, rows in left_out(manifest).items():
        mend = "; a recipe's [temporal] moves its years" * ("for a year" in reason)
        yield f"  diagrams left out {reason}: {rows:,}{mend}"
    if manifest["kind"] == "private":
        yield "  It is private: it holds images whatever their licence, so do not share it."
    elif counts.restrictions:
        for reason, rows in counts.restrictions.items():
            yield f"  link-only rows, over all configs: {rows:,}, because {RESTRICTIONS[reason]}"
        if counts.restrictions.keys() & {"taken_down", "repeats_restricted"}:
            yield "  If a figure that is withheld as a copy is the original, `restore` gives its image back."
        if manifest["kind"] == "public" and counts.restrictions.keys() & {"unknown_license", "license_terms"}:
            yield f"  {LICENCE_MENDS}"
    if counts.vector_problems:
        yield f"  kept figures with no vector form: {tally(Counter(counts.vector_problems))}"
    if unseen := counts.images_not_at_hand:
        yield f"  link-only for want of a copy of the image: {unseen:,}; `hydrate` can fill those in"
    if manifest["incomplete"]:
        yield f"  not offered, as imports lack the dropped figures: {', '.join(manifest['incomplete'])}"
    if "cascade_release" in sizes:
        yield _how_to_load(release.folder)


def _how_to_load(folder: Path) -> str:
    if not glob.has_magic(str(folder.resolve())):
        return f'Load it with: datasets.load_dataset("{folder.as_posix()}", "cascade_release")'
    return (
        f'Load it with: diagrambank.load(source="{folder.as_posix()}"). `load_dataset` cannot open it '
        f"where it lies, since it takes the [, * or ? in {folder.resolve()} for a pattern."
    )


def sizes_of(manifest: Row) -> dict[str, dict[str, int]]:
    return {
        name: {split: sum(shard["rows"] for shard in shards) for split, shards in splits.items()}
        for name, splits in layout(manifest).items()
    }


def tally(counts: Counter[str]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.most_common())
