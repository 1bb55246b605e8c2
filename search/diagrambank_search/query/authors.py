"""The authors that a request names. Many surnames are words too, so one that stands alone needs some sign."""

import re
from typing import NamedTuple

import numpy as np

from diagrambank_search.index.words import Words, name_term, name_words, terms_of

MOST_WORDS = 40  # a longer request is a description
_BESIDE_NAMES = "by from of and et al author paper papers figure figures diagram diagrams"
_FILLERS = frozenset(_BESIDE_NAMES.split())


class Named(NamedTuple):
    rows: np.ndarray
    """The rows of each named person, one after another."""
    rest: str
    """The request without the words that are surely names."""


def named_in(request: str, words: Words) -> Named | None:
    typed = re.findall(r"\d*[^\W\d_][\w'’‐-]*", re.sub(r"['’]s\b", "", request))
    if len(typed) > MOST_WORDS:
        return None
    names = ["".join(name_words(word)) for word in typed]
    # A middle name or an initial may stand between, and the surname may come first.
    spans = [range(at, at + size) for size in (2, 3, 4) for at in range(len(names) - size + 1)]
    ends = [(names[span[0]], names[span[-1]]) for span in spans]
    asked = [*ends, *(pair[::-1] for pair in ends), *zip(names)]
    postings = zip(asked, words.postings([name_term(*name) for name in asked]), strict=True)
    rows_of = {name: rows for name, (rows, _) in postings}
    found, taken = [], set[int]()
    for span, pair in zip(spans, ends, strict=True):
        is_one = taken.isdisjoint(span) and all(
            typed[at][0].isupper() or len(names) <= 4 for at in span[1:-1]
        )
        if is_one and len(rows := np.union1d(rows_of[pair], rows_of[pair[::-1]])):
            found.append(rows)
            taken.update(span)
    for at in sorted({*range(len(names))} - taken):
        rows, before, after = rows_of[names[at],], typed[at - 1 : at], typed[at + 1 : at + 3]
        is_cited = after == ["et", "al"] or (typed[at].istitle() and before == ["by"])
        if len(rows) and (is_cited or _may_be_a_name(typed, at, len(rows), words)):
            found.append(rows)
            taken.update([at] * is_cited)
    if not found:
        return None
    rest = (word for at, word in enumerate(typed) if at not in taken and len(word) > 1)
    return Named(np.concatenate(found), " ".join(word for word in rest if word.lower() not in _FILLERS))


def _may_be_a_name(typed: list[str], at: int, authored: int, words: Words) -> bool:
    others = [word.lower() for word in (*typed[:at], *typed[at + 1 :]) if len(word) > 1]
    signs = typed[at].istitle(), _FILLERS.issuperset(others)
    # Its own papers have it among their words anyway, in the list of authors.
    mentions = [len(rows) for rows, _ in words.postings(terms_of(typed[at]))]
    return all(signs) or (any(signs) and bool(mentions) and max(mentions) <= 2 * authored)
