"""Turn papers and their figures into a release, writing only the shards whose rows changed."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from diagrambank import FEATURES, PAPER_FEATURES, VIEWS, Row, Years, cell_of, sha256, slug
from diagrambank_release import plan, takedowns
from diagrambank_release.assets import furnish
from diagrambank_release.contents import Contents, completed, out_of_reach
from diagrambank_release.draft import Draft, drafting
from diagrambank_release.errors import UserError
from diagrambank_release.folder import PAPERS, Release
from diagrambank_release.join import joined
from diagrambank_release.manifest import Counts, Manifest, Shard, Terms
from diagrambank_release.plan import PlannedShard
from diagrambank_release.shards import parquet_bytes
from diagrambank_release.streams import threaded


def write_release(folder: Path, old: Release | None, contents: Contents, scratch: Path) -> Release:
    terms, papers = contents.terms, contents.papers
    with joined(contents.figures, old, papers.keys() - set(contents.renewed), scratch) as figures:
        rows, shown = plan.settle(figures.facts(plan.FIGURE_FACTS), papers, terms)
        if not rows:
            raise UserError("that would leave a release with no figure at all, so nothing was changed")
        # A licence that comes to light must not stop a build. Turning private with no images must.
        if old and old.manifest.kind == terms.kind and not contents.donor:
            for row in out_of_reach(rows, contents, old):
                row["link_only"] = True
        paper_digests = {paper_id: _paper_digest(paper) for paper_id, paper in papers.items()}
        planned = {_digest(shard, paper_digests, terms): shard for shard in plan.cut(rows, shown)}
        made = {shard.contents: shard for shard in old.manifest.shards if old.can_get(shard)} if old else {}
        stale = {digest: shard for digest, shard in planned.items() if digest not in made}
        groups = figures.in_groups([[row["figure_id"] for row in shard.rows] for shard in stale.values()])
        donors = [*filter(None, (old, contents.donor))]
        with drafting(folder, old) as draft:
            ready = (
                (shard, digest, completed(group, shard, contents, donors))
                for (digest, shard), group in zip(stale.items(), groups, strict=True)
            )
            # One shard is encoded, hashed and synced while the next one's rows are gathered.
            for shard in threaded(lambda job: _write(draft, *job), ready, threads=1, ahead=2):
                made[shard.contents] = shard
            shards = [
                made[digest].model_copy(update={"recipe": shard.recipe, "prefix": shard.prefix})
                for digest, shard in planned.items()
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
    removed = takedowns.removed_papers(contents.papers, terms.takedowns)
    papers = [contents.papers[paper_id] for paper_id in sorted(contents.papers.keys() - removed)]
    read = {paper["pdf_sha256"] for paper in papers}
    used = sorted({paper["recipe"] for paper in papers})
    terms = terms.revised(
        recipes={name: terms.recipes[name] for name in (*used, terms.recipe) if name},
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
        incomplete=["all_clip", "high_confidence", "candidates"]
        if any(p["imported"] for p in papers)
        else [],
        counts=count(papers, rows, shown, terms),
        files={"papers": draft.add("data/papers", ".parquet", parquet_bytes(papers, PAPERS))},
        shards=sorted(shards, key=lambda shard: shard.path),
    )


def count(papers: Collection[Row], rows: Sequence[Row], shown: Sequence[Row], terms: Terms) -> Counts:
    return Counts(
        papers=len(papers),
        figures=len(rows),
        fates=Counter(row["fate"] for row in rows),
        paths=Counter(row["cascade_path"] for row in rows),
        licenses=Counter(paper["license"] or "unknown" for paper in papers),
        restrictions=Counter(row["restriction"] for row in shown if row["restriction"]),
        images_not_at_hand=sum(row["link_only"] and not plan.withheld(row, terms) for row in shown),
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
