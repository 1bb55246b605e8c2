"""Describe a release: the paper's tables by venue and year, and the funnel from PDFs to rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from more_itertools import map_reduce

from diagrambank import FEATURES, Config, Row, slug
from diagrambank_common.aligned import aligned
from diagrambank_release.format.release import Release

TYPES = tuple(FEATURES["clip_scores"])
COLUMNS = ["paper_id", "fate", "clip_label", "head_label", "figure_caption", "figure_context"]
IMPORTED = (
    "Imported papers came with their kept figures alone. Where a line includes any, what needs the dropped "
    "figures is left blank, and captions and context are those of the figures that the release has."
)
_BATCH_ROWS = 2_000


def describe(folder: Path) -> Row:
    release = Release.open(folder)
    tallies = _tally_by_paper(release)
    venues = release.manifest.venues

    def venue(paper: Row) -> str | None:
        return paper["venue"] and venues[slug(paper["venue"])]

    def table(**keys: Callable[[Row], Any]) -> list[Row]:
        groups = map_reduce(release.papers.values(), lambda paper: tuple(key(paper) for key in keys.values()))
        return [
            dict(zip(keys, group, strict=True)) | _summary(groups[group], tallies)
            for group in sorted(groups, key=lambda group: [(part is None, part) for part in group])
        ]

    total = table()[0]
    return {
        "release": release.sha256,
        "total": total,
        "by_venue": table(venue=venue),
        "by_year": table(year=lambda paper: paper["year"]),
        "by_venue_and_year": table(venue=venue, year=lambda paper: paper["year"]),
        "funnel": _funnel(release, total, with_a_figure=len(tallies)),
        "problems": [
            {"paper_id": paper_id, **lost}
            for paper_id, paper in release.papers.items()
            for lost in paper["problems"] or ()
        ],
        "note": IMPORTED if release.manifest.incomplete else None,
    }


def _tally_by_paper(release: Release) -> dict[str, Counter[str]]:
    """One batch of text is in memory at a time, and no image shard is opened."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for path in release.candidate_files:
        for batch in pq.ParquetFile(path).iter_batches(_BATCH_ROWS, columns=COLUMNS):
            caption, context = batch["figure_caption"], batch["figure_context"]
            kind = pc.coalesce(batch["clip_label"], batch["head_label"])
            counts = {
                "kept": pc.equal(batch["fate"], "kept"),
                **{label: pc.equal(kind, label) for label in TYPES},
                # A link-only row may have its quotations withheld. It then counts in neither part of a mean.
                "captions": pc.is_valid(caption),
                "words": pc.list_value_length(pc.utf8_split_whitespace(caption)),
                "contexts": pc.is_valid(context),
                "cited": pc.greater(pc.list_value_length(context), 0),
            }
            table = pa.table({"paper_id": batch["paper_id"], **counts})
            wanted: list[Any] = [([], "count_all"), *((name, "sum") for name in counts)]
            for sums in table.group_by("paper_id", use_threads=False).aggregate(wanted).to_pylist():
                tally = tallies[sums["paper_id"]]
                tally.update({name: sums[f"{name}_sum"] or 0 for name in counts}, figures=sums["count_all"])
    return dict(tallies)


def _summary(papers: Sequence[Row], tallies: dict[str, Counter[str]]) -> Row:
    own = [tallies[paper["paper_id"]] for paper in papers if paper["paper_id"] in tallies]
    tally: Counter[str] = Counter()
    for one in own:
        tally.update(one)
    of_all_figures = {
        "figures": tally["figures"],
        "figures_per_paper": tally["figures"] / len(papers),
        "papers_with_a_figure": len(own) / len(papers),
        **{f"{label}_share": _ratio(tally[label], tally["figures"]) for label in TYPES},
    }
    return {
        "papers": len(papers),
        **(dict.fromkeys(of_all_figures) if any(paper["imported"] for paper in papers) else of_all_figures),
        "kept": tally["kept"],
        "caption_words": _ratio(tally["words"], tally["captions"]),
        "context_coverage": _ratio(tally["cited"], tally["contexts"]),
    }


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _funnel(release: Release, total: Row, with_a_figure: int) -> list[Row]:
    """Each step with its count, and what was lost on the way to it, by reason."""
    manifest, counts = release.manifest, release.manifest.counts
    main = Config("cascade_release").splits(manifest.as_dict()["shards"]).get("train", [])
    rows, images = (sum(shard[name] for shard in main) for name in ("rows", "images"))
    unkept = release.candidates(["fate", "cascade_path"]).filter(pc.field("fate") != "kept")
    steps = [
        ("papers given", counts.papers + len(manifest.skipped), {}),
        ("papers read", counts.papers, Counter(manifest.skipped.values())),
        ("papers with a figure", with_a_figure, {"no_figure": counts.papers - with_a_figure}),
        ("figures", counts.figures, counts.problems),
        ("kept", total["kept"], Counter(unkept["cascade_path"].to_pylist())),
        ("in cascade_release", rows, {"rejected_paper": total["kept"] - rows}),
        ("with an image", images, {"link_only": rows - images}),
    ]
    return [
        {"step": step, "count": count, "lost": {reason: n for reason, n in sorted(lost.items()) if n}}
        for step, count, lost in steps
    ]


def lines(stats: Row, by: Sequence[str]) -> Iterator[str]:
    """`by` names the tables to give: `venue`, `year` or `venue_and_year`."""
    for name in by:
        keys = name.split("_and_")
        rows = [
            [" ".join(str(row[key] or f"no {key}") for key in keys), *_cells(row)]
            for row in stats[f"by_{name}"]
        ]
        header = ["papers", "with figure", "figures", "per paper", *TYPES, "kept", "caption", "context"]
        yield from [*aligned([" ".join(keys), *header], [*rows, ["all", *_cells(stats["total"])]]), ""]
    yield "Types are CLIP's or the head's. `caption` is the mean in words; `context`, the share cited."
    if stats["note"]:
        yield stats["note"]
    yield ""
    _, *counted = aligned(["", ""], [(step["step"], step["count"]) for step in stats["funnel"]])
    for line, step in zip(counted, stats["funnel"], strict=True):
        lost = ", ".join(f"{number:,} {reason}" for reason, number in step["lost"].items())
        yield f"{line}  (lost: {lost})" if lost else line


def _cells(row: Row) -> list[object]:
    def percent(name: str) -> str | None:
        return None if row[name] is None else f"{row[name]:.1%}"

    return [
        *(row["papers"], percent("papers_with_a_figure"), row["figures"], row["figures_per_paper"]),
        *(percent(f"{label}_share") for label in TYPES),
        *(row["kept"], row["caption_words"], percent("context_coverage")),
    ]
