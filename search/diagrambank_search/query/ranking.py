"""The three ways to rank rows. Each gives some allowed rows, their scores, and whether the best one fits."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from diagrambank_builder.classify.settings import DEFAULT_MODEL
from diagrambank_common.errors import UserError
from diagrambank_release.index.catalogue import EMBEDDED_CHARACTERS
from diagrambank_search.index.reader import Index
from diagrambank_search.index.vectors import Vectors
from diagrambank_search.models import text_model
from diagrambank_search.pictures import open_picture
from diagrambank_search.query.authors import named_in
from diagrambank_search.query.request import Request

# Of standard scores, but for the words, whose BM25 has a scale of its own.
WEIGHTS = {"story": 0.85, "words": 0.9, "image": 1.3, "title": 0.3, "abstract": 0.5, "like": 2.0}
# A row that lacks a signal, as a link-only row lacks its image, gets this share of its mean on the others.
IMPUTED_SHARE = 0.5
FITS, CAPTION_FITS = 0.33, 0.25  # the least fused score, and the least cosine, of a best hit that fits
STEP = 0.025  # what a point of the weighted sum is worth in a score
TITLES, ABSTRACTS = 100, 10  # papers that the first two stages keep


class Scored(NamedTuple):
    rows: np.ndarray
    scores: np.ndarray
    fits: bool = True


class Signal(NamedTuple):
    name: str
    cosines: np.ndarray
    standard: np.ndarray
    """In standard deviations above the release's mean, which makes models comparable."""


def fused(index: Index, request: Request, allowed: np.ndarray, k: int) -> Scored:
    """Standard scores give the order. They make any best row look good, so its fit sets the level."""
    if not len(rows := np.flatnonzero(allowed)):
        return Scored(rows, np.empty(0))
    named = named_in(request.text, index.words)
    request = replace(request, text=named.rest) if named else request
    signals = [*_likeness(index, request), *_meaning(index, request)]
    standard = np.array([signal.standard[rows] for signal in signals]).reshape(len(signals), len(rows))
    known = ~np.isnan(standard)
    standard = np.where(known, standard, IMPUTED_SHARE * np.nansum(standard, 0) / known.sum(0).clip(1))
    sums = np.array([WEIGHTS[signal.name] for signal in signals]) @ standard
    words = index.words.matches(request.text) if request.text else None
    sums += WEIGHTS["words"] * words.scores[rows] if words else 0
    authored = np.bincount(named.rows, minlength=len(index))[rows] if named else np.zeros(len(rows))
    sums += authored * (np.ptp(sums) + 1 / STEP / 2)
    best = rows[sums.argmax()]
    cosines = {signal.name: signal.cosines[best] for signal in signals if np.isfinite(signal.cosines[best])}
    fit = _fit(index, cosines, words.coverage[best]) if words else max(cosines.values(), default=0.0)
    if authored.any():  # a name alone gives nothing to rank the others by
        fit, kept = 1.0, (authored > 0) | (not request.is_empty)
        rows, sums = rows[kept], sums[kept]
    is_judged = bool(words or named) and not request.has_likeness
    return Scored(rows, fit - STEP * (sums.max() - sums), fit >= FITS or not is_judged)


def _fit(index: Index, cosines: dict[str, float], coverage: float) -> float:
    """From about 0 to 1, in any release. Only the default models' cosines have a known scale."""
    if index.models.text.name != text_model.DEFAULT or "story" not in cosines:
        return coverage
    is_seen = "image" in cosines and index.require_images().name == DEFAULT_MODEL
    return (cosines["story"] + (4 * cosines["image"] if is_seen else cosines["story"]) + coverage / 2) / 2


def _signal(name: str, vectors: Vectors, query: np.ndarray) -> Signal:
    cosines = vectors.cosines(query)
    return Signal(name, cosines, (cosines - np.nanmean(cosines)) / max(np.nanstd(cosines), 1e-4))


def _meaning(index: Index, request: Request) -> Iterator[Signal]:
    story = request.text or f"{request.title} {request.abstract}".strip()
    asked = {"story": story, "title": request.title, "abstract": request.abstract}
    for field, query in _embedded(index, asked).items():
        yield _signal(field, index.fields[field], query)
    if request.text and index.image_model:
        yield _signal("image", index.fields["image"], index.image_model.reader()(request.text))


def _likeness(index: Index, request: Request) -> Iterator[Signal]:
    if request.like_figure:
        row = index.place_of(request.like_figure)
        for name, field in ("like", "image"), ("story", "story"):
            if (vectors := index.fields.get(field)) and vectors.present[row]:
                yield _signal(name, vectors, vectors.of_rows([row])[0])
    if request.like is not None:
        picture = open_picture(request.like)
        (query,) = index.require_images().embedder()([picture])
        yield _signal("like", index.fields["image"], query)


def hierarchical(index: Index, request: Request, allowed: np.ndarray, k: int) -> Scored:
    """Papers by title, those by abstract, and their figures by caption. The request stands in for either."""
    about = request.text or request.title or request.abstract
    asked = {"title": request.title or about, "abstract": request.abstract or about, "caption": about}
    return staged(index, _embedded(index, asked), allowed, k)


def staged(index: Index, queries: dict[str, np.ndarray], allowed: np.ndarray, k: int) -> Scored:
    """Later stages score just the survivors, so none is lost. A paper that lacks a field skips its stage."""
    rows = np.flatnonzero(allowed)
    for field, count in ("title", max(TITLES, 2 * k)), ("abstract", max(ABSTRACTS, k)):
        if field in queries:
            vectors, holders = index.fields[field], rows[index.fields[field].present[rows]]
            best_first = vectors.contents[holders[np.argsort(-vectors.cosines(queries[field], holders))]]
            distinct = best_first[np.sort(np.unique(best_first, return_index=True)[1])]
            rows = rows[np.isin(vectors.contents[rows], [-1, *distinct[:count]])]
    return _by_caption(index, queries, rows)


def caption(index: Index, request: Request, allowed: np.ndarray, k: int) -> Scored:
    queries = _embedded(index, {"caption": request.text or request.title or request.abstract})
    return _by_caption(index, queries, np.flatnonzero(allowed))


def _by_caption(index: Index, queries: dict[str, np.ndarray], rows: np.ndarray) -> Scored:
    if not (captions := index.fields.get("caption")):
        raise UserError("this release has no captions: use the fused mode")
    rows = rows[captions.present[rows]]
    cosines = captions.cosines(queries["caption"], rows)
    is_judged = index.models.text.name == text_model.DEFAULT and len(rows)
    return Scored(rows, cosines, not is_judged or cosines.max() >= CAPTION_FITS)


def _embedded(index: Index, asked: dict[str, str]) -> dict[str, np.ndarray]:
    """A query for each field that the index has and the request speaks to. Each text is embedded once."""
    asked = {
        field: text[:EMBEDDED_CHARACTERS] for field, text in asked.items() if text and field in index.fields
    }
    texts = list(dict.fromkeys(asked.values()))
    vectors = index.models.text.embedder(queries=True)(texts) if texts else np.empty(0)
    if any(len(vectors[0]) != index.fields[field].width for field in asked):
        raise UserError(
            f"the text model has changed under its name: remove {index.folder.parent}, and index again"
        )
    return {field: vectors[texts.index(text)] for field, text in asked.items()}


RANKINGS: dict[str, Callable[[Index, Request, np.ndarray, int], Scored]] = {
    "fused": fused,
    "hierarchical": hierarchical,
    "caption": caption,
}
