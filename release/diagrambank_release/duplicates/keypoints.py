"""A signature's format, and when two signatures show one picture.

A signature is up to 32 keypoints of 8 bytes, in base64. Each holds its x and y in 256ths of the inked box,
and a descriptor: the signs of 48 frequencies of the patch around it, lowest first. No pixel is kept.
"""

from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable

import numpy as np

MAX_KEYPOINTS = 32
MIN_INLIERS = 10
KEY_BITS = 26  # the first of a descriptor, by which keypoints are looked up
_MAX_SHIFT = 44  # of a keypoint, in 256ths
_MAX_ANCHOR_DISTANCE = 5  # of a descriptor's 48 bits
_MAX_DISTANCE = 11
_MAX_ERROR = 6  # of an inlier's place, in 256ths
# In 64ths, because whole numbers give every machine the same verdict. A zoom is one of them over its mirror.
_HALF_ZOOMS = np.array([55, 57, 59, 60, 62, 64, 66, 68, 70, 72, 74], np.int32)
_AT_ONCE = 1024


def encode(x: np.ndarray, y: np.ndarray, signs: np.ndarray) -> str:
    places = (np.column_stack([x, y]) * 256).astype(np.uint8)
    descriptors = np.packbits(signs, axis=1, bitorder="little")
    return b2a_base64(np.hstack([places, descriptors]).tobytes(), newline=False).decode()


def decode(signatures: Iterable[str | None], count: int) -> np.ndarray:
    """A row of words for each signature. A word of 0 is no keypoint."""
    padded = np.fromiter((a2b_base64(text or "") for text in signatures), f"S{8 * MAX_KEYPOINTS}", count)
    return padded.view("<u8").reshape(count, MAX_KEYPOINTS)


def keys(words: np.ndarray) -> np.ndarray:
    return words >> 16 & 2**KEY_BITS - 1


def anchors(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Which pairs of keypoints with one key are alike in the other bits too, and in about the same place."""
    alike = np.flatnonzero(np.bitwise_count((ours ^ theirs) >> 16) <= _MAX_ANCHOR_DISTANCE)
    return alike[(abs(_places(ours[alike]) - _places(theirs[alike])) <= _MAX_SHIFT).all(axis=0)]


def aligned(a: np.ndarray, ours: np.ndarray, b: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """For anchors, by their flat places in `a` and `b`: whether a zoom about them lines up enough others."""
    found = np.zeros(len(ours), bool)
    for start in range(0, len(ours), _AT_ONCE):
        i, j = ours[start : start + _AT_ONCE], theirs[start : start + _AT_ONCE]
        found[start + _aligned(a[i // MAX_KEYPOINTS], a.take(i), b[j // MAX_KEYPOINTS], b.take(j))] = True
    return found


def _aligned(a: np.ndarray, our_anchors: np.ndarray, b: np.ndarray, their_anchors: np.ndarray) -> np.ndarray:
    our_descriptors, their_descriptors = (a >> 16).T.copy(), (b >> 16).T.copy()
    alike = np.array([np.bitwise_count(one ^ their_descriptors) for one in our_descriptors]) <= _MAX_DISTANCE
    hopeful = np.flatnonzero(alike.sum(axis=0, dtype=np.uint8).sum(axis=0) >= MIN_INLIERS)
    i, j, pair = np.unravel_index(np.flatnonzero(alike[..., hopeful]), (*alike.shape[:2], len(hopeful)))
    a, our_anchors, b, their_anchors = a[hopeful], our_anchors[hopeful], b[hopeful], their_anchors[hopeful]
    real = (a[pair, i] > 0) & (b[pair, j] > 0)
    pair, i, j = pair[real], i[real], j[real]
    ours = _places(a[pair, i]) - _places(our_anchors[pair])
    theirs = _places(b[pair, j]) - _places(their_anchors[pair])
    # Each side takes half of the zoom, so that it does not matter which is ours.
    errors = ours[..., None] * _HALF_ZOOMS - theirs[..., None] * _HALF_ZOOMS[::-1]
    in_x, in_y = abs(errors) <= 64 * _MAX_ERROR
    zooms = len(_HALF_ZOOMS) ** 2
    match, zoom = np.divmod(np.flatnonzero(in_x[:, :, None] & in_y[:, None]), zooms)
    # Sets of keypoints as bits, so that one which is like several of the other figure's counts once.
    lined_up = np.zeros((2, len(hopeful), zooms), np.int64)
    for side, keypoint in zip(lined_up, (i, j), strict=True):
        np.bitwise_or.at(side, (pair[match], zoom), 1 << keypoint[match])
    return hopeful[np.bitwise_count(lined_up).min(axis=0).max(axis=1) >= MIN_INLIERS]


def _places(words: np.ndarray) -> np.ndarray:
    return np.array([words & 255, words >> 8 & 255], np.int16)
