"""A release in a few lines: what it holds, what it lacks and why."""

from collections import Counter
from collections.abc import Iterator

from diagrambank import Row, configs, layout
from diagrambank_release.folder import Release
from diagrambank_release.gate import RESTRICTIONS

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
    if missing := sorted({*configs(manifest), "temporal"} - sizes.keys()):
        yield f"  left out, for want of rows or of both a train and a test side: {', '.join(missing)}"
    last_year = max((shard.cell.year or 0 for shard in release.manifest.shards if shard.cell), default=0)
    if (years := release.manifest.temporal) and last_year > years["test"][1]:
        yield f"  `temporal` leaves out papers after {years['test'][1]}, until a recipe's [temporal] moves it"
    if manifest["kind"] == "private":
        yield "  It is private: it holds images whatever their licence, so do not share it."
    elif counts.restrictions:
        for reason, rows in counts.restrictions.items():
            yield f"  link-only rows, over all configs: {rows:,}, because {RESTRICTIONS[reason]}"
        if manifest["kind"] == "public":
            yield f"  {LICENCE_MENDS}"
    if unseen := counts.images_not_at_hand:
        yield f"  link-only for want of a copy of the image: {unseen:,}; `hydrate` can fill those in"
    if manifest["incomplete"]:
        yield f"  not offered, as imports lack the dropped figures: {', '.join(manifest['incomplete'])}"
    if "cascade_release" in sizes:
        yield f'Load it with: datasets.load_dataset("{release.folder.as_posix()}", "cascade_release")'


def sizes_of(manifest: Row) -> dict[str, dict[str, int]]:
    return {
        name: {split: sum(shard["rows"] for shard in shards) for split, shards in splits.items()}
        for name, splits in layout(manifest).items()
    }


def tally(counts: Counter[str]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.most_common())
