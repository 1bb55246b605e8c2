"""Find a released figure again among those of a PDF or a tarball. No match is better than a wrong one."""

import re
import unicodedata
from collections.abc import Sequence

from diagrambank import Row
from diagrambank_release.repeats import near_identical

OPENING = 80  # letters; extractors differ on a caption's formulas, and on where it ends


def by_box(row: Row, crops: Sequence[Row]) -> Row | None:
    """For the very PDF that the row was made from."""
    return next((crop for crop in crops if (crop["page"], crop["bbox"]) == (row["page"], row["bbox"])), None)


def by_caption(row: Row, crops: Sequence[Row]) -> Row | None:
    """For any other, where a box means nothing and a number alone may be another figure's by now."""
    caption = _letters(row)
    numbered = [crop for crop in crops if crop["figure_number"] == row["figure_number"]]
    for alike in (
        [crop for crop in numbered if caption and _letters(crop) == caption],
        [crop for crop in crops if caption and _letters(crop) == caption],
        [crop for crop in numbered if near_identical(row, crop)],
        [crop for crop in numbered if caption and _letters(crop)[:OPENING] == caption[:OPENING]],
    ):
        if len(alike) == 1:
            return alike[0]
    return None


def _letters(figure: Row) -> str:
    caption = unicodedata.normalize("NFKD", figure["figure_caption"] or "").casefold()
    return re.sub(r"^\W*fig\w*\W*\S+|[^a-z0-9]", "", caption)
