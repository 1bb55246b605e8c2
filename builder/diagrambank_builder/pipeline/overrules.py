"""A maintainer's keep/drop list."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from diagrambank_builder.pipeline.figures import FigureRows
from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import read_table
from diagrambank_release.duplicates.near_duplicates import near_identical

_VERDICTS = {"keep": "kept", "kept": "kept", "drop": "dropped", "dropped": "dropped", "undo": None}
_ALIASES = {
    "figure": "figure_id",
    "id": "figure_id",
    **dict.fromkeys(("action", "decision", "fate"), "verdict"),
}


def valid_overrules(
    overrules: Mapping[str, str], figures: FigureRows, note: Callable[[str], None]
) -> dict[str, str]:
    """A verdict is about a picture, so it lapses when a revised PDF puts another under that number."""
    if not (overrules and figures.old):
        return dict(overrules)
    redone = set(figures.fresh) & figures.papers.keys() & figures.old.papers.keys()
    before = {
        row["figure_id"]: row
        for _, rows in figures.old.figures_of(redone)
        for row in rows
        if row["figure_id"] in overrules
    }
    lapsed = [
        row["figure_id"]
        for row in figures.of(redone)
        if row["figure_id"] in before and not near_identical(row, before[row["figure_id"]])
    ]
    if lapsed:
        note(f"These figures have changed, so their overrules lapse: {', '.join(lapsed)}.")
    return {figure_id: fate for figure_id, fate in overrules.items() if figure_id not in lapsed}


def overruled(standing: Mapping[str, str], path: Path, figure_ids: Collection[str]) -> dict[str, str]:
    """The standing overrules, with those in the file added or undone."""
    listed: dict[str, str | None] = {}
    for where, cells in read_table(path, "figure_id", _ALIASES):
        figure_id, word = cells.get("figure_id", ""), cells.get("verdict", "").lower()
        if word not in _VERDICTS:
            raise UserError(
                f"{where} has the verdict {word!r}: write keep, drop or undo in a `verdict` column"
            )
        if figure_id not in figure_ids and figure_id not in standing:
            raise UserError(
                f"{where} names {figure_id!r}, which is no figure of the release: see its `candidates`"
            )
        if listed.setdefault(figure_id, _VERDICTS[word]) != _VERDICTS[word]:
            raise UserError(f"{where} gives {figure_id} a second, different verdict: keep one")
    return {figure_id: fate for figure_id, fate in {**standing, **listed}.items() if fate}
