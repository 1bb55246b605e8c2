"""All the answers to a request, in order. Only those that are asked for are read."""

from dataclasses import dataclass

import numpy as np

from diagrambank_common.notebook import Gallery
from diagrambank_search.index.reader import Index
from diagrambank_search.query.hits import COLUMNS, Hit


@dataclass(frozen=True)
class Results:
    index: Index
    rows: np.ndarray
    scores: np.ndarray | None = None
    fits: bool = True
    folded: np.ndarray | None = None
    """The rows for which a near-identical one stands."""

    def __len__(self) -> int:
        return len(self.rows)

    def without_copies(self) -> "Results":
        first = np.zeros(len(self), bool)
        first[np.unique(self.index.all.families[self.rows], return_index=True)[1]] = True
        scores = None if self.scores is None else self.scores[first]
        return Results(self.index, self.rows[first], scores, self.fits, self.rows[~first])

    def hits(self, start: int, end: int) -> Gallery[Hit]:
        rows = self.rows[start:end]
        scores = (
            [None] * len(rows)
            if self.scores is None
            else self.scores[start:end].astype(float).round(4).tolist()
        )
        families, copies = self.index.all.families, dict[int, list[str]]()
        for row in () if self.folded is None else self.folded[np.isin(families[self.folded], families[rows])]:
            copies.setdefault(families[row], []).append(self.index.table["figure_id"][row].as_py())
        return Gallery(
            Hit.of(self.index, row, score, sorted(copies.get(family, ())), self.fits)
            for row, score, family in zip(self.index.rows(rows, COLUMNS), scores, families[rows], strict=True)
        )
