"""One field's vectors: a FAISS index that is scanned whole, and holds each distinct content once."""

from functools import cached_property
from pathlib import Path
from typing import Any

import faiss
import numpy as np

_SAMPLE = 1024


class Vectors:
    def __init__(self, path: Path, slots: np.ndarray) -> None:
        self.index: Any = faiss.read_index(str(path))
        self.slots = slots
        """Each row's vector in the index, or -1."""
        self.present = slots >= 0

    @staticmethod
    def write(path: Path, vectors: np.ndarray, bits: int) -> None:
        """A scan is bound by memory, so 8 bits a number are faster. With 16 it is as good as exact."""
        index = faiss.index_factory(
            vectors.shape[1], {8: "SQ8", 16: "SQfp16"}[bits], faiss.METRIC_INNER_PRODUCT
        )
        index.train(vectors)
        index.add(vectors)
        faiss.write_index(index, str(path))

    def nearest(self, query: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
        """The allowed rows that hold one of the `count` nearest vectors of all allowed rows."""
        # Both masks have a spare last place, which is where -1 points.
        wanted, found = np.zeros((2, self.index.ntotal + 1), bool)
        wanted[self.slots[allowed]] = True
        bits = np.packbits(wanted, bitorder="little")
        only = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))  # type: ignore[call-arg, arg-type]
        faiss.omp_set_num_threads(1)  # one query is one thread's work, and idle ones would spin
        found[self.index.search(query[None], count, params=None if wanted[:-1].all() else only)[1][0]] = True
        return np.flatnonzero(found[self.slots] & allowed & self.present)

    def cosines(self, query: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """NaN for a row that has no vector."""
        cosines = _dot(self.index.reconstruct_batch(self.slots[rows].clip(0)), query)
        return np.where(self.present[rows], cosines, np.nan)

    def standard_scores(self, query: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Cosines in standard deviations above the release's mean, which makes models comparable."""
        usual = _dot(self._sample, query)
        return (self.cosines(query, rows) - usual.mean()) / max(usual.std(), 1e-4)

    def of_row(self, row: int) -> np.ndarray:
        return self.index.reconstruct(int(self.slots[row]))

    @cached_property
    def _sample(self) -> np.ndarray:
        return self.index.reconstruct_batch(np.arange(0, self.index.ntotal, self.index.ntotal // _SAMPLE + 1))


def _dot(vectors: np.ndarray, query: np.ndarray) -> np.ndarray:
    return np.einsum("ij,j->i", vectors, query)  # `@` would wake BLAS's threads, which then spin
