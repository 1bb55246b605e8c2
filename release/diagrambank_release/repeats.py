"""Find what a release holds twice: near-identical figures, and versions of one paper."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import duckdb
import pyarrow as pa

from diagrambank import REJECTIONS, Row

PAPER_IDS = ("paper_id", "platform_id", "doi", "arxiv_id")
MAX_DISTANCE = 32  # of a fingerprint's 256 bits
MAX_STRETCH = 1.15

# Only fingerprints that agree on one of 16 bands are compared, never all pairs.
_NEAR = """
WITH bands AS (
    SELECT hash, wanted, band, substr(hash, 4 * band + 1, 4) AS bits FROM hashes, range(16) AS t(band)
)
SELECT DISTINCT a.hash, b.hash FROM bands a JOIN bands b USING (band, bits)
WHERE a.wanted::BOOL AND bit_count(xor(unhex(a.hash)::BIT, unhex(b.hash)::BIT)) <= ?
"""


def find_twins(rows: Sequence[Row], among: Sequence[Row]) -> Callable[[Row], list[Row]]:
    """A lookup from each of `rows` to the other figures of `among` that are near-identical to it."""
    by_hash = defaultdict(list)
    for row in among:
        by_hash[row["image_hash"]].append(row)
    wanted = {row["image_hash"] for row in rows}
    every = list(filter(None, wanted.union(by_hash)))  # a row imported without its image has no fingerprint
    hashes = pa.table({"hash": pa.array(every, pa.string()), "wanted": [hash_ in wanted for hash_ in every]})
    near = defaultdict(list)
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        for image_hash, other in db.register("hashes", hashes).execute(_NEAR, [MAX_DISTANCE]).fetchall():
            near[image_hash].append(other)

    def twins(row: Row) -> list[Row]:
        alike = (other for image_hash in near.get(row["image_hash"], ()) for other in by_hash[image_hash])
        return [other for other in alike if other is not row and _same_shape(row, other)]

    return twins


def near_identical(a: Row, b: Row) -> bool:
    """For one pair, what `find_twins` does for many."""
    if not (a["image_hash"] and b["image_hash"]):
        return False
    return (int(a["image_hash"], 16) ^ int(b["image_hash"], 16)).bit_count() <= MAX_DISTANCE and _same_shape(
        a, b
    )


def _same_shape(a: Row, b: Row) -> bool:
    return 1 / MAX_STRETCH <= a["width"] * b["height"] / (a["height"] * b["width"]) <= MAX_STRETCH


def precedence(row: Row) -> tuple[bool, bool, int, str]:
    """Of a set of twins, the first in this order is the original."""
    return row["decision"] in REJECTIONS, row["fate"] != "kept", row["year"] or 9999, row["figure_id"]


def original_of(row: Row, twins: Iterable[Row]) -> Row | None:
    """The first twin in another paper, if it comes before the row."""
    first = min((twin for twin in twins if twin["paper_id"] != row["paper_id"]), key=precedence, default=None)
    return first if first and precedence(first) < precedence(row) else None


def later_versions(rows: Iterable[Row]) -> set[str]:
    """The papers that share their title and first author with one that comes before them."""
    papers: dict[str, Row] = {}
    for row in sorted(rows, key=precedence):
        papers.setdefault(row["paper_id"], row)
    surnames_by_title: dict[str, set[str | None]] = defaultdict(set)
    later = set()
    for paper_id, row in papers.items():
        title, surname = work_of(row)
        if title and any(may_be_one_person(surname, other) for other in surnames_by_title[title]):
            later.add(paper_id)
        surnames_by_title[title].add(surname)
    return later


def work_of(paper: Row) -> tuple[str, str | None]:
    """The title and the first author's surname, as they stay the same from version to version."""
    name = _words(paper["authors"][0]) if paper["authors"] else []
    anonymous = not name or any(word.startswith("anonym") for word in name)
    return "".join(_words(paper["title"] or "")), None if anonymous else name[-1]


def _words(text: str) -> list[str]:
    return re.findall(
        r"[^\W_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    )


def may_be_one_person(surname: str | None, other: str | None) -> bool:
    return surname == other or not (surname and other)  # an anonymous submission may be anyone's
