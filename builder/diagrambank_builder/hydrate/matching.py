"""Find a released figure again among those of a PDF or a tarball."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from diagrambank import Row

SAME_NUMBER, RENUMBERED = 0.8, 0.95  # how alike the captions must be


def by_box(row: Row, crops: Sequence[Row]) -> Row | None:
    """For the very PDF that the row was made from."""
    return next((crop for crop in crops if (crop["page"], crop["bbox"]) == (row["page"], row["bbox"])), None)


def by_caption(row: Row, crops: Sequence[Row]) -> Row | None:
    """For any other, where a box means nothing and a number alone may be another figure's by now."""
    if not row["figure_caption"]:
        return next((crop for crop in crops if crop["pixels_sha256"] == row["pixels_sha256"]), None)
    ranked = sorted(
        (
            _likeness(row["figure_caption"], crop["figure_caption"]),
            crop["figure_number"] == row["figure_number"],
            at,
        )
        for at, crop in enumerate(crops)
    )
    if not ranked or (len(ranked) > 1 and ranked[-1][:2] == ranked[-2][:2]):
        return None
    likeness, same_number, at = ranked[-1]
    return crops[at] if likeness >= (SAME_NUMBER if same_number else RENUMBERED) else None


def _likeness(caption: str, other: str) -> float:
    # Extractors differ on hyphens and spaces, and on where a long caption ends.
    a, b = (re.sub(r"^\W*fig\w*\W*\S+|[\W_]", "", text.casefold())[:200] for text in (caption, other))
    return SequenceMatcher(None, a, b, autojunk=False).ratio()
