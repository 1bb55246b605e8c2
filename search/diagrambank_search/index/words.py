"""Match a request word for word, with BM25. Embeddings blur the names and terms that this keeps."""

import logging
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import bm25s
import numpy as np
from Stemmer import Stemmer

logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to DEBUG


class Words:
    def __init__(self, folder: Path) -> None:
        self.bm25 = bm25s.BM25.load(str(folder), mmap=True, allow_pickle=False, show_progress=False)

    @staticmethod
    def write(folder: Path, texts: Iterable[str]) -> None:
        bm25 = bm25s.BM25(csc_backend="scipy")  # its own way to sort takes twice the memory
        # BM25 divides by the mean length, so no row may leave it at zero.
        bm25.index(_tokens((f"{text} figure" for text in texts), ids=True), show_progress=False)
        bm25.save(str(folder), allow_pickle=False, show_progress=False)

    def standard_scores(self, request: str) -> np.ndarray:
        """Every row's score, in standard deviations above the mean."""
        (stems,) = _tokens([request], ids=False)
        stems[-1:] = map(self._completed, stems[-1:])
        scores = self.bm25.get_scores_from_ids(self.bm25.get_tokens_ids(stems))
        return (scores - scores.mean()) / max(scores.std(), 1e-4)

    def _completed(self, stem: str) -> str:
        """A last word that no row has may be half typed: take the commonest that starts so."""
        ids, starts = self.bm25.vocab_dict, self.bm25.scores["indptr"]
        if stem in ids or len(stem) < 3:
            return stem
        longer = self._stems[bisect_left(self._stems, stem) : bisect_left(self._stems, stem + "\uffff")]
        return max(longer, key=lambda word: starts[ids[word] + 1] - starts[ids[word]], default=stem)

    @cached_property
    def _stems(self) -> list[str]:
        return sorted(self.bm25.vocab_dict)


def _tokens(texts: Iterable[str], ids: bool) -> list[list[str]]:
    plain = (unicodedata.normalize("NFKC", text) for text in texts)  # maths italics become letters
    return bm25s.tokenize(
        plain, stopwords="en", stemmer=Stemmer("english"), return_ids=ids, show_progress=False
    )
