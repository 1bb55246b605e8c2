"""Take a paper or a figure down."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from diagrambank import Row
from diagrambank_release import takedowns
from diagrambank_release.addresses import without_addresses
from diagrambank_release.assemble import amend
from diagrambank_release.draft import finish
from diagrambank_release.errors import UserError
from diagrambank_release.files import sha256_of
from diagrambank_release.folder import Release
from diagrambank_release.repeats import PAPER_IDS
from diagrambank_release.twins import all_twins

_NAMES = (*PAPER_IDS, "source_url", "pdf_sha256", "title")


@dataclass(frozen=True)
class Removed:
    release: Release
    figures: list[str]
    """The figures of the target itself."""
    copies: list[str]
    """Near-identical figures, which lose their images, and those of the paper's other versions."""


def take_down(
    folder: Path, target: str, reason: str, removes: takedowns.Removal, dry_run: bool = False
) -> Removed:
    if not (target.strip() and reason.strip()):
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
    copies = sorted(takedowns.removals(rows, release.papers, [takedown]).keys() - set(own))
    if not dry_run and takedown not in release.manifest.takedowns:
        release = amend(release, takedowns=[*release.manifest.takedowns, takedown])
    return Removed(release, own, copies)


def _originals(release: Release, rows: pa.Table, figures: pa.Table, paper: Row) -> list[str]:
    """What the paper copied from earlier papers is not its to remove."""
    twins = rows.take(pa.array([twin for _, twin in all_twins(figures, rows)], pa.int64())).to_pylist()
    years = {twin["figure_id"]: release.papers[twin["paper_id"]]["year"] for twin in twins}
    return sorted(figure_id for figure_id, year in years.items() if year and year < (paper["year"] or 0))


def _bare(name: str) -> str:
    """An id without the prefix, link or version that a request may spell it with."""
    if link := re.match(r"(?i)https?://(?:\w+\.)?openreview\.net/\w+\?id=([^&]*)", name.strip()):
        return link[1]
    name = re.sub(r"(?i)^(arxiv:|doi:|https?://(\w+\.)?(arxiv\.org/\w+/|doi\.org/))", "", name.strip())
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
