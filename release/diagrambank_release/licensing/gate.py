"""The one place that decides whether a figure's image may be published."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diagrambank import Row
from diagrambank_common.arrow import among, by_group
from diagrambank_release.duplicates.near_duplicates import FINGERPRINT_COLUMNS, NONE, first_matches
from diagrambank_release.duplicates.versions import people_of
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.metadata.provenance import is_withdrawn

# Figures that stay in a release without their image, and why.
RESTRICTIONS = {
    "taken_down": "it was taken down",
    "unknown_license": "the paper's licence is not known",
    "license_terms": "the paper's licence does not allow it",
    "reproduced": "the caption credits the figure to another source",
    "repeats_restricted": "it repeats a figure of other authors that may not be published",
}


def withheld(row: Row, settings: ReleaseSettings) -> tuple[str, ...]:
    """The columns that this release leaves null on this row."""
    for_own_use = settings.kind == "private" and row["restriction"] != "taken_down"
    return () if row["redistributable"] or for_own_use else settings.licenses.withheld()


def restrictions(
    rows: pa.Table, papers: Mapping[str, Row], policy: LicensePolicy, originals: Iterable[str]
) -> pa.Array:
    """Why each row's image may not be published, or null. The `originals` are known to be no copies."""
    own = by_group(
        rows, ["taken_down", "license", "reproduced"], lambda row: own_restriction(row, policy), pa.string()
    )
    # No image is published of the rest.
    seen = pc.is_in(rows["image_hash"], rows["image_hash"].filter(rows["shown"]))
    seen = pc.and_not(seen, among(rows["figure_id"], originals))
    free, closed = np.flatnonzero(pc.and_(seen, own.is_null())), np.flatnonzero(own.is_valid())
    rows, repeats = (
        rows.select(["paper_id", "year", "reproduced", *FINGERPRINT_COLUMNS]),
        np.zeros(len(rows), bool),
    )
    repeats[free] = _may_repeat(rows.take(free), rows.take(closed), papers)
    if withdrawn := [i for i, paper in papers.items() if is_withdrawn(paper, policy)]:
        barred = rows.filter(among(rows["paper_id"], withdrawn))
        repeats[free] |= _from_another_source(rows.take(free), barred, papers)
    return pc.if_else(repeats, "repeats_restricted", own)


def own_restriction(row: Row, policy: LicensePolicy) -> str | None:
    if row["taken_down"]:
        return "taken_down"
    if not policy.permits(row["license"]):
        return "license_terms" if row["license"] else "unknown_license"
    return "reproduced" if row["reproduced"] else None


def _from_another_source(rows: pa.Table, barred: pa.Table, papers: Mapping[str, Row]) -> np.ndarray:
    """Whether each row is a `barred` figure in its authors' paper from elsewhere, of any title."""

    def is_version(a: Row, b: Row) -> bool:
        return a["source"] != b["source"] and not people_of(a).isdisjoint(people_of(b))

    def are_versions(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        a, b = rows["paper_id"].take(ours).to_pylist(), barred["paper_id"].take(theirs).to_pylist()
        return np.array([is_version(papers[i], papers[j]) for i, j in zip(a, b, strict=True)], bool)

    return first_matches(rows, barred, np.full(len(rows), len(barred)), are_versions) != NONE


def _may_repeat(rows: pa.Table, closed: pa.Table, papers: Mapping[str, Row]) -> np.ndarray:
    """Whether each row has a withheld near-duplicate that is other people's, or is itself from elsewhere."""
    # A duplicate of a later year is the copy. One of no known year may be the original.
    years = closed["year"].fill_null(0).to_numpy()
    closed = closed.take(np.argsort(years, kind="stable"))
    before = np.searchsorted(np.sort(years), rows["year"].fill_null(9999).to_numpy(), side="right")
    reproduced = closed["reproduced"].fill_null(False).to_numpy()

    @cache
    def people(paper_id: str) -> set[str]:
        return people_of(papers[paper_id])

    def is_foreign(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        a, b = rows["paper_id"].take(ours).to_pylist(), closed["paper_id"].take(theirs).to_pylist()
        return reproduced[theirs] | np.array([*map(set.isdisjoint, map(people, a), map(people, b))], bool)

    return first_matches(rows, closed, before, is_foreign) != NONE
