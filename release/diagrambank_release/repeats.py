"""Of what a release holds twice, which is the original: among figures, and among versions of one paper."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import map_reduce

from diagrambank import REJECTIONS, Row
from diagrambank_release.columns import among
from diagrambank_release.twins import first_twins

PAPER_IDS = ("paper_id", "platform_id", "doi", "arxiv_id")


def by_precedence(rows: pa.Table) -> np.ndarray:
    """The rows' places, in the order in which the first of a set of twins is the original."""
    keys = {
        "rejected": among(rows["decision"], REJECTIONS),
        "unkept": pc.not_equal(rows["fate"], "kept"),
        "year": rows["year"],  # null comes last
        "figure_id": rows["figure_id"],
    }
    return pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys]).to_numpy().astype(int)


def originals(ranked: pa.Table) -> np.ndarray:
    """For rows in order of precedence, the place of each one's first earlier twin in another paper."""
    paper = ranked["paper_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    return first_twins(ranked, ranked, np.arange(len(ranked)), lambda a, b: paper[a] != paper[b])


def later_versions(ranked: Iterable[Row]) -> set[str]:
    """Of papers in order of precedence, those that share their title and first author with an earlier one."""
    later = set()
    for title, papers in map_reduce(ranked, title_of).items():
        surnames: set[str | None] = set()
        for paper in papers if title and len(papers) > 1 else ():
            surname = surname_of(paper)
            # Only its namesake or nobody can be this person, unless it is itself by nobody.
            if surnames & {surname, None} or (surnames and not surname):
                later.add(paper["paper_id"])
            surnames.add(surname)
    return later


def work_of(paper: Row) -> tuple[str, str | None]:
    """The title and the first author's surname, as they stay the same from version to version."""
    return title_of(paper), surname_of(paper)


def title_of(paper: Row) -> str:
    return _run_together(paper["title"] or "")


def surname_of(paper: Row) -> str | None:
    name = _words(paper["authors"][0]) if paper["authors"] else []
    return None if not name or any(word.startswith("anonym") for word in name) else name[-1]


@lru_cache(2**18)  # one build asks for every title several times
def _run_together(title: str) -> str:
    return "".join(_words(title))


def _words(text: str) -> list[str]:
    return re.findall(
        r"[^\W_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    )


def may_be_one_person(surname: str | None, other: str | None) -> bool:
    return surname == other or not (surname and other)  # an anonymous submission may be anyone's
