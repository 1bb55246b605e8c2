"""Search a release.

from diagrambank_search.searcher import Searcher
hits = Searcher("diagrambank").search("an encoder and a decoder joined by attention", venue="ICLR")
"""

from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np

from diagrambank import Row
from diagrambank_common.notebook import Gallery
from diagrambank_common.progress import Progress, progress_bars, silent
from diagrambank_search.index.filters import Filters
from diagrambank_search.index.reader import Index
from diagrambank_search.index.update import update
from diagrambank_search.pictures import Source
from diagrambank_search.query.hits import COLUMNS, DETAILS, Hit
from diagrambank_search.query.ranking import RANKINGS
from diagrambank_search.query.request import Request


class Searcher:
    """Keeps a release's index and models in memory. Threads may share it."""

    def __init__(self, release: str | Path = "diagrambank", progress: Progress = silent) -> None:
        self.folder, self._lock = Path(release).expanduser().absolute(), RLock()
        self._card = self._card_now()
        self._index = update(self.folder, progress=progress)

    @property
    def index(self) -> Index:
        """Of the release as it is now, so a build or a takedown reaches even a server that is running."""
        with self._lock:
            if (card := self._card_now()) != self._card:
                self._index, self._card = update(self.folder), card
            return self._index

    def search(
        self,
        text: str = "",
        *,
        title: str = "",
        abstract: str = "",
        paper: str | Path | None = None,
        like: Source | None = None,
        like_figure: str | None = None,
        mode: str = "fused",
        k: int = 10,
        **filters: Any,
    ) -> Gallery[Hit]:
        """The best `k` diagrams. `paper` is a PDF, `like` an image, and `filters` those of `Filters`."""
        request = Request(text, title, abstract, like, like_figure)
        return self.answer(request.for_paper(Path(paper) if paper else None), Filters(**filters), mode, k)

    def answer(self, request: Request, filters: Filters, mode: str = "fused", k: int = 10) -> Gallery[Hit]:
        request.check(mode, k)
        with self._lock:
            index = self.index
            allowed = _allowed(index, request, filters)
            rows, scores = RANKINGS[mode](index, request, allowed, k)
        order = np.lexsort((rows, -scores))
        order = order[_first_of_each(index.families[rows[order]])][:k]
        return _hits(index, rows[order], [round(score, 4) for score in scores[order].tolist()], allowed)

    def browse(self, filters: Filters, k: int = 10, request: Request | None = None) -> Gallery[Hit]:
        """The newest diagrams that pass the filters, and that the request does not leave out."""
        index = self.index
        allowed = _allowed(index, request or Request(), filters)
        rows = np.flatnonzero(allowed)
        rows = rows[_first_of_each(index.families[rows])][:k]
        return _hits(index, rows, [None] * len(rows), allowed)

    def hit(self, figure_id: str) -> Hit:
        index = self.index
        return Hit.of(index, index.rows([index.place_of(figure_id)], COLUMNS)[0])

    def details(self, figure_id: str) -> Row:
        """A hit's fields, with the citing text, the votes and the rest."""
        index = self.index
        (row,) = index.rows([index.place_of(figure_id)], [*COLUMNS, *DETAILS])
        return Hit.of(index, row).as_json() | {name: row[name] for name in DETAILS}

    def warm_up(self) -> None:
        """Load the models now, and not when someone is waiting."""
        with self._lock:
            self.index.models.text.prepare()
            if image_model := self.index.image_model:
                image_model.reader()("a diagram")

    def _card_now(self) -> tuple[int, int] | None:
        """Replacing the card is what commits every change to a release."""
        card = self.folder / "README.md"
        return (card.stat().st_ino, card.stat().st_mtime_ns) if card.is_file() else None


def search(text: str = "", *, release: str | Path = "diagrambank", **request: Any) -> Gallery[Hit]:
    """`diagrambank search`, with the arguments of `Searcher.search`. The index stays open afterwards."""
    return open_searcher(Path(release).expanduser().absolute()).search(text, **request)


@lru_cache(1)
def open_searcher(release: Path) -> Searcher:
    with progress_bars() as progress:
        return Searcher(release, progress)


def _allowed(index: Index, request: Request, filters: Filters) -> np.ndarray:
    allowed = index.facets.allowed(filters)
    for paper in request.own:
        allowed[index.facets.rows_of(paper)] = False
    if request.like_figure:
        allowed &= index.families != index.families[index.place_of(request.like_figure)]
    return allowed


def _first_of_each(families: np.ndarray) -> np.ndarray:
    return np.sort(np.unique(families, return_index=True)[1])


def _hits(index: Index, rows: np.ndarray, scores: list, allowed: np.ndarray) -> Gallery[Hit]:
    families = index.families[rows].tolist()
    others = np.setdiff1d(np.flatnonzero(allowed & np.isin(index.families, families)), rows)
    duplicates: dict[int, list[str]] = {}
    for other in index.rows(others, ["family", "figure_id"]):
        duplicates.setdefault(other["family"], []).append(other["figure_id"])
    return Gallery(
        Hit.of(index, row, score, duplicates.get(family))
        for row, score, family in zip(index.rows(rows, COLUMNS), scores, families, strict=True)
    )
