"""Turn papers and their figures into a release, writing only the shards whose rows changed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from diagrambank import FEATURES, VIEWS, Cell, Row, Years, slug
from diagrambank_common.arrow import tally
from diagrambank_common.errors import UserError
from diagrambank_common.threads import threaded
from diagrambank_release.format.manifest import Counts, Manifest, ReleaseSettings, Shard
from diagrambank_release.format.parquet import parquet_bytes
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns
from diagrambank_release.metadata.provenance import PAPERS, is_withdrawn, key_of_paper
from diagrambank_release.write import changes, plan
from diagrambank_release.write.assets import add_assets
from diagrambank_release.write.inputs import ReleaseInputs, completed, out_of_reach
from diagrambank_release.write.join import joined
from diagrambank_release.write.plan import PlannedShard
from diagrambank_release.write.transaction import Draft, drafting


def write_release(folder: Path, old: Release | None, contents: ReleaseInputs, scratch: Path) -> Release:
    terms, papers = contents.terms, contents.papers
    terms = terms.revised(withdrawn=_withdrawn(terms, papers, old))
    with joined(contents.figures, old, papers.keys() - set(contents.renewed), scratch) as figures:
        rows = plan.settle(figures.facts(plan.FIGURE_FACTS), papers, terms)
        if not rows:
            raise UserError("that would leave a release with no figure at all, so nothing was changed")
        # A licence that comes to light must not stop a build. Turning private with no images must.
        if old and old.manifest.kind == terms.kind and not contents.donor:
            rows = plan.link_only(rows, out_of_reach(rows, contents, old))
        cut = plan.cut(rows)
        planned = dict(zip(changes.digests(cut, rows, figures, contents, old), cut, strict=True))
        made = {shard.contents: shard for shard in old.manifest.shards if old.can_get(shard)} if old else {}
        stale = {digest: shard for digest, shard in planned.items() if digest not in made}
        groups = figures.in_groups(
            [rows.select(["figure_id", "source"]).take(s.places) for s in stale.values()]
        )
        donors = [*filter(None, (old, contents.donor))]
        with drafting(folder, old) as draft:
            ready = (
                (shard, digest, completed(group, rows.take(shard.places), bool(shard.cell), contents, donors))
                for (digest, shard), group in zip(stale.items(), groups, strict=True)
            )
            # One shard is encoded, hashed and synced while the next one's rows are gathered.
            for shard in threaded(lambda job: _write(draft, *job), ready, threads=1, ahead=2):
                made[shard.contents] = shard
            shards = [
                made[digest].model_copy(update={"recipe": shard.recipe, "prefix": shard.prefix})
                for digest, shard in planned.items()
            ]
            staying = sorted(papers.keys() - takedowns.removed_papers(papers, terms.takedowns))
            papers = {paper_id: papers[paper_id] for paper_id in staying}
            manifest = _manifest(draft, terms, list(papers.values()), rows, shards)
            return draft.commit(add_assets(draft, old, manifest, papers, rows))


def amend(release: Release, papers: Mapping[str, Row] = {}, **terms: Any) -> Release:
    """The same figures, with these papers and terms changed. Only shards that this touches are written."""
    with TemporaryDirectory() as scratch:
        contents = ReleaseInputs(release.manifest.revised(**terms), {**release.papers, **papers})
        return write_release(release.folder, release, contents, Path(scratch))


def _withdrawn(
    terms: ReleaseSettings, papers: Mapping[str, Row], old: Release | None
) -> dict[str, str | None]:
    leaving = (old.papers[i] for i in old.papers.keys() - papers.keys()) if old else ()
    withdrawn = terms.withdrawn | {
        key_of_paper(p): p["license"] for p in leaving if is_withdrawn(p, terms.licenses)
    }
    back = {*map(key_of_paper, papers.values())} if withdrawn else set()
    return {key: license for key, license in withdrawn.items() if key not in back}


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
    draft: Draft, terms: ReleaseSettings, papers: list[Row], rows: pa.Table, shards: list[Shard]
) -> Manifest:
    read = {paper["pdf_sha256"] for paper in papers}
    used = sorted({paper["recipe"] for paper in papers})
    terms = terms.revised(
        recipes={name: terms.recipes[name] for name in (*used, terms.recipe) if name},
        temporal=terms.temporal or _first_years(shards),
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
        counts=count(papers, rows),
        files={"papers": draft.add("data/papers", ".parquet", parquet_bytes(papers, PAPERS))},
        shards=sorted(shards, key=lambda shard: shard.path),
    )


def count(papers: Collection[Row], rows: pa.Table) -> Counts:
    shown = rows.select(["restriction", "link_only", "withheld"]).filter(rows["shown"])
    return Counts(
        papers=len(papers),
        figures=len(rows),
        fates=tally(rows, "fate"),
        paths=tally(rows, "cascade_path"),
        licenses=Counter(paper["license"] or "unknown" for paper in papers),
        restrictions=tally(shown.drop_null(), "restriction"),
        images_not_at_hand=tally(shown, "link_only", "withheld")[True, False],
        problems=Counter(problem["reason"] for paper in papers for problem in paper["problems"]),
    )


def _first_years(shards: Iterable[Shard]) -> Years | None:
    """The temporal split, set by the first build that has a year left over to train on."""
    cells = filter(VIEWS["cascade_release"], (Cell(**dict(shard.cell)) for shard in shards if shard.cell))
    years = sorted({cell.year for cell in cells if cell.year and cell.role})
    if not years or years[0] >= years[-1] - 1:
        return None
    last = years[-1]
    return {"validation": (years[-2] if len(years) > 2 else last - 1, last - 1), "test": (last, last)}
