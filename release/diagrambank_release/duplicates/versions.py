"""Of what a release holds twice, which is the original: among figures, and among versions of one paper."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import map_reduce, unique_everseen
from slugify import slugify

from diagrambank import REJECTIONS, Row
from diagrambank_common.arrow import among
from diagrambank_release.duplicates.near_duplicates import first_matches

DISTINCTIVE_TITLE = 25  # letters; "Supplementary Material" may be anyone's
GLOBAL_IDS = ("platform_id", "doi", "arxiv_id")
PAPER_IDS = ("paper_id", *GLOBAL_IDS)


def by_precedence(rows: pa.Table) -> np.ndarray:
    """The rows' places, in the order in which the first of a set of duplicates is the original."""
    keys = {
        "rejected": among(rows["decision"], REJECTIONS),
        "unkept": pc.not_equal(rows["fate"], "kept"),
        "year": rows["year"],  # null comes last
        "figure_id": rows["figure_id"],
    }
    return pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys]).to_numpy().astype(int)


def originals(ranked: pa.Table) -> np.ndarray:
    """For rows in order of precedence, the place of each one's first earlier duplicate in another paper."""
    paper = ranked["paper_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    return first_matches(ranked, ranked, np.arange(len(ranked)), lambda a, b: paper[a] != paper[b])


def later_versions(ranked: Sequence[str], papers: Mapping[str, Row]) -> set[str]:
    """Of papers in order of precedence, those that are a version of an earlier one."""
    work = work_numbers(papers)
    return set(ranked) - set(unique_everseen(ranked, key=work.__getitem__))


def work_numbers(papers: Mapping[str, Row]) -> dict[str, int]:
    """A number for each paper. Those that share an id, or a title and first author, share it."""
    rows = list(papers.values())
    ids = ((key, n) for n, paper in enumerate(rows) for key in ids_of(paper))
    places_of: dict[str, list[int]] = map_reduce(ids, itemgetter(0), itemgetter(1))
    pairs = [(places[0], n) for places in places_of.values() for n in places[1:]]
    for title, places in map_reduce(range(len(rows)), lambda n: title_of(rows[n])).items():
        if title and len(places) > 1:
            by_surname = map_reduce(places, lambda n: surname_of(rows[n]))
            for group in [places] if None in by_surname else by_surname.values():  # anonymous may be anyone
                pairs += pairwise(group)
    work = list(range(len(rows)))

    def root(n: int) -> int:
        while work[n] != n:
            work[n] = work[work[n]]
            n = work[n]
        return n

    for a, b in pairs:
        work[root(b)] = root(a)
    return {paper_id: root(n) for n, paper_id in enumerate(papers)}


def is_same_work(a: Row, b: Row) -> bool:
    """Whether two papers that are given one id are versions of one work. Any two may be called `1`."""
    if a["pdf_sha256"] == b["pdf_sha256"] or _alike(a["abstract"], b["abstract"], 0.6):
        return True
    people = people_of(a), people_of(b)
    if all(people) and not {*map(_surname, people[0])} & {*map(_surname, people[1])}:
        return len(title_of(a)) > 0 and title_of(a) == title_of(b)
    return bool({*ids_of(a)} & {*ids_of(b)}) or _alike(a["title"], b["title"], 0.85)


def people_of(paper: Row) -> set[str]:
    return {slugify(name) or name for name in paper["authors"] or () if "anonym" not in name.lower()}


def _surname(person: str) -> str:
    return person.rpartition("-")[2]


def _alike(a: str | None, b: str | None, share: float) -> bool:
    ours, theirs = set(_words(a or "")), set(_words(b or ""))
    return bool(ours and theirs) and len(ours & theirs) >= share * max(len(ours), len(theirs))


def ids_of(paper: Row) -> list[str]:
    doi = (paper["doi"] or "").lower().removeprefix("10.48550/arxiv.")  # arXiv's own DOIs hold its ids
    hosted = paper["platform_id"] and f"{paper['platform']} {paper['platform_id']}"
    return [name for name in (doi, paper["arxiv_id"], hosted) if name]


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


def is_submission(paper: Row) -> bool:
    """Whether it is known not to have been accepted, or not yet. One by nobody is under review."""
    if paper.get("decision"):
        return paper["decision"] in REJECTIONS
    return bool(paper.get("decision_text")) or not surname_of({"authors": paper.get("authors")})


def may_be_one_person(surname: str | None, other: str | None) -> bool:
    return surname == other or not (surname and other)  # an anonymous submission may be anyone's
