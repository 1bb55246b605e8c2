"""What earlier formats stored, as the current one has it.

A new column needs nothing here. `diagrambank.py`, which must stand alone, knows only a shard's old kinds.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from diagrambank import Row, sha256
from diagrambank_release.format.manifest import Manifest
from diagrambank_release.metadata.attribution import is_reproduced
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.metadata.provenance import FOLDER, PAPERS, UNKNOWN

# Each shard's `contents` is a hash of these. Later columns count only where they are filled.
FORMAT_1_FIGURE = (
    *("figure_id", "paper_id", "figure_number", "page", "bbox"),
    *("width", "height", "image_size", "image_hash"),
    *("pixels_sha256", "reproduced", "clip_label", "clip_confidence", "clip_scores", "clip_resolution"),
    *("head_label", "diagram_probability", "diagram_type", "votes", "cascade_path", "fate"),
)
FORMAT_1_PAPER = (
    *("paper_id", "title", "abstract", "authors", "author_ids", "venue", "year", "decision", "decision_text"),
    *("tldr", "keywords", "areas", "scores", "cdate", "platform", "platform_id", "doi", "arxiv_id", "bibtex"),
    *("source_url", "pdf_sha256", "license", "license_source", "extraction"),
)
FORMAT_1_GATED = ("image", "figure_text", "figure_caption", "figure_context")
FORMAT_1_COLUMNS = frozenset(
    (*FORMAT_1_FIGURE, *FORMAT_1_PAPER, *FORMAT_1_GATED, "overruled", "duplicate_of", "repeat")
) | {"redistributable", "restriction", "link_only"}


def newly_reproduced(candidates: Iterable[Path], manifest: Manifest) -> list[Row]:
    """The `figure_id` and `paper_id` of each figure whose caption format 1 wrongly let pass."""
    columns = ["figure_id", "paper_id", "figure_caption", "reproduced"]
    tables = (pq.read_table(path, columns=columns) for path in candidates if manifest.format == 1)
    rows = (row for table in tables for row in table.to_pylist() if not row["reproduced"])
    return [row for row in rows if is_reproduced(row["figure_caption"] or "")]


def read_papers(path: Path, manifest: Manifest) -> list[Row]:
    if manifest.format > 1:
        return pq.read_table(path, schema=PAPERS).to_pylist()
    rows = pq.read_table(path, schema=PAPERS.append(pa.field("filed", pa.list_(pa.string())))).to_pylist()
    return [_paper_of_format_1(row, manifest.licenses) for row in rows]


def _paper_of_format_1(paper: Row, policy: LicensePolicy) -> Row:
    """`filed` had a hash of each cell of its row in papers.csv. Whatever else was stated was a correction."""
    filed = paper.pop("filed") or ()
    paper["source"] = "openreview" if paper["source_version"] or paper["imported"] else FOLDER
    stated = paper["stated"] if paper["source"] == FOLDER else []
    listed = {n for n in stated if f"{n}:{sha256(json.dumps([str(paper[n])]).encode())[:8]}" in filed}
    if "license" in listed:
        paper["listed_license"] = paper["license"] or UNKNOWN
    corrected = {name for name in stated if name not in listed}
    if (
        "license" in paper["stated"]
        and not policy.permits(paper["license"])
        and (paper["license"] or not paper["imported"])
    ):
        corrected.add("license")  # it may be a maintainer's withdrawal
    return paper | {"corrected": sorted(corrected)}
