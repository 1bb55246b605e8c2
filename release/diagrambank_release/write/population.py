"""What an audit measures: every figure, as the cascade itself decided it."""

import json
from collections.abc import Mapping

import pyarrow as pa

from diagrambank import REJECTIONS, VIEWS, Row, cell_of, sha256
from diagrambank_release.format.release import own_verdicts

COLUMNS = (
    *("figure_id", "paper_id", "venue", "year", "decision", "image_hash", "pixels_sha256"),
    *("clip_label", "clip_confidence", "diagram_probability", "fate", "cascade_path", "overruled"),
)
SWEEPS = {
    "clip_confidence": (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95),
    "diagram_probability": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
}


def population_digest(rows: pa.Table, papers: Mapping[str, Row]) -> str:
    """Changes when a figure, its scores or its own verdict does. An audit holds for one digest."""
    facts = sorted(
        (
            *(row[name] for name in ("figure_id", "image_hash", "clip_label", "clip_confidence")),
            *(row["fate"], row["cascade_path"], row["decision"] in REJECTIONS),
            papers[row["paper_id"]]["scoring"],
        )
        for row in own_verdicts(rows).to_pylist()
    )
    return sha256(json.dumps(facts).encode())


def views_of(row: Row) -> tuple[str, ...]:
    cell = cell_of({**row, "repeat": None})
    return tuple(view for view, holds in VIEWS.items() if holds(cell))


def thresholds_passed(row: Row) -> list[str]:
    """Each as `score>=threshold`. Like the main views, the sweeps leave rejected papers out."""
    if row["decision"] in REJECTIONS:
        return []
    scores = row if row["clip_label"] == "diagram" else row | {"clip_confidence": None}
    return [
        f"{score}>={threshold}"
        for score, thresholds in SWEEPS.items()
        for threshold in thresholds
        if (scores[score] or 0) >= threshold
    ]
