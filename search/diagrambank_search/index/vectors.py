"""One field's vectors, as integers that are scanned whole. A segment holds each distinct content once."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from diagrambank_common.files.arrays import Arrays

_FEW = 2_000  # rows, which are quicker to pick out than all are to scan
_CHUNK = 2**16  # numbers that are turned into floats at a time, which stay in the processor's cache


def vector_arrays(
    field: str, keys: Sequence[str | None], vectors_of: Callable[[list[str]], np.ndarray], integer: type
) -> dict[str, np.ndarray]:
    """A segment's share, from each row's key. It is empty if no row has one."""
    if not (slots := {key: slot for slot, key in enumerate(dict.fromkeys(filter(None, keys)))}):
        return {}
    vectors = vectors_of([*slots])
    scales = np.abs(vectors).max(1).clip(1e-12) / np.iinfo(integer).max
    return {
        field: (vectors / scales[:, None]).round().astype(integer),
        f"{field}.scales": scales,
        f"{field}.contents": np.array([hash_of(key) for key in slots], np.int64),
        f"{field}.slots": np.array([slots.get(key or "", -1) for key in keys], np.int32),
    }


def hash_of(key: str) -> int:
    return int(key[:15], 16)


class Vectors:
    """It reads nothing until it is used."""

    def __init__(self, field: str, segments: Sequence[Arrays], starts: np.ndarray) -> None:
        self.field, self.rows = field, starts[-1]
        self._segments = [(s, start) for s, start in zip(segments, starts, strict=False) if field in s]

    @cached_property
    def slots(self) -> np.ndarray:
        """Each row's place among all segments' vectors, or -1."""
        slots, first = np.full(self.rows, -1), 0
        for segment, start in self._segments:
            own = segment.read(f"{self.field}.slots")
            slots[start : start + len(own)] = np.where(own < 0, -1, own + first)
            first += own.max() + 1
        return slots

    @cached_property
    def present(self) -> np.ndarray:
        return self.slots >= 0

    @cached_property
    def contents(self) -> np.ndarray:
        """A number that rows with the same content share, such as a paper's title. It is -1 for none."""
        return np.append(self._joined("contents"), -1)[self.slots]

    @property
    def width(self) -> int:
        return self._chunks[0].shape[1]

    def cosines(self, query: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Of these rows, which must have a vector. Or of every row, with NaN for one that has none."""
        query = query.astype(np.float32)
        if rows is not None and len(rows) < _FEW:
            return self.of_rows(rows) @ query
        products = np.concatenate([chunk.astype(np.float32) @ query for chunk in self._chunks])
        slots = self.slots if rows is None else self.slots[rows]
        return np.append(products * self._scales, np.float32("nan"))[slots]

    def of_rows(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """The vectors of rows that have one."""
        slots, vectors = self.slots[rows], np.empty((len(rows), self.width), np.float32)
        chunks = np.searchsorted(self._starts, slots, "right") - 1
        for at, (chunk, place) in enumerate(zip(chunks, slots - self._starts[chunks], strict=True)):
            vectors[at] = self._chunks[chunk][place]
        return vectors * self._scales[slots, None]

    @cached_property
    def _chunks(self) -> list[np.ndarray]:
        whole = (segment.read(self.field) for segment, _ in self._segments)
        return [chunk for vectors in whole for chunk in np.array_split(vectors, vectors.size // _CHUNK + 1)]

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.cumulative_sum([*map(len, self._chunks)], include_initial=True)

    @cached_property
    def _scales(self) -> np.ndarray:
        return self._joined("scales")

    def _joined(self, part: str) -> np.ndarray:
        return np.concatenate([segment.read(f"{self.field}.{part}") for segment, _ in self._segments])
