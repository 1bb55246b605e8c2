"""The three ways to rank rows. Each gives some allowed rows, and a score for each."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from diagrambank_common.errors import UserError
from diagrambank_release.index.catalogue import EMBEDDED_CHARACTERS
from diagrambank_search.index.reader import Index
from diagrambank_search.index.vectors import Vectors
from diagrambank_search.pictures import open_picture
from diagrambank_search.query.request import Request

Scored = tuple[np.ndarray, np.ndarray]

# Of standard scores. The first four were chosen on the tuning half of benchmarks/search_quality.py.
WEIGHTS = {
    "caption": 0.3,
    "story": 0.7,
    "words": 1.0,
    "image": 1.25,
    "title": 0.3,
    "abstract": 0.5,
    "like": 2.0,
}
# A row that lacks a signal, as a link-only row lacks its image, gets this share of its mean on the others.
IMPUTED_SHARE = 0.5
SHORTLIST = 100  # rows that each signal puts forward, to be scored on all of them
TITLES, ABSTRACTS = 100, 10  # papers that the first two stages keep

_SECOND_CORE = ThreadPoolExecutor(1)


class Signal(NamedTuple):
    vectors: Vectors
    query: np.ndarray
    weight: float


def fused(index: Index, request: Request, allowed: np.ndarray, k: int) -> Scored:
    depth = max(SHORTLIST, 2 * k)
    signals = list(_likeness(index, request))
    described = None
    if request.text and index.image_model:
        # Both models load on this thread: torch's modes and imports are not safe to run on two at once.
        index.models.text.prepare()
        described = _SECOND_CORE.submit(index.image_model.reader(), request.text)

    signals += _meaning(index, request)
    # The story and the words hold the caption too, so a scan of the captions would find little more.
    scanned = [signal for signal in signals if signal.vectors is not index.fields.get("caption")]
    found = [signal.vectors.nearest(signal.query, allowed, depth) for signal in scanned]
    words = index.words.standard_scores(request.text) if request.text else None
    if words is not None:
        found.append(_best(np.flatnonzero(allowed), words[allowed], depth))
    if described:
        signals.append(Signal(index.fields["image"], described.result(), WEIGHTS["image"]))
        found.append(index.fields["image"].nearest(signals[-1].query, allowed, depth))

    rows = np.unique(np.concatenate([np.empty(0, int), *found]))
    scores = np.array([s.vectors.standard_scores(s.query, rows) for s in signals]).reshape(
        len(signals), len(rows)
    )
    known = ~np.isnan(scores)
    scores = np.where(known, scores, IMPUTED_SHARE * np.nansum(scores, 0) / known.sum(0).clip(1))
    weights = [signal.weight for signal in signals]
    if words is not None:
        scores, weights = np.vstack([scores, words[rows]]), [*weights, WEIGHTS["words"]]
    return rows, np.average(scores, 0, weights) if weights else np.empty(0)


def _meaning(index: Index, request: Request) -> Iterator[Signal]:
    asked = {
        "caption": request.text,
        "story": request.text,
        "title": request.title,
        "abstract": request.abstract,
    }
    if not request.text and (request.title or request.abstract):
        asked["story"] = f"{request.title} {request.abstract}"
    for field, query in _embedded(index, asked).items():
        yield Signal(index.fields[field], query, WEIGHTS[field])


def _likeness(index: Index, request: Request) -> Iterator[Signal]:
    if request.like_figure:
        row = index.place_of(request.like_figure)
        for field, weight in ("image", WEIGHTS["like"]), ("story", WEIGHTS["story"]):
            if (vectors := index.fields.get(field)) and vectors.present[row]:
                yield Signal(vectors, vectors.of_row(row), weight)
    if request.like is not None:
        picture = open_picture(request.like)
        if not index.image_model:
            raise UserError(
                "this index holds no image to compare a picture with: it needs a release with images, "
                "and an --image-model other than none"
            )
        yield Signal(index.fields["image"], index.image_model.embedder()([picture])[0], WEIGHTS["like"])


def hierarchical(index: Index, request: Request, allowed: np.ndarray, k: int) -> Scored:
    """Papers by title, those by abstract, and their figures by caption. The request stands in for either."""
    about = request.text or request.title or request.abstract
    asked = {"title": request.title or about, "abstract": request.abstract or about, "caption": about}
    return staged(index, _embedded(index, asked), allowed, k)


def staged(index: Index, queries: dict[str, np.ndarray], allowed: np.ndarray, k: int) -> Scored:
    """Later stages score just the survivors, so none is lost. A paper that lacks a field skips its stage."""
    rows = np.flatnonzero(allowed)
    if "title" in queries:
        titles = index.fields["title"]
        rows = np.union1d(
            titles.nearest(queries["title"], allowed, max(TITLES, 2 * k)), rows[~titles.present[rows]]
        )
    if "abstract" in queries:
        abstracts = index.fields["abstract"]
        slots = abstracts.slots[rows]
        papers = rows[slots >= 0][np.unique(slots[slots >= 0], return_index=True)[1]]
        best = _best(papers, abstracts.cosines(queries["abstract"], papers), max(ABSTRACTS, k))
        rows = rows[np.isin(slots, [-1, *abstracts.slots[best]])]
    return _by_caption(index, queries, rows)


def caption(index: Index, request: Request, allowed: np.ndarray, k: int) -> Scored:
    queries = _embedded(index, {"caption": request.text or request.title or request.abstract})
    rows = _captions(index).nearest(queries["caption"], allowed, max(SHORTLIST, 2 * k))
    return _by_caption(index, queries, rows)


def _by_caption(index: Index, queries: dict[str, np.ndarray], rows: np.ndarray) -> Scored:
    captions = _captions(index)
    rows = rows[captions.present[rows]]
    return rows, captions.cosines(queries["caption"], rows)


def _captions(index: Index) -> Vectors:
    if "caption" not in index.fields:
        raise UserError("this release has no captions: use the fused mode")
    return index.fields["caption"]


def _embedded(index: Index, asked: dict[str, str]) -> dict[str, np.ndarray]:
    """A query for each field that the index has and the request speaks to. Each text is embedded once."""
    asked = {
        field: text[:EMBEDDED_CHARACTERS] for field, text in asked.items() if text and field in index.fields
    }
    texts = list(dict.fromkeys(asked.values()))
    vectors = index.models.text.embed(texts, queries=True) if texts else np.empty(0)
    if any(len(vectors[0]) != index.fields[field].index.d for field in asked):
        raise UserError(
            f"the text model has changed under its name: remove {index.folder.parent}, and index again"
        )
    return {field: vectors[texts.index(text)] for field, text in asked.items()}


def _best(rows: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    return rows if len(rows) <= count else rows[np.argpartition(-scores, count)[:count]]


RANKINGS: dict[str, Callable[[Index, Request, np.ndarray, int], Scored]] = {
    "fused": fused,
    "hierarchical": hierarchical,
    "caption": caption,
}
