"""The two indexes that propose pairs of figures: one of hashes' bands, and one of keypoints' keys.

Each pairs a row only with rows `before` a place, which the caller may lower between two batches of pairs.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from diagrambank_release.duplicates import keypoints
from diagrambank_release.duplicates.keypoints import MAX_KEYPOINTS

MAX_DISTANCE = 32  # of a hash's 256 bits
_PAIRS_AT_ONCE = 2**18
_ROWS_TO_A_PART = 2**7  # keypoints are indexed a part at a time, to save memory

Pairs = tuple[np.ndarray, np.ndarray]


def close_hashes(rows: pa.Table, others: pa.Table, before: np.ndarray) -> Iterator[Pairs]:
    """The places of rows whose hashes agree on a band, and are close in all."""
    (our_places, a), (their_places, b) = _hashes(rows), _hashes(others)
    our_words, their_words = a.view(np.uint64).T.copy(), b.view(np.uint64).T.copy()
    for band in range(16):
        bands = b[their_places, band]
        listed = their_places[np.argsort(bands, kind="stable")]
        edges = np.cumulative_sum(np.bincount(bands, minlength=2**16), include_initial=True)
        asked = a[our_places, band]
        for ours, theirs in _walk(our_places, edges[:-1][asked], edges[1:][asked], listed, before):
            ours, theirs, distance = our_places[ours], listed[theirs], np.zeros(len(ours), np.uint8)
            for word in range(4):  # few pairs outlast the first two
                distance += np.bitwise_count(our_words[word][ours] ^ their_words[word][theirs])
                near = np.flatnonzero(distance <= MAX_DISTANCE)
                ours, theirs, distance = ours[near], theirs[near], distance[near]
            yield ours, theirs


def anchors(a: np.ndarray, b: np.ndarray, before: np.ndarray) -> Iterator[Pairs]:
    """The flat places, in two arrays of signatures, of the keypoints about which two figures may line up."""
    parts = min(1 + (len(a) + len(b)) // _ROWS_TO_A_PART, 64)
    our_parts = _parts(a, parts)
    their_parts = our_parts if b is a else _parts(b, parts)
    for part in range(parts):
        asking, asked, our_words = ours_sorted = _by_key(a, our_parts == part)
        listed, keys, their_words = ours_sorted if b is a else _by_key(b, their_parts == part)
        buckets = np.searchsorted(keys, asked), np.searchsorted(keys, asked, side="right")
        for ours, theirs in _walk(asking // MAX_KEYPOINTS, *buckets, listed // MAX_KEYPOINTS, before):
            found = keypoints.anchors(our_words[ours], their_words[theirs])
            yield asking[ours[found]], listed[theirs[found]]


def _hashes(rows: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """The places of the rows with a hash (one imported without its image has none), and all rows' bands."""
    hashes = rows["image_hash"].to_pylist()
    places = np.flatnonzero([*map(bool, hashes)])
    bands = np.zeros((len(rows), 16), np.uint16)
    bands[places] = np.frombuffer(bytes.fromhex("".join(filter(None, hashes))), np.uint16).reshape(-1, 16)
    return places, bands


def _parts(words: np.ndarray, count: int) -> np.ndarray:
    """Each keypoint's part, which follows from its key. Where there is no keypoint, it is -1."""
    parts = np.empty(words.shape, np.int8)
    for some, out in zip(np.array_split(words, count), np.array_split(parts, count), strict=True):
        out[:] = np.where(some, keypoints.keys(some).astype(int) % count, -1)
    return parts


def _by_key(words: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A part's keypoints by key, then by place: their flat places, keys and words."""
    places = np.flatnonzero(chosen)
    found = words.take(places)
    keys = keypoints.keys(found).astype(int)
    order = np.sort(keys << 32 | np.arange(len(keys))) & 2**32 - 1  # far quicker than a stable argsort
    return places[order], keys[order], found[order]


def _walk(
    rows: np.ndarray, at: np.ndarray, end: np.ndarray, listed: np.ndarray, before: np.ndarray
) -> Iterator[Pairs]:
    """Pair indices into `rows` with those of their buckets in `listed`, going twice as far in each round."""
    ours, stride = np.arange(len(rows)), 1
    while len(listed) and (going := (at < end) & (listed.take(at, mode="clip") < before[rows[ours]])).any():
        ours, at, end = ours[going], at[going], end[going]
        taken = np.minimum(end - at, stride)
        within = np.arange(taken.sum()) + np.repeat(at - (np.cumsum(taken) - taken), taken)
        yield np.repeat(ours, taken), within
        at, stride = at + taken, min(2 * stride, 1 + _PAIRS_AT_ONCE // len(ours))
