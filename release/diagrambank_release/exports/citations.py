"""BibTeX and credit lines for chosen figures, or for a whole subset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pyarrow.compute as pc
import pyarrow.parquet as pq
from more_itertools import map_reduce

from diagrambank import Row
from diagrambank_common.errors import UserError
from diagrambank_release.citations import credit
from diagrambank_release.citations.references import entries
from diagrambank_release.exports.rows import Rows, Selection
from diagrambank_release.format.release import Release


@dataclass(frozen=True)
class Citation:
    paper_id: str
    key: str
    bibtex: str
    credits: dict[str, str]
    """By figure id."""


def cite(release: Release, ids: Sequence[str] = (), selection: Selection | None = None) -> list[Citation]:
    """One for each paper. An id names a figure, or a paper and so its diagrams; with none, the selection."""
    if ids and selection not in (None, Selection()):
        raise UserError("name figures or papers, or choose a subset with the options, but not both")
    # No image leaves, so the rows are all those that `load` gives, a private release's too.
    rows = (
        _named(release, ids)
        if ids
        else _subset(Rows(release, replace(selection or Selection(), private=True)))
    )
    credits = map_reduce(rows, lambda row: row["paper_id"], lambda row: (row["figure_id"], row["credit"]))
    figures = {figure_id for pairs in credits.values() for figure_id, _ in pairs}
    if unknown := [name for name in ids if name not in figures and name not in release.papers]:
        raise UserError(f"this release has no figure or paper {unknown[0]!r}: give a figure_id or paper_id")
    if not (papers := credits.keys() | (release.papers.keys() & ids)):
        raise UserError("no row passes these filters")
    return [
        Citation(paper_id, key, entry, dict(credits.get(paper_id, ())))
        for paper_id, (key, entry) in entries(release.papers, papers).items()
    ]


def _named(release: Release, ids: Sequence[str]) -> Iterator[Row]:
    wanted = pc.field("figure_id").isin(ids) | (pc.field("paper_id").isin(ids) & (pc.field("fate") == "kept"))
    for path in release.download_candidates():
        table = pq.read_table(path, columns=["figure_id", "paper_id", *credit.COLUMNS], filters=wanted)
        yield from (row | {"credit": credit.credit_line(row)} for row in table.to_pylist())


def _subset(chosen: Rows) -> Iterator[Row]:
    for split in chosen.splits:
        for rows in chosen.batches(split, images=False):
            yield from rows.select(["figure_id", "paper_id", "credit"]).to_pylist()


def bib_file(citations: Sequence[Citation]) -> str:
    """Each entry under its figures' credits. BibTeX would read an `@` in a comment as an entry's start."""
    return "\n".join(
        "".join(f"% {_printable(line).replace('@', '＠')}\n" for line in item.credits.values()) + item.bibtex
        for item in citations
    )


def credits_file(citations: Sequence[Citation]) -> str:
    lines = (
        f"{name}\t{item.key}\t" + _printable(line)
        for item in citations
        for name, line in item.credits.items()
    )
    return "".join(f"{line}\n" for line in lines)


def _printable(line: str) -> str:
    return "".join(filter(str.isprintable, line))
