"""A maintainer's own verdicts: those that carry over, those that lapse, and those of --overrule."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product
from pathlib import Path

from diagrambank_builder.pipeline.figures.rows import FigureRows
from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import read_table
from diagrambank_release.duplicates.near_duplicates import near_identical
from diagrambank_release.format.manifest import ReleaseSettings

_VERDICTS = {"keep": "kept", "kept": "kept", "drop": "dropped", "dropped": "dropped", "undo": None}
_ALIASES = {
    **dict.fromkeys(("figure", "id"), "figure_id"),
    **dict.fromkeys(("action", "decision", "fate"), "verdict"),
}


def with_overrules(
    settings: ReleaseSettings, figures: FigureRows, heirs: Mapping[str, str]
) -> ReleaseSettings:
    """`heirs` has the version that stays of each paper that gives way."""
    job, overrules = figures.job, dict[str, str](settings.overrules)
    if lapsed := _lapsed(overrules, figures):
        job.note(f"These figures have changed, so their overrules lapse: {', '.join(lapsed)}.")
    overrules = {figure_id: fate for figure_id, fate in overrules.items() if figure_id not in lapsed}
    for paper_id in figures.papers.keys() - job.released.keys():
        overrules = job.decisions.overrules(figures.papers[paper_id]) | overrules
    overrules = dict(_inherited(overrules, figures, heirs)) | overrules
    if job.options.overrule:
        known = {*figures.table(["figure_id"])["figure_id"].to_pylist(), *overrules}
        overrules = {i: fate for i, fate in (overrules | _read(job.options.overrule, known)).items() if fate}
    return settings.revised(overrules=overrules)


def _lapsed(overrules: Mapping[str, str], figures: FigureRows) -> list[str]:
    """A verdict is about a picture, so it lapses when a revised PDF puts another under that number."""
    if not (overrules and (old := figures.job.target.old)):
        return []
    redone = figures.intake.fresh & figures.papers.keys() & old.papers.keys()
    before = {row["figure_id"]: row for _, rows in old.figures_of(redone) for row in rows}
    overruled = (
        row for row in figures.of(redone) if row["figure_id"] in overrules and row["figure_id"] in before
    )
    return [row["figure_id"] for row in overruled if not near_identical(row, before[row["figure_id"]])]


def _inherited(
    overrules: Mapping[str, str], figures: FigureRows, heirs: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """The same pictures in the versions that stay, under whatever numbers they have there."""
    old = figures.job.target.old
    for paper_id, rows in old.figures_of(heirs) if old and overrules else ():
        if overruled := [row for row in rows if row["figure_id"] in overrules]:
            for heir, row in product(figures.of([heirs[paper_id]]), overruled):
                if near_identical(heir, row):
                    yield heir["figure_id"], overrules[row["figure_id"]]


def _read(path: Path, figure_ids: Collection[str]) -> dict[str, str | None]:
    """A maintainer's keep/drop list. None undoes an overrule."""
    listed: dict[str, str | None] = {}
    for where, cells in read_table(path, "figure_id", _ALIASES):
        figure_id, word = cells.get("figure_id", ""), cells.get("verdict", "").lower()
        if word not in _VERDICTS:
            raise UserError(
                f"{where} has the verdict {word!r}: write keep, drop or undo in a `verdict` column"
            )
        if figure_id not in figure_ids:
            raise UserError(
                f"{where} names {figure_id!r}, which is no figure of the release: see its `candidates`"
            )
        if listed.setdefault(figure_id, _VERDICTS[word]) != _VERDICTS[word]:
            raise UserError(f"{where} gives {figure_id} a second, different verdict: keep one")
    return listed
