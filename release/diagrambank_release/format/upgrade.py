"""Read what earlier formats stored as the current one. Nothing else knows of them."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from diagrambank import Row, sha256
from diagrambank_release.licensing.gate import LicensePolicy
from diagrambank_release.metadata.provenance import PAPERS, UNKNOWN


def read_papers(path: Path, format: int, policy: LicensePolicy) -> list[Row]:
    if format > 1:
        return pq.read_table(path, schema=PAPERS).to_pylist()
    rows = pq.read_table(path, schema=PAPERS.append(pa.field("filed", pa.list_(pa.string())))).to_pylist()
    return [_paper_of_format_1(row, policy) for row in rows]


def _paper_of_format_1(paper: Row, policy: LicensePolicy) -> Row:
    """`filed` had a hash of each cell of its row in papers.csv. Whatever else was stated was a correction."""
    filed = paper.pop("filed") or ()
    stated = [] if paper["source_version"] or paper["imported"] else paper["stated"]
    listed = {n for n in stated if f"{n}:{sha256(json.dumps([str(paper[n])]).encode())[:8]}" in filed}
    if "license" in listed:
        paper["listed_license"] = paper["license"] or UNKNOWN
    lasting = listed if policy.permits(paper["license"]) else listed - {"license"}
    return paper | {"corrected": [name for name in stated if name not in lasting]}
