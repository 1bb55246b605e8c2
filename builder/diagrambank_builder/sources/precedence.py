"""Of a paper that two sources have, one version stays: the published one."""

from collections.abc import Mapping

from more_itertools import map_reduce

from diagrambank import Row
from diagrambank_builder.sources.registry import SOURCES
from diagrambank_release.duplicates.versions import is_submission, people_of, work_numbers
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.metadata.provenance import corrected, is_withdrawn, keys_of_work

_RANKS = {"proceedings": 0, "at a venue": 1, "preprints": 2, None: 3}


def kind_of(source: str) -> str | None:
    """What the source of this name publishes, if it says."""
    return next((kind.publishes for kind in SOURCES if kind.platform.lower() == source), None)


def _kind(paper: Row) -> str | None:
    return kind_of(paper["source"])


def rank(paper: Row) -> int:
    return _RANKS[_kind(paper) or ("at a venue" if paper["venue"] and not is_submission(paper) else None)]


def gives_way(paper: Row, other: Row) -> bool:
    """To another version of itself. A rejected submission stays, as it has a config of its own."""
    is_rejected = not _kind(paper) and paper["decision"] in ("rejected", "withdrawn")
    return bool(_kind(paper) or _kind(other)) and rank(other) < rank(paper) and not is_rejected


def are_different_papers(paper: Row, other: Row) -> bool:
    """By the word of the services that list them, so that one PDF cannot be both."""
    if not (_kind(paper) and _kind(other)):
        return False
    if paper["source"] == other["source"]:
        return paper["platform_id"] != other["platform_id"]
    return people_of(paper).isdisjoint(people_of(other)) and not _share_a_name(paper, other)


def _share_a_name(paper: Row, other: Row) -> bool:
    return not set(keys_of_work(paper)).isdisjoint(keys_of_work(other))


def superseded(papers: Mapping[str, Row]) -> dict[str, str]:
    """The id of each paper that gives way, with that of the version that stays."""
    if not any(map(_kind, papers.values())) or len({paper["source"] for paper in papers.values()}) < 2:
        return {}
    found = {}
    for ids in map_reduce(papers, work_numbers(papers).__getitem__).values():
        best, *rest = sorted(ids, key=lambda i: (rank(papers[i]), i)) if len(ids) > 1 else ids
        for i in rest:
            # Splits may err towards one work, but no paper is dropped for a short title alone.
            if gives_way(papers[i], papers[best]) and _share_a_name(papers[i], papers[best]):
                found[i] = best
    return found


def inheriting(heir: Row, paper: Row, policy: LicensePolicy) -> Row:
    """With the other version's arXiv id, which a takedown may name, and any withdrawal of its licence."""
    heir = heir | {"arxiv_id": heir["arxiv_id"] or paper["arxiv_id"]}
    inherits = is_withdrawn(paper, policy) and "license" not in heir["corrected"]
    return corrected(heir, {"license": paper["license"]}) if inherits else heir
