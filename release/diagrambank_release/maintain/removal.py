"""Take a paper or a figure down."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import first, map_reduce

from diagrambank import Row
from diagrambank_common.arrow import among
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of
from diagrambank_release.duplicates.near_duplicates import all_pairs
from diagrambank_release.duplicates.versions import PAPER_IDS, people_of
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns
from diagrambank_release.licensing.decisions import WORK, remember
from diagrambank_release.metadata.addresses import without_addresses
from diagrambank_release.reports.diff import lost_configs
from diagrambank_release.write import plan
from diagrambank_release.write.assemble import amend
from diagrambank_release.write.transaction import finish

_NAMES = (*PAPER_IDS, "source_url", "pdf_sha256", "title")
# The id in a link to a paper's page or PDF.
_LINKS = {
    r"openreview\.net/\w+\?id=([^&]*)": r"\1",
    r"(?:aclanthology\.org|aclweb\.org/anthology)/(\d{4}\.\w+-\w+\.\d+|[a-z]\d\d-\d{4})": r"\1",
    r"(?:mlr\.press|\w+\.com/mlresearch)/([vr]\d+)/(?:[^?#]*/)?([^/?#]+?)(?:\.html|\.pdf|/?$)": r"pmlr-\1-\2",
    r"arxiv\.org/\w+/(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})": r"\1",
}


@dataclass(frozen=True)
class Removed:
    release: Release
    figures: list[str]
    """The figures of the target itself."""
    copies: list[str]
    """Near-identical figures, which lose their images, and those of the paper's other versions."""
    titles: dict[str, str | None] = field(default_factory=dict)
    """Of the target's paper and then of the copies', by paper id."""
    lost_configs: list[str] = field(default_factory=list)
    """Those that are left with no rows, or without a train or a test side."""


def take_down(
    folder: Path,
    target: str,
    reason: str,
    removes: takedowns.Removal,
    dry_run: bool = False,
    work: Path = WORK,
) -> Removed:
    if not (target.strip() and (dry_run or reason.strip())):
        raise UserError("a takedown needs a target and a --reason, which the manifest will show")
    release = Release.open(folder)
    if not dry_run:
        finish(release.folder)
    rows = release.candidates(takedowns.COLUMNS)
    if not (found := _find(release, rows, target)):
        return Removed(release, [], [])
    paper, figures = found
    own, spares = figures["figure_id"].to_pylist(), _originals(release, rows, figures, paper)
    named = target if target in own else paper["paper_id"]
    takedown = takedowns.record(named, paper, figures.to_pylist(), removes, without_addresses(reason), spares)
    copies = sorted(
        takedowns.removals(rows, release.papers, release.manifest.revised(takedowns=[takedown])).keys()
        - set(own)
    )
    copiers = rows["paper_id"].filter(among(rows["figure_id"], copies)).to_pylist()
    titles = {i: release.papers[i]["title"] for i in (paper["paper_id"], *sorted(copiers))}
    before = after = release.manifest.as_dict()
    if takedown not in release.manifest.takedowns:
        settings = release.manifest.revised(takedowns=[*release.manifest.takedowns, takedown])
        release = release if dry_run else amend(release, takedowns=settings.takedowns)
        after = before | {"shards": _shards(release, settings)} if dry_run else release.manifest.as_dict()
    if not dry_run:
        remember(folder, work)
    return Removed(release, own, copies, titles, lost_configs(before, after))


def _shards(release: Release, settings: ReleaseSettings) -> list[Row]:
    """Those that it would have under these settings, with just what places them in configs."""
    rows = plan.resolve(plan.facts_of(release), release.papers, settings)
    return [{"kind": s.kind, "cell": s.cell and s.cell._asdict()} for s in (plan.cut(rows) if rows else ())]


def restored(release: Release, figure_ids: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The release's `originals` with these figures, which lost their images as copies of others."""
    settings, rows = release.manifest, release.candidates([*takedowns.COLUMNS, "restriction"])
    rows = rows.filter(among(rows["figure_id"], figure_ids))
    caught = map_reduce(takedowns.copies(rows, settings.takedowns), first, lambda hit: hit[1].target)
    originals = takedowns.merged_originals(settings.originals, {i: caught.get(i, ()) for i in figure_ids})
    named = takedowns.removals(rows, release.papers, settings.revised(originals=originals))
    restrictions = {row["figure_id"]: row["restriction"] for row in rows.to_pylist()}
    for figure_id in figure_ids:
        if figure_id not in restrictions:
            raise UserError(f"{release.folder} has no figure {figure_id!r}: give a figure_id")
        if figure_id in named:
            raise UserError(f"{figure_id} was itself taken down, and a takedown is for good")
        if (
            restrictions[figure_id] not in ("taken_down", "repeats_restricted")
            and figure_id not in settings.originals
        ):
            raise UserError(f"{figure_id} is not withheld as a copy, so there is nothing to restore")
    return originals


def _originals(release: Release, rows: pa.Table, figures: pa.Table, paper: Row) -> list[str]:
    """What the paper copied from other people's earlier papers is not its to remove."""
    copies = rows.take(pa.array([copy for _, copy in all_pairs(figures, rows)], pa.int64())).to_pylist()
    others = ((copy["figure_id"], release.papers[copy["paper_id"]]) for copy in copies)
    years = {i: other["year"] for i, other in others if people_of(other).isdisjoint(people_of(paper))}
    return sorted(figure_id for figure_id, year in years.items() if year and year < (paper["year"] or 0))


def _bare(name: str) -> str:
    """An id without the prefix, link or version that a request may spell it with."""
    for pattern, template in _LINKS.items():
        if link := re.match(rf"(?i)(?:https?://)?(?:\w+\.)?{pattern}", name.strip()):
            return link.expand(template)
    name = re.sub(r"(?i)^(arxiv:|acl:|doi:|https?://(\w+\.)?doi\.org/)", "", name.strip())
    return re.sub(r"(?<=\d{4})(v\d+)?(\.pdf)?$", "", name)


def _find(release: Release, rows: pa.Table, target: str) -> tuple[Row, pa.Table] | None:
    """The target's paper and figures, or None if it has been taken down already, with its rows."""
    if figure := rows.filter(pc.field("figure_id") == target):
        return release.papers[figure["paper_id"][0].as_py()], figure
    name_given = (
        sha256_of(Path(target)) if target.lower().endswith(".pdf") and Path(target).is_file() else target
    )
    bare = _bare(name_given)
    known_as = [
        paper
        for paper in release.papers.values()
        if any(bare in (text := paper[name] or "") and bare == _bare(text) for name in _NAMES)
    ]
    if len(known_as) > 1 and target not in release.papers:
        raise UserError(
            f"{target!r} could be {' or '.join(paper['paper_id'] for paper in known_as)}: give one id"
        )
    if paper := release.papers.get(target) or next(iter(known_as), None):
        return paper, rows.filter(pc.field("paper_id") == paper["paper_id"])
    if takedowns.names_a_removal(release.manifest.takedowns, target, bare):
        return None
    raise UserError(f"{release.folder} has no paper or figure {target!r}: give an id, link, title or PDF")
