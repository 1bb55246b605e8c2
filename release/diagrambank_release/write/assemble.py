"""Turn papers and their figures into a release, writing only the shards whose rows changed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from diagrambank import HEAVY, VIEWS, Cell, Row, Years, slug
from diagrambank_common.arrow import tally
from diagrambank_common.errors import UserError
from diagrambank_common.threads import threaded
from diagrambank_release.format.manifest import Counts, Manifest, ReleaseSettings, Shard
from diagrambank_release.format.parquet import parquet_bytes, schema_of
from diagrambank_release.format.release import Release
from diagrambank_release.format.upgrade import newly_reproduced
from diagrambank_release.licensing import takedowns
from diagrambank_release.metadata.provenance import PAPERS, key_of_paper, keys_of_work, withdrawn_licenses
from diagrambank_release.write import changes, plan
from diagrambank_release.write.assets import add_assets
from diagrambank_release.write.inputs import ReleaseInputs
from diagrambank_release.write.join import joined
from diagrambank_release.write.originals import Originals
from diagrambank_release.write.plan import PlannedShard
from diagrambank_release.write.rows import RowBuilder
from diagrambank_release.write.transaction import Transaction, transaction


def write_release(folder: Path, old: Release | None, inputs: ReleaseInputs, scratch: Path) -> Release:
    bases = [*filter(None, (old, inputs.donor))]
    inputs = _upgraded(inputs, old, bases)
    settings, papers = inputs.settings, inputs.papers
    settings = settings.revised(withdrawn=_withdrawn(settings, papers, old))
    emptied = {figure_id for base in bases for figure_id in base.link_only_ids}
    builder = RowBuilder(inputs, Originals(inputs.archives, bases), emptied)
    with joined(inputs.figures, old, papers.keys() - set(inputs.renewed), scratch) as figures:
        rows = plan.resolve(figures.facts(plan.FIGURE_FACTS), papers, settings)
        if not rows:
            raise UserError("that would leave a release with no figure at all, so nothing was changed")
        # A licence that comes to light must not stop a build. Turning private with no images must.
        if old and old.manifest.kind == settings.kind:
            rows = plan.link_only(rows, builder.not_at_hand(rows))
        cut = plan.cut(rows)
        planned = dict(zip(changes.digests(cut, rows, figures, inputs, old), cut, strict=True))
        made = {shard.contents: shard for shard in old.manifest.shards if old.can_get(shard)} if old else {}
        stale = {digest: shard for digest, shard in planned.items() if digest not in made}
        groups = figures.in_groups(
            [rows.select(["figure_id", "source"]).take(s.places) for s in stale.values()]
        )
        with transaction(folder, old) as draft:
            ready = (
                (shard, digest, builder.completed(group, rows.take(shard.places), shard.kind))
                for (digest, shard), group in zip(stale.items(), groups, strict=True)
            )
            # One shard is encoded, hashed and synced while the next one's rows are gathered.
            for shard in threaded(lambda job: _write(draft, *job), ready, threads=1, ahead=2):
                made[shard.contents] = shard
            shards = [
                made[digest].model_copy(update={"recipe": shard.recipe, "prefix": shard.prefix})
                for digest, shard in planned.items()
            ]
            staying = sorted(papers.keys() - takedowns.removed_papers(papers, settings.takedowns))
            papers = {paper_id: papers[paper_id] for paper_id in staying}
            manifest = _manifest(draft, settings, list(papers.values()), rows, shards)
            return draft.commit(add_assets(draft, old, manifest, papers, rows))


def amend(release: Release, papers: Mapping[str, Row] = {}, **settings: Any) -> Release:
    """The same figures, with these papers and settings changed. Only shards that this touches are written."""
    with TemporaryDirectory() as scratch:
        inputs = ReleaseInputs(release.manifest.revised(**settings), {**release.papers, **papers})
        return write_release(release.folder, release, inputs, Path(scratch))


def _upgraded(inputs: ReleaseInputs, old: Release | None, bases: list[Release]) -> ReleaseInputs:
    if not (found := [row for b in bases for row in newly_reproduced(b.candidate_files, b.manifest)]):
        return inputs
    ids = {row["figure_id"] for row in found}
    stale = {row["paper_id"] for row in found} & inputs.papers.keys()
    carried = (rows for _, rows in old.figures_of(stale - set(inputs.renewed))) if old else ()
    figures = (
        f | {"reproduced": True} if f["figure_id"] in ids else f for f in chain(inputs.figures, *carried)
    )
    return replace(inputs, renewed={*inputs.renewed, *stale}, figures=figures)


def _withdrawn(
    settings: ReleaseSettings, papers: Mapping[str, Row], old: Release | None
) -> dict[str, str | None]:
    leaving = (old.papers[i] for i in old.papers.keys() - papers.keys()) if old else ()
    withdrawn = settings.withdrawn | withdrawn_licenses(leaving, settings.licenses)
    back = (paper for paper in papers.values() if withdrawn and "license" in paper["corrected"])
    carried = {key for paper in back for key in (key_of_paper(paper), *keys_of_work(paper))}
    return {key: license for key, license in withdrawn.items() if key not in carried}


def _write(draft: Transaction, shard: PlannedShard, digest: str, rows: list[Row]) -> Shard:
    data = parquet_bytes(rows, schema_of(shard.kind), HEAVY.get(shard.kind))
    file = draft.add(shard.stem, ".parquet", data)
    return Shard.model_validate(
        {
            **dict(file),
            "kind": shard.kind,
            "rows": len(rows),
            "images": sum(row.get("image") is not None for row in rows),
            "graphs": sum(row.get("graph") is not None for row in rows),
            "cell": shard.cell and shard.cell._asdict(),
            "recipe": shard.recipe,
            "prefix": shard.prefix,
            "contents": digest,
        }
    )


def _manifest(
    draft: Transaction, settings: ReleaseSettings, papers: list[Row], rows: pa.Table, shards: list[Shard]
) -> Manifest:
    read = {paper["pdf_sha256"] for paper in papers}
    used = sorted({paper["recipe"] for paper in papers})
    settings = settings.revised(
        recipes={name: settings.recipes[name] for name in (*used, settings.recipe) if name},
        temporal=settings.temporal or _first_years(shards),
        skipped={digest: reason for digest, reason in settings.skipped.items() if digest not in read},
    )
    return Manifest(
        **dict(settings),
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
        vector_problems=Counter(
            lost["reason"] for paper in papers for lost in paper["vector_problems"] or ()
        ),
    )


def _first_years(shards: Iterable[Shard]) -> Years | None:
    """The temporal split, set by the first build that has a year left over to train on."""
    cells = filter(VIEWS["cascade_release"], (Cell(**dict(shard.cell)) for shard in shards if shard.cell))
    years = sorted({cell.year for cell in cells if cell.year and cell.role})
    if not years or years[0] >= years[-1] - 1:
        return None
    last = years[-1]
    return {"validation": (years[-2] if len(years) > 2 else last - 1, last - 1), "test": (last, last)}
