"""Who a paper is: its id, and its columns from what was stated, released and read from the PDF."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

from diagrambank import PAPER_FEATURES, Row
from diagrambank_builder.extract.model import Front
from diagrambank_builder.sources.incoming import Incoming
from diagrambank_builder.sources.metadata import UNKNOWN
from diagrambank_release import bibtex
from diagrambank_release.errors import UserError

_IDS = ("paper_id", "platform_id", "doi", "arxiv_id")


def file_safe(name: str) -> str:
    """An id with no dot or slash, which would break a path or a WebDataset key."""
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def figure_ids(paper_id: str, numbers: Iterable[str]) -> Iterator[str]:
    """`<paper>_fig<number>`, with `_2` for a second figure of that number."""
    seen: dict[str, int] = {}
    for number in map(file_safe, numbers):
        seen[number] = seen.get(number, 0) + 1
        yield f"{file_safe(paper_id)}_fig{number}" + (f"_{seen[number]}" if seen[number] > 1 else "")


def identify(
    fronts: Mapping[str, Front], pdfs: Mapping[str, Incoming], released: Mapping[str, Row]
) -> dict[str, str]:
    """The paper id of each PDF, by its hash.

    A released PDF keeps its id. A stated id that another released PDF has makes this one its revision.
    An id that was only read from the page replaces nothing, since it may have been misread.
    """
    ids = {
        paper["pdf_sha256"]: paper_id for paper_id, paper in released.items() if paper["pdf_sha256"] in pdfs
    }
    owners = {file_safe(paper_id): digest for digest, paper_id in ids.items()}
    taken = {file_safe(paper_id): paper_id for paper_id in released}
    for digest in sorted(fronts.keys() - ids.keys()):
        if stated := _first_id(_with_platform(pdfs[digest].stated or {})):
            if (owner := owners.setdefault(file_safe(stated), digest)) != digest:
                raise UserError(
                    f"{pdfs[owner].path} and {pdfs[digest].path} both have the id {stated}: keep one"
                )
            ids[digest] = taken.setdefault(file_safe(stated), stated)
    for digest in sorted(fronts.keys() - ids.keys()):
        read = _first_id(asdict(fronts[digest]) | (pdfs[digest].stated or {}))
        ids[digest] = read if read and file_safe(read) not in taken else digest[:16]
        taken[file_safe(ids[digest])] = ids[digest]
    return {digest: ids[digest] for digest in fronts}


def _first_id(fields: Row) -> str | None:
    return next((fields[name] for name in _IDS if fields.get(name)), None)


def _with_platform(stated: Row) -> Row:
    link = re.match(r"https?://openreview\.net/(?:forum|pdf)\?id=([\w-]+)", stated.get("source_url") or "")
    return {"platform": "OpenReview", "platform_id": link[1], **stated} if link else stated


def describe(paper_id: str, pdf: Incoming, front: Front, released: Row | None, license: str | None) -> Row:
    """The paper's columns. With no entry in its source, it keeps what was stated of it before."""
    stated = pdf.stated
    if stated is None:
        stated = {name: released[name] for name in released["stated"]} if released else {}
    paper = dict.fromkeys(PAPER_FEATURES) | asdict(front) | _with_platform(stated)
    paper |= {"paper_id": paper_id, "pdf_sha256": pdf.sha256, "stated": sorted(stated)}
    paper["authors"] = paper["authors"] or None
    paper["source_url"] = paper["source_url"] or _link(paper)
    paper["bibtex"] = paper["bibtex"] or bibtex.generate(paper)
    if license is None and released and released["license_source"] == "command":
        license = released["license"]
    if paper["license"]:
        paper["license_source"] = "pdf" if paper["license"] == front.license else "metadata"
    elif license not in (None, UNKNOWN) and "license" not in stated:
        paper |= {"license": license, "license_source": "command"}
    return paper


def _link(paper: Row) -> str | None:
    if paper["platform"] == "OpenReview" and paper["platform_id"]:
        return f"https://openreview.net/forum?id={paper['platform_id']}"
    if paper["doi"]:
        return f"https://doi.org/{paper['doi']}"
    return paper["arxiv_id"] and f"https://arxiv.org/abs/{paper['arxiv_id']}"
