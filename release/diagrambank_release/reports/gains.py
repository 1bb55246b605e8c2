"""Which papers gain published images from one release to the next, and why."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from more_itertools import map_reduce

from diagrambank import FEATURES, Row
from diagrambank_release.format.release import Release
from diagrambank_release.licensing.gate import RESTRICTIONS

_LISTED = 20
_COLUMNS = pa.schema(
    map(
        FEATURES.arrow_schema.field,
        ("figure_id", "paper_id", "link_only", "fate", "clip_label", "restriction"),
    )
)
_HAS_IMAGE = ~pc.field("link_only") & ((pc.field("fate") == "kept") | (pc.field("clip_label") == "diagram"))
_SOURCES = {"pdf": "the PDF", "metadata": "its metadata", "openreview": "OpenReview", "command": "--license"}
_SOURCES |= {"acl anthology": "the ACL Anthology's rule", "pmlr": "PMLR's rule", "arxiv": "arXiv"}


@dataclass(frozen=True)
class Gain:
    paper_id: str
    title: str | None
    images: int
    why: str
    is_new: bool


@dataclass(frozen=True)
class Published:
    """What a release publishes. It is noted before a write, which removes the release's files."""

    rows: pa.Table
    papers: Mapping[str, Row]

    @classmethod
    def by(cls, release: Release | None, but_for: Release | None = None) -> "Published":
        """Without the shards that it shares with another release, in which nothing can have changed."""
        if not release or release.manifest.kind != "public":
            return cls(_COLUMNS.empty_table(), {})
        tables = (pq.read_table(path, schema=_COLUMNS) for path in release.download_candidates(but_for))
        return cls(pa.concat_tables([_COLUMNS.empty_table(), *tables]), release.papers)


def gains(before: Published, after: Published) -> list[Gain]:
    """Papers that were released already come first: they are the ones that may surprise."""
    rows, had = after.rows.filter(_HAS_IMAGE), before.rows.filter(_HAS_IMAGE)
    rows = rows.filter(pc.invert(pc.is_in(rows["figure_id"], had["figure_id"])))
    old = before.rows.filter(pc.is_in(before.rows["figure_id"], rows["figure_id"]))
    restrictions = {row["figure_id"]: row["restriction"] for row in old.to_pylist()}
    found = []
    for paper_id, figures in map_reduce(rows.to_pylist(), lambda row: row["paper_id"]).items():
        paper, was = after.papers[paper_id], before.papers.get(paper_id)
        why = _why(paper, was, restrictions.get(figures[0]["figure_id"]))
        found.append(Gain(paper_id, paper["title"], len(figures), why, is_new=not was))
    return sorted(found, key=lambda gain: (gain.is_new, gain.paper_id))


def _why(paper: Row, was: Row | None, restriction: str | None) -> str:
    source = _SOURCES.get(paper["license_source"], paper["license_source"])
    license = f"{paper['license']}, from {'a correction' if 'license' in paper['corrected'] else source}"
    if not was:
        return f"a new paper under {license}"
    if was["license"] != paper["license"]:
        return f"its licence was {was['license'] or 'unknown'}, and is now {license}"
    if restriction:
        return f"it no longer holds that {RESTRICTIONS[restriction]}; its licence is {license}"
    return f"they were not kept, or not at hand, before; its licence is {license}"


def gain_lines(found: Sequence[Gain]) -> Iterator[str]:
    """Every released paper is named. Many new ones are counted by their reason."""
    if found:
        yield f"Papers that gain published images: {len(found):,}."
    new = [gain for gain in found if gain.is_new]
    for gain in found if len(new) <= _LISTED else found[: -len(new)]:
        yield f"  {gain.paper_id} ({gain.title}) gains {gain.images:,}: {gain.why}"
    for why, alike in map_reduce(new if len(new) > _LISTED else (), lambda gain: gain.why).items():
        yield f"  {len(alike):,}, such as {alike[0].paper_id} (--json lists them), each as {why}"
