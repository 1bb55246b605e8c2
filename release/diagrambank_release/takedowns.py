"""Removals that last: a takedown is kept in the manifest, and every later write honours it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from diagrambank import Row, sha256
from diagrambank_release import repeats
from diagrambank_release.manifest import Fingerprint, Takedown

Removal = Literal["images", "rows"]
_IDS = ("paper_id", "platform_id", "doi", "arxiv_id", "pdf_sha256")


def record(target: str, paper: Row, figures: Iterable[Row], removes: Removal, reason: str) -> Takedown:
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
    )


def removed_papers(papers: Mapping[str, Row], takedowns: Sequence[Takedown]) -> set[str]:
    """The papers of which nothing may stay."""
    whole = [takedown for takedown in takedowns if takedown.removes == "rows" and not takedown.figure]
    return set(_by_paper(papers, whole))


def removals(
    rows: Sequence[Row], papers: Mapping[str, Row], takedowns: Sequence[Takedown]
) -> dict[str, Removal]:
    """What each affected figure loses. A near-identical figure in any paper shares the loss."""
    if not takedowns:
        return {}
    by_paper = _by_paper(papers, takedowns)
    hits = [
        (row["figure_id"], takedown.removes)
        for row in rows
        for takedown in by_paper.get(row["paper_id"], ())
        if takedown.figure in (None, _place_in_paper(row))
    ]
    taken = [
        dict(seen) | {"removes": takedown.removes} for takedown in takedowns for seen in takedown.fingerprints
    ]
    twins_of = repeats.find_twins(taken, rows)
    hits += [(twin["figure_id"], seen["removes"]) for seen in taken for twin in twins_of(seen)]
    return dict(sorted(hits))  # "rows" sorts after "images", so it wins


def _by_paper(papers: Mapping[str, Row], takedowns: Sequence[Takedown]) -> dict[str, list[Takedown]]:
    by_key: dict[str | None, list[Takedown]] = {}
    for takedown in takedowns:
        for key in filter(None, (*takedown.ids, takedown.title)):
            by_key.setdefault(key, []).append(takedown)
    found = {}
    for paper_id, paper in papers.items() if takedowns else ():
        title, surname = map(_hashed, repeats.work_of(paper))
        hits = [takedown for key in _ids(paper) for takedown in by_key.get(key, ())]
        hits += [t for t in by_key.get(title, ()) if repeats.may_be_one_person(surname, t.first_author)]
        if hits:
            found[paper_id] = hits
    return found


def _ids(paper: Row) -> set[str]:
    return {sha256(paper[name].encode())[:32] for name in _IDS if paper[name]}


def _hashed(text: str | None) -> str | None:
    # Authors who ask for removal are not named in the manifest.
    return sha256(text.encode())[:32] if text else None


def _place_in_paper(figure: Row) -> str:
    return figure["figure_id"].rpartition("_fig")[2]
