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
from diagrambank_search.query.results import Results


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
            # Indexing with another model removes this one's folder.
            if (card := self._card_now()) != self._card or not self._index.folder.is_dir():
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
        return self.rank(request, filters, mode, k).hits(0, k)

    def rank(self, request: Request, filters: Filters, mode: str = "fused", k: int = 10) -> Results:
        """Best first, with copies folded. The paper's stages keep enough papers for `k` hits."""
        request.check(mode, k)
        with self._lock:
            index = self.index
            try:
                rows, scores, fits = RANKINGS[mode](index, request, _allowed(index, request, filters), k)
            except FileNotFoundError:
                if self.index is index:
                    raise
                return self.rank(request, filters, mode, k)  # a build has just taken a segment away
        order = np.argsort(-scores, kind="stable")
        return Results(index, rows[order], scores[order], bool(fits)).without_copies()

    def newest(self, filters: Filters, request: Request | None = None) -> Results:
        """Every diagram that passes the filters, and that the request does not leave out."""
        index = self.index
        allowed = _allowed(index, request or Request(), filters)
        return Results(index, index.all.newest[allowed[index.all.newest]])

    def browse(self, filters: Filters, k: int = 10, request: Request | None = None) -> Gallery[Hit]:
        """The first `k` of those, with copies folded."""
        return self.newest(filters, request).without_copies().hits(0, k)

    def hit(self, figure_id: str) -> Hit:
        index = self.index
        return Hit.of(index, index.rows([index.place_of(figure_id)], COLUMNS)[0])

    def details(self, figure_id: str) -> Row:
        """A hit's fields, with the citing text, the votes and the rest."""
        index = self.index
        (row,) = index.rows([place := index.place_of(figure_id)], [*COLUMNS, *DETAILS])
        kin = index.table["figure_id"].filter(index.all.families == index.all.families[place]).to_pylist()
        return Hit.of(index, row, None, sorted({*kin} - {figure_id})).as_json() | {
            name: row[name] for name in DETAILS
        }

    def warm_up(self) -> None:
        """Load the local models now, and not when someone is waiting."""
        with self._lock:
            self.index.models.text.embedder(queries=True)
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
        allowed &= index.all.families != index.all.families[index.place_of(request.like_figure)]
    return allowed
