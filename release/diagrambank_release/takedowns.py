"""Removals that last: a takedown is kept in the manifest, and every later write honours it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import pyarrow as pa

from diagrambank import Row, sha256
from diagrambank_release import repeats
from diagrambank_release.columns import among
from diagrambank_release.manifest import Fingerprint, Takedown
from diagrambank_release.twins import LOOKS, all_twins

COLUMNS = ("figure_id", "paper_id", *LOOKS)  # all that `removals` reads of a figure
Removal = Literal["images", "rows"]
_DISTINCTIVE = 25  # letters of a title; "Supplementary Material" may be anyone's


def record(
    target: str, paper: Row, figures: Iterable[Row], removes: Removal, reason: str, spares: Iterable[str]
) -> Takedown:
    """What to remember of a paper, or of one of its figures, to know it again under another id or PDF."""
    title, surname = repeats.work_of(paper)
    figures = list(figures)
    return Takedown(
        target=target,
        removes=removes,
        reason=reason,
        ids=tuple(sorted(_ids(paper))),
        title=_hashed(title),
        first_author=_hashed(surname),
        figure=None if target == paper["paper_id"] else _place_in_paper(figures[0]),
        fingerprints=tuple(Fingerprint.model_validate(f, extra="ignore") for f in figures if f["image_hash"]),
        spares=tuple(spares),
    )


def names_a_removal(takedowns: Sequence[Takedown], target: str, bare_id: str) -> bool:
    """Whether a target that the release lacks is one that was taken down, by its id, PDF hash or title."""
    names = {_hashed(bare_id), _hashed(repeats.title_of({"title": target}))} - {None}
    return any(t.target == target or (not t.figure and names & {*t.ids, t.title}) for t in takedowns)


def removed_papers(papers: Mapping[str, Row], takedowns: Sequence[Takedown]) -> set[str]:
    """The papers of which nothing may stay."""
    whole = [takedown for takedown in takedowns if takedown.removes == "rows" and not takedown.figure]
    return set(_by_paper(papers, whole))


def removals(rows: pa.Table, papers: Mapping[str, Row], takedowns: Sequence[Takedown]) -> dict[str, Removal]:
    """What each affected figure loses. A near-identical figure in any other paper loses its image."""
    if not takedowns:
        return {}
    by_paper = _by_paper(papers, takedowns)
    hits: list[tuple[str, Removal]] = [
        (row["figure_id"], takedown.removes)
        for row in rows.select(["figure_id", "paper_id"])
        .filter(among(rows["paper_id"], by_paper))
        .to_pylist()
        for takedown in by_paper[row["paper_id"]]
        if takedown.figure in (None, _place_in_paper(row))
    ]
    taken = [(dict(seen), takedown.spares) for takedown in takedowns for seen in takedown.fingerprints]
    looks = pa.Table.from_pylist([seen for seen, _ in taken], rows.select(LOOKS).schema)
    copies = ((rows["figure_id"][twin].as_py(), taken[at][1]) for at, twin in all_twins(looks, rows))
    hits += [(figure_id, "images") for figure_id, spares in copies if figure_id not in spares]
    return dict(sorted(hits))  # "rows" sorts after "images", so it wins


def _by_paper(papers: Mapping[str, Row], takedowns: Sequence[Takedown]) -> dict[str, list[Takedown]]:
    by_key: dict[str | None, list[Takedown]] = {}
    for takedown in takedowns:
        for key in filter(None, (*takedown.ids, takedown.title)):
            by_key.setdefault(key, []).append(takedown)
    found = {}
    for paper_id, paper in papers.items() if takedowns else ():
        title = repeats.title_of(paper)
        same = repeats.may_be_one_person if len(title) >= _DISTINCTIVE else _known_to_be_one
        hits = [takedown for key in _ids(paper) for takedown in by_key.get(key, ())]
        namesakes = by_key.get(_hashed(title), ())
        hits += [t for t in namesakes if same(_hashed(repeats.surname_of(paper)), t.first_author)]
        if hits:
            found[paper_id] = hits
    return found


def _known_to_be_one(surname: str | None, other: str | None) -> bool:
    return bool(surname) and surname == other


def _ids(paper: Row) -> set[str]:
    return {sha256(paper[name].encode())[:32] for name in (*repeats.PAPER_IDS, "pdf_sha256") if paper[name]}


def _hashed(text: str | None) -> str | None:
    # Authors who ask for removal are not named in the manifest.
    return sha256(text.encode())[:32] if text else None


def _place_in_paper(figure: Row) -> str:
    return figure["figure_id"].rpartition("_fig")[2]
