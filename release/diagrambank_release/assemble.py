"""Turn papers and their figures into a release, writing only the shards whose rows changed."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from diagrambank import FEATURES, PAPER_FEATURES, VIEWS, Row, Years, cell_of, sha256, slug
from diagrambank_release import plan
from diagrambank_release.assets import furnish
from diagrambank_release.draft import Draft, drafting
from diagrambank_release.errors import UserError
from diagrambank_release.folder import PAPERS, Release
from diagrambank_release.join import joined
from diagrambank_release.manifest import Counts, Manifest, Shard, Terms
from diagrambank_release.plan import PlannedShard
from diagrambank_release.shards import parquet_bytes

# Given a paper and some of its figures: by id, their image bytes and text before the gate, if at hand.
Originals = Callable[[Row, Sequence[Row]], Mapping[str, Row]]


@dataclass(frozen=True)
class Contents:
    """What the next release holds."""

    terms: Terms
    papers: Mapping[str, Row]
    """All of its papers, by id."""
    renewed: Collection[str] = ()
    """The papers whose figures are in `figures`. The others keep their released ones."""
    figures: Iterable[Row] = ()
    originals: Originals = field(default=lambda paper, figures: {})


def write_release(folder: Path, old: Release | None, contents: Contents, scratch: Path) -> Release:
    terms, papers = contents.terms, contents.papers
    with joined(contents.figures, old, papers.keys() - set(contents.renewed), scratch) as figures:
        rows = figures.facts(plan.FIGURE_FACTS)
        if not rows:
            raise UserError("no figure was found in any paper, so there is nothing to release")
        for row in rows:
            row.update((name, papers[row["paper_id"]][name]) for name in plan.PAPER_FACTS)
        shown = plan.settle(rows, terms)
        paper_digests = {paper_id: _paper_digest(paper) for paper_id, paper in papers.items()}
        planned = {_digest(shard, paper_digests, terms): shard for shard in plan.cut(rows, shown, terms)}
        intact = {shard.contents: shard for shard in old.manifest.shards if old.can_get(shard)} if old else {}
        stale = {digest: shard for digest, shard in planned.items() if digest not in intact}
        groups = figures.in_groups([[row["figure_id"] for row in shard.rows] for shard in stale.values()])
        with drafting(folder, old) as draft:
            for (digest, shard), group in zip(stale.items(), groups, strict=True):
                intact[digest] = _write(draft, shard, digest, _completed(group, shard, contents, old))
            shards = [
                intact[digest].model_copy(update={"recipe": s.recipe, "prefix": s.prefix})
                for digest, s in planned.items()
            ]
            staged = Release(folder, _manifest(draft, contents, rows, shown, shards), sha256="")
            return draft.commit(furnish(draft, staged, rows))


def amend(release: Release, **terms: Any) -> Release:
    """The same papers under changed terms. Only the shards that the change touches are read or written."""
    with TemporaryDirectory() as scratch:
        contents = Contents(release.manifest.revised(**terms), release.papers)
        return write_release(release.folder, release, contents, Path(scratch))


def _paper_digest(paper: Row) -> str:
    return sha256(json.dumps([paper[name] for name in (*PAPER_FEATURES, "extraction")], default=str).encode())


def _digest(shard: PlannedShard, paper_digests: Mapping[str, str], terms: Terms) -> str:
    standing = itemgetter("digest", *plan.STANDING)
    rows = [(paper_digests[row["paper_id"]], standing(row), plan.withheld(row, terms)) for row in shard.rows]
    return sha256(json.dumps([shard.stem, rows]).encode())


def _completed(rows: list[Row], shard: PlannedShard, contents: Contents, old: Release | None) -> list[Row]:
    """Figures with their paper, their standing, and as much of their content as the gate allows."""
    planned = {row["figure_id"]: row for row in shard.rows}
    for row in rows:
        row.update(contents.papers[row["paper_id"]], image=None)
        row.update((name, planned[row["figure_id"]][name]) for name in plan.STANDING)
    restorable = ("figure_caption", "figure_context", "figure_text", *(["image"] if shard.cell else []))

    def lacks(row: Row) -> list[str]:
        return [
            name
            for name in restorable
            if row[name] is None and name not in plan.withheld(row, contents.terms)
        ]

    for paper_id, group in groupby(filter(lacks, rows), key=itemgetter("paper_id")):
        wanting = {row["figure_id"]: row for row in group}
        for figure_id, original in contents.originals(contents.papers[paper_id], [*wanting.values()]).items():
            wanting[figure_id].update((name, original[name]) for name in lacks(wanting[figure_id]))
    unseen = [row["figure_id"] for row in rows if "image" in lacks(row)]
    released = {row["pixels_sha256"]: row["image"] for row in old.images(unseen)} if old else {}
    for row in rows:
        row["image"] = row["image"] or released.get(row["pixels_sha256"])
        if lacks(row):
            raise UserError(
                f"the {lacks(row)[0]} of {row['figure_id']} ({row['title']}) is in neither the release nor "
                "the work store: build with that paper's PDF and --rescore"
            )
        row.update(dict.fromkeys(plan.withheld(row, contents.terms)))
        row["image"] = row["image"] and {"bytes": row["image"], "path": f"{row['figure_id']}.webp"}
    return rows


def _write(draft: Draft, shard: PlannedShard, digest: str, rows: list[Row]) -> Shard:
    file = draft.add(
        shard.stem, ".parquet", parquet_bytes(rows, FEATURES.arrow_schema, images=bool(shard.cell))
    )
    return Shard.model_validate(
        {
            **dict(file),
            "rows": len(rows),
            "images": sum(row["image"] is not None for row in rows),
            "cell": shard.cell and shard.cell._asdict(),
            "recipe": shard.recipe,
            "prefix": shard.prefix,
            "contents": digest,
        }
    )


def _manifest(
    draft: Draft, contents: Contents, rows: list[Row], shown: list[Row], shards: list[Shard]
) -> Manifest:
    terms = contents.terms
    papers = [contents.papers[paper_id] for paper_id in sorted(contents.papers)]
    read = {paper["pdf_sha256"] for paper in papers}
    used = sorted({paper["recipe"] for paper in papers})
    terms = terms.revised(
        recipes={name: terms.recipes[name] for name in (*used, terms.recipe)},
        temporal=terms.temporal or _first_years(shown),
        skipped={digest: reason for digest, reason in terms.skipped.items() if digest not in read},
    )
    return Manifest(
        **dict(terms),
        precision={
            name: sorted({p["precision"] for p in papers if p["recipe"] == name and p["precision"]})
            for name in used
        },
        venues={
            slug(venue): venue for venue in sorted({paper["venue"] for paper in papers if paper["venue"]})
        },
        counts=count(papers, rows, shown),
        files={"papers": draft.add("data/papers", ".parquet", parquet_bytes(papers, PAPERS))},
        shards=sorted(shards, key=lambda shard: shard.path),
    )


def count(papers: Collection[Row], rows: Sequence[Row], shown: Sequence[Row]) -> Counts:
    return Counts(
        papers=len(papers),
        figures=len(rows),
        fates=Counter(row["fate"] for row in rows),
        paths=Counter(row["cascade_path"] for row in rows),
        licenses=Counter(paper["license"] or "unknown" for paper in papers),
        restrictions=Counter(row["restriction"] for row in shown if row["restriction"]),
        problems=Counter(problem["reason"] for paper in papers for problem in paper["problems"]),
    )


def _first_years(shown: Iterable[Row]) -> Years | None:
    """The temporal split, set by the first build that has a year left over to train on."""
    cells = filter(VIEWS["cascade_release"], map(cell_of, shown))
    years = sorted({cell.year for cell in cells if cell.year and cell.role})
    if not years or years[0] >= years[-1] - 1:
        return None
    last = years[-1]
    return {"validation": (years[-2] if len(years) > 2 else last - 1, last - 1), "test": (last, last)}
