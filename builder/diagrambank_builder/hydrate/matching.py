"""Find a released figure again among those of a PDF or a tarball. No match is better than a wrong one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from diagrambank import Row
from diagrambank_release.duplicates.near_duplicates import near_identical

OPENING = 80  # letters; extractors differ on a caption's formulas, and on where it ends

Rule = Callable[[Row, Row], bool]


def _same_box(row: Row, crop: Row) -> bool:
    return (row["page"], row["bbox"]) == (crop["page"], crop["bbox"])


def _same_caption(row: Row, crop: Row, letters: int | None = None) -> bool:
    return bool(_letters(row)) and _letters(row)[:letters] == _letters(crop)[:letters]


def _numbered(rule: Rule) -> Rule:
    return lambda row, crop: row["figure_number"] == crop["figure_number"] and rule(row, crop)


# For the very PDF that the rows were made from.
BY_BOX = [_same_box]
# For any other, where a box means nothing and a number alone may be another figure's by now. Surest first.
BY_CAPTION = [
    _numbered(_same_caption),
    _same_caption,
    _numbered(near_identical),
    _numbered(partial(_same_caption, letters=OPENING)),
]


def match(rows: Sequence[Row], crops: Sequence[Row], rules: Sequence[Rule]) -> dict[str, int]:
    """Each row's place among the crops, by figure id. A rule settles only the pairs that have no rival."""
    found: dict[str, int] = {}
    for rule in rules:
        free = [at for at in range(len(crops)) if at not in found.values()]
        waiting = [row for row in rows if row["figure_id"] not in found]
        pairs = [(row["figure_id"], at) for row in waiting for at in free if rule(row, crops[at])]
        claims = Counter(side for pair in pairs for side in pair)
        found |= {figure_id: at for figure_id, at in pairs if claims[figure_id] == claims[at] == 1}
    return found


def _letters(figure: Row) -> str:
    caption = unicodedata.normalize("NFKD", figure["figure_caption"] or "").casefold()
    return re.sub(r"^\W*fig\w*\W*\S+|[^a-z0-9]", "", caption)
