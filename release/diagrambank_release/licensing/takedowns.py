"""Removals that last: a takedown is kept in the manifest, and every later write honours it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import pyarrow as pa
from more_itertools import flatten

from diagrambank import FEATURES, Row, sha256
from diagrambank_common.arrow import among
from diagrambank_release.duplicates import versions
from diagrambank_release.duplicates.near_duplicates import FINGERPRINT_COLUMNS, all_pairs
from diagrambank_release.format.manifest import Fingerprint, ReleaseSettings, Takedown
from diagrambank_release.metadata.figure_ids import paper_and_place

COLUMNS = ("figure_id", "paper_id", *FINGERPRINT_COLUMNS)  # all that `removals` reads of a figure
_GLOBAL_IDS = (*versions.GLOBAL_IDS, "pdf_sha256")
SCHEMA = pa.schema(map(FEATURES.arrow_schema.field, COLUMNS))
Removal = Literal["images", "rows"]
Originals = Mapping[str, Sequence[str]]


def record(
    target: str, paper: Row, figures: Iterable[Row], removes: Removal, reason: str, spares: Iterable[str]
) -> Takedown:
    """What to remember of a paper, or of one of its figures, to know it again under another id or PDF."""
    title, surname = versions.work_of(paper)
    figures = list(figures)
    return Takedown(
        target=target,
        removes=removes,
        reason=reason,
        ids=tuple(sorted(_ids(paper, ["paper_id", *_GLOBAL_IDS]))),
        title=_hashed(title),
        first_author=_hashed(surname),
        figure=None if target == paper["paper_id"] else _place_in_paper(figures[0]),
        fingerprints=tuple(Fingerprint.model_validate(f, extra="ignore") for f in figures if f["image_hash"]),
        spares=tuple(spares),
    )


def names_a_removal(takedowns: Sequence[Takedown], target: str, bare_id: str) -> bool:
    """Whether a target that the release lacks is one that was taken down, by its id, PDF hash or title."""
    names = {_hashed(bare_id), _hashed(versions.title_of({"title": target}))} - {None}
    return any(t.target == target or (not t.figure and names & {*t.ids, t.title}) for t in takedowns)


def removed_papers(papers: Mapping[str, Row], takedowns: Sequence[Takedown]) -> set[str]:
    """The papers of which nothing may stay."""
    whole = [takedown for takedown in takedowns if takedown.removes == "rows" and not takedown.figure]
    return set(_by_paper(papers, whole))


def removals(rows: pa.Table, papers: Mapping[str, Row], settings: ReleaseSettings) -> dict[str, Removal]:
    """What each affected figure loses. A near-identical figure in any other paper loses its image."""
    hits = [(figure_id, takedown.removes) for figure_id, takedown in _named(rows, papers, settings.takedowns)]
    hits += [
        (figure_id, "images")
        for figure_id, takedown in copies(rows, settings.takedowns)
        if takedown.target not in settings.originals.get(figure_id, ())
    ]
    return dict(sorted(hits))  # "rows" sorts after "images", so it wins


def touching(rows: pa.Table, papers: Mapping[str, Row], takedowns: Sequence[Takedown]) -> list[Takedown]:
    """Those that name one of these papers, or catch one of these figures."""
    found = {
        *flatten(_by_paper(papers, takedowns, same_release=False).values()),
        *(t for _, t in copies(rows, takedowns)),
    }
    return [takedown for takedown in takedowns if takedown in found]


def copies(rows: pa.Table, takedowns: Sequence[Takedown]) -> list[tuple[str, Takedown]]:
    """The figures that look like one that was taken down."""
    taken = [(dict(seen), takedown) for takedown in takedowns for seen in takedown.fingerprints]
    fingerprints = pa.Table.from_pylist([seen for seen, _ in taken], rows.select(FINGERPRINT_COLUMNS).schema)
    found = ((rows["figure_id"][copy].as_py(), taken[at][1]) for at, copy in all_pairs(fingerprints, rows))
    return [(figure_id, takedown) for figure_id, takedown in found if figure_id not in takedown.spares]


def merged_originals(ours: Originals, theirs: Originals) -> dict[str, tuple[str, ...]]:
    return {i: tuple(sorted({*ours.get(i, ()), *theirs.get(i, ())})) for i in sorted({*ours, *theirs})}


def file_safe(name: str) -> str:
    """An id with no dot or slash, which would break a path or a WebDataset key."""
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def _named(
    rows: pa.Table, papers: Mapping[str, Row], takedowns: Sequence[Takedown]
) -> list[tuple[str, Takedown]]:
    by_paper = _by_paper(papers, takedowns)
    own = rows.select(["figure_id", "paper_id"]).filter(among(rows["paper_id"], by_paper))
    return [
        (row["figure_id"], takedown)
        for row in own.to_pylist()
        for takedown in by_paper[row["paper_id"]]
        if takedown.figure in (None, _place_in_paper(row))
    ]


def _by_paper(
    papers: Mapping[str, Row], takedowns: Sequence[Takedown], same_release: bool = True
) -> dict[str, list[Takedown]]:
    by_key: dict[str | None, list[Takedown]] = {}
    for takedown in takedowns:
        for key in filter(None, (*takedown.ids, takedown.title)):
            by_key.setdefault(key, []).append(takedown)
    found = {}
    for paper_id, paper in papers.items() if takedowns else ():
        title = versions.title_of(paper)
        same = versions.may_be_one_person if len(title) >= versions.DISTINCTIVE_TITLE else _known_to_be_one
        hits = [t for key in _ids(paper, _GLOBAL_IDS) for t in by_key.get(key, ())]
        # An id of the user's own, such as `1`, may be another paper's by now, and surely is elsewhere.
        own_id, namesakes = by_key.get(_hashed(paper["paper_id"]), ()), by_key.get(_hashed(title), ())
        author = _hashed(versions.surname_of(paper)) if own_id or namesakes else None
        hits += [
            t for t in own_id if t in namesakes or (same_release and _known_to_be_one(author, t.first_author))
        ]
        hits += [t for t in namesakes if same(author, t.first_author)]
        if hits:
            found[paper_id] = hits
    return found


def _known_to_be_one(surname: str | None, other: str | None) -> bool:
    return bool(surname) and surname == other


def _ids(paper: Row, names: Iterable[str]) -> set[str]:
    return {sha256(paper[name].encode())[:32] for name in names if paper[name]}


def _hashed(text: str | None) -> str | None:
    # Authors who ask for removal are not named in the manifest.
    return sha256(text.encode())[:32] if text else None


def _place_in_paper(figure: Row) -> str:
    return paper_and_place(figure["figure_id"])[1]
