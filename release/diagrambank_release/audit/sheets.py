"""Labels and counts that come as CSV."""

import re
from pathlib import Path
from typing import NamedTuple, get_args

from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import column_name, read_table
from diagrambank_release.audit.estimate import Count
from diagrambank_release.audit.folder import Audit, Label, Labeller

_WORDS: dict[str, Label] = {
    **{label: label for label in get_args(Label)},
    "borderline": "unsure",
    **dict.fromkeys(("yes", "y", "true"), "diagram"),
    **dict.fromkeys(("no", "n", "false", "not_diagram", "not_a_diagram"), "other"),
}
_ALIASES = {
    **dict.fromkeys(("figure", "id", "figureid"), "figure_id"),
    **dict.fromkeys(("labels", "type", "answer", "is_diagram"), "label"),
}
_COUNTS = ("population", "sample_n", "tp")


class Added(NamedTuple):
    new: int
    outside: int
    """Labels of figures that the sample lacks. They are no random draw, so they are left out."""


def add_labels(audit: Audit, labeller: Labeller, path: Path) -> Added:
    """All of the file's labels or, after an error, none. A label that stands is never replaced."""
    sampled = {item.figure_id for item in audit.sample.items}
    folded = {figure_id.casefold(): figure_id for figure_id in sorted(sampled)}
    inside = outside = 0
    with audit.editing(labeller, importing=True) as labels:
        before = len(labels)
        for where, cells in read_table(path, "figure_id", _ALIASES):
            if "label" not in cells:
                continue
            if not (label := _WORDS.get(column_name(cells["label"]))):
                words = ", ".join(get_args(Label))
                raise UserError(f"{where} has the label {cells['label']!r}: write one of {words}")
            if "figure_id" not in cells:
                raise UserError(f"{where} has a label but no figure_id: fill it in")
            written = cells["figure_id"]
            if not (figure_id := written if written in sampled else folded.get(written.casefold())):
                outside += 1
                continue
            inside += 1
            if labels.setdefault(figure_id, label) != label:
                raise UserError(
                    f"{where} calls {figure_id} {label}, but {labeller.name} has called it "
                    f"{labels[figure_id]}: labels are never overwritten, so mend the line or use another name"
                )
        if not inside:
            raise UserError(
                f"{path} labels no sampled figure: fill in the `label` column of {audit.folder / 'sheet.csv'}"
            )
        return Added(len(labels) - before, outside)


def read_counts(path: Path) -> list[Count]:
    """Strata in the form of the paper's `path_counts.csv`."""
    strata = []
    for where, cells in read_table(path, "population"):
        if cells.get("cascade_path", "").lower().startswith(("total", "sum")):
            continue
        texts = [cells.get(name, "").removesuffix(".0") for name in _COUNTS]
        if not all(re.fullmatch(r"\d{1,12}|\d{1,3}([,\s]\d{3}){1,3}", text) for text in texts):
            raise UserError(f"{where} needs a whole number under each of {', '.join(_COUNTS)}")
        count = Count(*(int(re.sub(r"\D", "", text)) for text in texts))
        if not max(2, count.right) <= count.labelled <= count.population:
            raise UserError(f"{where} needs a sample_n of 2 or more, between its tp and its population")
        strata.append(count)
    if not strata:
        raise UserError(f"{path} has no rows")
    return strata
