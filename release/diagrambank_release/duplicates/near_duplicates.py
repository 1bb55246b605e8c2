"""Find near-identical figures, without comparing all pairs.

Two figures are near-identical if their hashes are close, or their signatures' keypoints line up. Hashes are
compared only if they agree on one of their 16 bands of 16 bits, and signatures only if two keypoints have one
key. Which figures match is part of a release's format: `verify` finds them again.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from diagrambank import Row
from diagrambank_release.duplicates import candidates, keypoints
from diagrambank_release.duplicates.candidates import MAX_DISTANCE, Pairs
from diagrambank_release.duplicates.keypoints import MAX_KEYPOINTS

MAX_STRETCH = 1.15
MAX_TRIMMED_STRETCH = 1.3  # a tenth off two opposite sides makes 1.25
FINGERPRINT_COLUMNS = ("image_hash", "image_signature", "width", "height")
NONE = -1

Counts = Callable[[np.ndarray, np.ndarray], np.ndarray]


def near_identical(a: Row, b: Row) -> bool:
    return _hashes_match(a, b) or _signatures_match(a, b)


def all_pairs(rows: pa.Table, others: pa.Table) -> set[tuple[int, int]]:
    """The places of each row and each of its matches. For a few rows: in a cluster, every pair is one."""
    found = _matches(rows, others, np.full(len(rows), len(others)), _every_pair)
    return {pair for ours, theirs in found for pair in zip(ours.tolist(), theirs.tolist(), strict=True)}


def first_matches(
    rows: pa.Table, others: pa.Table, before: np.ndarray, counts: Counts | None = None
) -> np.ndarray:
    """The place in `others` of each row's first match that lies `before` a given place, or NONE.

    `counts` says which pairs of places count, and may be asked about pairs that do not match. A row's search
    ends at its first, so a cluster costs no more than as many unlike figures.
    """
    first = before.copy()
    for ours, theirs in _matches(rows, others, first, counts or _every_pair):
        np.minimum.at(first, ours, theirs)
    return np.where(first < before, first, NONE)


def _hashes_match(a: Row, b: Row) -> bool:
    if not (a["image_hash"] and b["image_hash"]):
        return False
    distance = (int(a["image_hash"], 16) ^ int(b["image_hash"], 16)).bit_count()
    return distance <= MAX_DISTANCE and _same_shape(a["width"], a["height"], b["width"], b["height"])


def _signatures_match(a: Row, b: Row) -> bool:
    signatures = a.get("image_signature"), b.get("image_signature")
    if not all(signatures):
        return False
    if not _same_shape(a["width"], a["height"], b["width"], b["height"], MAX_TRIMMED_STRETCH):
        return False
    words = keypoints.decode(signatures, 2)
    keys = keypoints.keys(words)
    ours, theirs = np.nonzero((keys[0, :, None] == keys[1]) & (words[0, :, None] > 0) & (words[1] > 0))
    anchors = keypoints.anchors(words[0, ours], words[1, theirs])
    return bool(keypoints.aligned(words[:1], ours[anchors], words[1:], theirs[anchors]).any())


def _matches(rows: pa.Table, others: pa.Table, before: np.ndarray, counts: Counts) -> Iterator[Pairs]:
    """Pairs of places, some more than once. `before` may be lowered meanwhile, which shortens the search."""
    if not (len(rows) and len(others)):
        return
    a, b = (np.column_stack([t["width"], t["height"]]).astype(float) for t in (rows, others))

    def eligible(ours: np.ndarray, theirs: np.ndarray, stretch: float) -> np.ndarray:
        (width, height), (other_width, other_height) = a.take(ours, axis=0).T, b.take(theirs, axis=0).T
        shaped = _same_shape(width, height, other_width, other_height, stretch)
        at = np.flatnonzero(shaped & (theirs < before[ours]))
        return at[counts(ours[at], theirs[at])]

    for ours, theirs in candidates.close_hashes(rows, others, before):
        kept = eligible(ours, theirs, MAX_STRETCH)
        yield ours[kept], theirs[kept]

    if any(table["image_signature"].null_count == len(table) for table in (rows, others)):
        return
    our_words = _keypoints_of(rows)
    their_words = our_words if others is rows else _keypoints_of(others)
    for ours, theirs in candidates.anchors(our_words, their_words, before):
        kept = eligible(ours // MAX_KEYPOINTS, theirs // MAX_KEYPOINTS, MAX_TRIMMED_STRETCH)
        kept = kept[keypoints.aligned(our_words, ours[kept], their_words, theirs[kept])]
        yield ours[kept] // MAX_KEYPOINTS, theirs[kept] // MAX_KEYPOINTS


def _keypoints_of(rows: pa.Table) -> np.ndarray:
    batches = rows.select(["image_signature"]).to_batches(2**14)
    return keypoints.decode((text for batch in batches for text in batch[0].to_pylist()), len(rows))


def _every_pair(ours: np.ndarray, _: np.ndarray) -> np.ndarray:
    return np.ones(len(ours), bool)


def _same_shape(
    width: Any, height: Any, other_width: Any, other_height: Any, most: float = MAX_STRETCH
) -> Any:
    stretch = width * other_height / (height * other_width)
    return (stretch >= 1 / most) & (stretch <= most)
