"""Find near-identical figures, without comparing all pairs.

Two fingerprints are compared only if they agree on one of their 16 bands of 16 bits. Which figures are twins
is part of a release's format: `verify` finds them again.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from diagrambank import Row

MAX_DISTANCE = 32  # of a fingerprint's 256 bits
MAX_STRETCH = 1.15
FINGERPRINT_COLUMNS = ("image_hash", "width", "height")
NONE = -1
_PAIRS_AT_ONCE = 2**18

Pairs = tuple[np.ndarray, np.ndarray]


def near_identical(a: Row, b: Row) -> bool:
    if not (a["image_hash"] and b["image_hash"]):
        return False
    distance = (int(a["image_hash"], 16) ^ int(b["image_hash"], 16)).bit_count()
    return distance <= MAX_DISTANCE and _same_shape(a["width"], a["height"], b["width"], b["height"])


def all_pairs(rows: pa.Table, others: pa.Table) -> set[tuple[int, int]]:
    """The places of each row and each of its twins. For a few rows: in a cluster, every pair is one."""
    found = _twins(rows, others, np.full(len(rows), len(others)))
    return {pair for ours, theirs in found for pair in zip(ours.tolist(), theirs.tolist(), strict=True)}


def first_matches(
    rows: pa.Table,
    others: pa.Table,
    before: np.ndarray,
    counts: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> np.ndarray:
    """The place in `others` of each row's first twin that lies `before` a given place, or NONE.

    `counts` says which pairs of places count. A row's search ends at its first, so a cluster costs no more
    than as many unlike figures.
    """
    first = before.copy()
    for ours, theirs in _twins(rows, others, first):
        counted = counts(ours, theirs) if counts else slice(None)
        np.minimum.at(first, ours[counted], theirs[counted])
    return np.where(first < before, first, NONE)


class _Looks(NamedTuple):
    places: np.ndarray  # a row that was imported without its image has no fingerprint, and is not here
    words: np.ndarray
    bands: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, rows: pa.Table) -> "_Looks":
        hashes = rows["image_hash"].to_pylist()
        places = np.flatnonzero([*map(bool, hashes)])
        bits = np.zeros((len(rows), 32), np.uint8)
        bits[places] = np.frombuffer(bytes.fromhex("".join(filter(None, hashes))), np.uint8).reshape(-1, 32)
        sizes = np.array([rows["width"].to_numpy(), rows["height"].to_numpy()], float)
        return cls(places, bits.view(np.uint64).T.copy(), bits.view(np.uint16).T.copy(), sizes)


def _twins(rows: pa.Table, others: pa.Table, before: np.ndarray) -> Iterator[Pairs]:
    """Pairs of places, some more than once. `before` may be lowered meanwhile, which shortens the search."""
    if not (len(rows) and len(others)):
        return
    a, b = _Looks.of(rows), _Looks.of(others)
    for band in range(16):
        for ours, theirs in _agreeing(a.places, a.bands[band], b.places, b.bands[band], before):
            distance = np.zeros(len(ours), np.uint8)
            for word in range(4):  # few pairs outlast the first two
                distance += np.bitwise_count(a.words[word][ours] ^ b.words[word][theirs])
                near = np.flatnonzero(distance <= MAX_DISTANCE)
                ours, theirs, distance = ours[near], theirs[near], distance[near]
            twin = _same_shape(*a.sizes[:, ours], *b.sizes[:, theirs]) & (theirs < before[ours])
            yield ours[twin], theirs[twin]


def _agreeing(
    ours: np.ndarray, our_bands: np.ndarray, theirs: np.ndarray, their_bands: np.ndarray, before: np.ndarray
) -> Iterator[Pairs]:
    """The pairs with one value in a band, in rounds that take each row twice as far through its bucket."""
    theirs = theirs[np.argsort(their_bands[theirs], kind="stable")]
    edges = np.cumulative_sum(np.bincount(their_bands[theirs], minlength=2**16), include_initial=True)
    at, end = edges[:-1][our_bands[ours]], edges[1:][our_bands[ours]]
    stride = 1
    while len(theirs) and (going := (at < end) & (theirs.take(at, mode="clip") < before[ours])).any():
        ours, at, end = ours[going], at[going], end[going]
        taken = np.minimum(end - at, stride)
        within = np.arange(taken.sum()) + np.repeat(at - (np.cumsum(taken) - taken), taken)
        yield np.repeat(ours, taken), theirs[within]
        at, stride = at + taken, min(2 * stride, 1 + _PAIRS_AT_ONCE // len(ours))


def _same_shape(width: Any, height: Any, other_width: Any, other_height: Any) -> Any:
    stretch = width * other_height / (height * other_width)
    return (stretch >= 1 / MAX_STRETCH) & (stretch <= MAX_STRETCH)
