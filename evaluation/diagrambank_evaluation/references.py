"""The rows that predictions are scored against."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from diagrambank import Row
from diagrambank_common.errors import UserError
from diagrambank_evaluation.scoring.figure import Reference
from diagrambank_graphs.comparison.labels import text_of, words_of
from diagrambank_graphs.comparison.trust import is_trusted, stored_graph
from diagrambank_release.exports.rows import Rows, Selection
from diagrambank_release.hub.remote import later_decisions, opened


@contextmanager
def chosen_rows(source: str | Path, selection: Selection) -> Iterator[Rows]:
    """`vector` is only a wish here, since an older release has no SVG."""
    if selection.config == "candidates":
        raise UserError("candidates has no images or graphs to score against: choose another --config")
    with opened(source) as release:
        has_svg = selection.vector and bool(release.manifest.of_kind("vector"))
        yield Rows(release, replace(selection, vector=has_svg), later_decisions(source))


def withheld_since(rows: Rows) -> set[str]:
    """The ids of the rows that could be scored but for later decisions, which may remove a whole row."""
    if not rows.is_judged_again:
        return set()
    return _with_images(Rows(rows.release, rows.selection)) - _with_images(rows)


def _with_images(rows: Rows) -> set[str]:
    return {row["figure_id"] for row in tested_rows(rows, images=False) if not row["link_only"]}


def tested_splits(rows: Rows) -> list[str]:
    """Those that were named; else `test`; else, where there is no protocol, all."""
    return ["test"] if "test" in rows.splits and not rows.selection.splits else [*rows.splits]


def tested_rows(rows: Rows, images: bool) -> Iterator[Row]:
    return (row for split in tested_splits(rows) for row in rows.of(split, images=images))


def reference_of(row: Row) -> Reference:
    graph = stored_graph(row)
    readings = row["figure_text"] or "", text_of(graph) if graph else ""
    return Reference(
        row["figure_id"],
        row["paper_id"],
        graph if graph and is_trusted(graph, row) else None,
        tuple(filter(words_of, readings)),
        row["image"],
        row.get("svg"),
    )
