"""Match a request word for word, with BM25F. Embeddings blur the names and terms that this keeps."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from Stemmer import Stemmer

from diagrambank import Row, sha256
from diagrambank_common.files.arrays import Arrays
from diagrambank_release.index.catalogue import caption_of


class Field(NamedTuple):
    text: Callable[[Row], str | None]
    weight: float
    usual_length: int
    """In terms. It is fixed, so that a segment depends on no other."""


FIELDS = (
    Field(caption_of, 0.8, 24),
    Field(lambda row: row["figure_text"], 0.7, 32),
    Field(lambda row: row["labels"], 0.4, 20),
    Field(lambda row: row["structure"], 0.8, 7),
    Field(lambda row: " ".join(row["figure_context"] or ()), 0.4, 120),
    Field(lambda row: row["title"], 0.5, 7),
    Field(lambda row: row["abstract"], 0.6, 130),
    Field(lambda row: " ".join(row["authors"] or ()), 0.5, 12),
)
K1, B = 0.7, 0.85
_TERM = np.dtype("S16")  # longer terms are cut
_COMMON = """about an and any are as at be been being but by do does each for from has have how if in into is
it its me my next no not of on one or other our out over own several show showing shown so some such than that
the their them then there these they this those to up use used using was we what when where which while who
will with you your"""
_STOP_WORDS = frozenset(_COMMON.split())
_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
# Chinese and Japanese put no space between words, so each of their characters is a term.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]{2,}")


def plain(text: str) -> str:
    """In lower case and without accents. Maths italics become letters."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()


def terms_of(text: str, stemmer: Stemmer | None = None) -> list[str]:
    words = _WORD.findall(text.lower() if text.isascii() else plain(text))
    return (stemmer or Stemmer("english")).stemWords([word for word in words if word not in _STOP_WORDS])


def name_term(*words: str) -> str:
    """For a surname, or a given name and a surname. No word makes such a term."""
    return "@" + sha256(" ".join(words).encode())[:15]


def name_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", plain(re.sub("[-‐'’]", "", text)))


def _name_terms(authors: Iterable[str]) -> list[str]:
    names = filter(None, (name_words(" ".join(reversed(author.split(",", 1)))) for author in authors))
    known = (words for words in names if not words[0].startswith("anonym"))
    return [term for words in known for term in (name_term(words[-1]), name_term(words[0], words[-1]))]


def word_arrays(rows: Sequence[Row]) -> dict[str, np.ndarray]:
    """A segment's share: its terms in order, and for each one its rows and how much it counts in them."""
    texts = [(field.text(row) or "").encode().translate(_SPACED) for row in rows for field in FIELDS]
    split = pc.ascii_split_whitespace(pa.array(texts, pa.large_binary()).cast(pa.large_string()))
    words, stemmer = split.flatten().dictionary_encode(), Stemmer("english", 0)
    # Each distinct word is stemmed once.
    stems = [terms_of(word, stemmer) for word in words.dictionary.to_pylist()]
    names = [_name_terms(row["authors"] or ()) for row in rows]
    spelt = np.array([term.encode() for some in (*stems, *names) for term in some], _TERM)
    terms, numbers = np.unique(spelt, return_inverse=True)
    lists = pa.LargeListArray.from_arrays(np.cumsum([0, *map(len, stems), *map(len, names)]), numbers)
    found, named = lists.take(words.indices), lists[len(stems) :]

    text_at = pc.list_parent_indices(split).to_numpy()[pc.list_parent_indices(found).to_numpy()]
    lengths = np.bincount(text_at, minlength=len(texts)).reshape(len(rows), -1)
    weights, usual = np.array([field[1:] for field in FIELDS]).T
    counts = (weights / (1 - B + B * lengths / usual)).ravel()[text_at]
    owners = np.repeat(np.arange(len(rows)), [*map(len, names)])
    pairs = np.concatenate([found.flatten(), named.flatten()]) << 32 | np.append(
        text_at // len(FIELDS), owners
    )
    pairs, inverse = np.unique(pairs, return_inverse=True)
    counts = np.bincount(inverse, np.append(counts, np.ones(len(owners))))
    return {
        "terms": terms.view(np.uint8),
        "terms.starts": np.searchsorted(pairs >> 32, np.arange(len(terms) + 1)).astype(np.int32),
        "terms.rows": (pairs & 2**32 - 1).astype(np.uint16 if len(rows) <= 2**16 else np.int32),
        "terms.weights": np.ceil(255 * counts / (counts + K1)).astype(np.uint8),
    }


class Matches(NamedTuple):
    scores: np.ndarray
    coverage: np.ndarray
    """The share of the request's terms that each row has."""


class Words:
    def __init__(self, segments: Sequence[Arrays], starts: np.ndarray) -> None:
        self._segments, self._starts = segments, starts

    def matches(self, request: str) -> Matches:
        terms, size = terms_of(request), self._starts[-1]
        terms = list(dict.fromkeys([*terms[:-1], *map(self._completed, terms[-1:])]))
        scores, held = np.zeros((2, size), np.float32)
        for rows, weights in self.postings(terms):
            scores[rows] += np.log(1 + (size - len(rows) + 0.5) / (len(rows) + 0.5)) / 255 * weights
            held[rows] += 1
        return Matches(scores, held / max(len(terms), 1))

    def postings(self, terms: Sequence[str]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each term, the rows that have it and its weight in them."""
        asked = np.array([term.encode() for term in terms], _TERM)
        found = [([np.empty(0, int)], [np.empty(0)]) for _ in terms]
        for first, (known, starts, rows, weights) in zip(self._starts, self._parts, strict=False):
            low, high = (starts[known.searchsorted(asked, side)] for side in ("left", "right"))
            for at in np.flatnonzero(low < high).tolist():
                found[at][0].append(rows[low[at] : high[at]] + first)
                found[at][1].append(weights[low[at] : high[at]])
        return [(np.concatenate(rows), np.concatenate(weights)) for rows, weights in found]

    def _completed(self, term: str) -> str:
        """A last word that no row has may be half typed: take the commonest that starts so."""
        if len(term) < 3 or len(self.postings([term])[0][0]):
            return term
        longer, bounds = Counter[bytes](), np.array([term.encode(), term.encode() + b"\xff"], _TERM)
        for known, starts, *_ in self._parts:
            low, high = known.searchsorted(bounds)
            longer.update(
                dict(zip(known[low:high].tolist(), np.diff(starts[low : high + 1]).tolist(), strict=True))
            )
        return max(longer, key=longer.__getitem__).decode(errors="ignore") if longer else term

    @cached_property
    def _parts(self) -> list[tuple[np.ndarray, ...]]:
        others = ("terms.starts", "terms.rows", "terms.weights")
        return [(s.read("terms").view(_TERM), *map(s.read, others)) for s in self._segments]
