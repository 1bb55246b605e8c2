"""Who a paper is: its id, and its columns from what was stated, released and read from the PDF."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

from diagrambank import FIGURE_FEATURES, PAPER_FEATURES, Row
from diagrambank_builder.extract.model import Front
from diagrambank_builder.sources.guesses import handed_back
from diagrambank_builder.sources.incoming import Incoming
from diagrambank_builder.sources.metadata import UNKNOWN
from diagrambank_builder.store import key_of
from diagrambank_release import bibtex, credit
from diagrambank_release.addresses import without_addresses
from diagrambank_release.errors import UserError
from diagrambank_release.folder import PAPERS
from diagrambank_release.gate import QUOTED, REPRODUCED
from diagrambank_release.repeats import PAPER_IDS


def file_safe(name: str) -> str:
    """An id with no dot or slash, which would break a path or a WebDataset key."""
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def figure_rows(paper_id: str, figures: Iterable[Row]) -> list[Row]:
    """Cropped figures as rows."""
    return [
        {
            **dict.fromkeys(FIGURE_FEATURES),
            **masked(figure),
            "figure_id": figure_id,
            "paper_id": paper_id,
            "reproduced": bool(REPRODUCED.search(figure["figure_caption"])),
        }
        for figure_id, figure in with_ids(paper_id, figures)
    ]


def with_ids(paper_id: str, figures: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    """The id is `<paper>_fig<number>`, with `_2` for a second of that number."""
    seen: Counter[str] = Counter()
    for figure in figures:
        seen[name := file_safe(f"{paper_id}_fig{figure['figure_number']}")] += 1
        yield name if seen[name] == 1 else f"{name}_{seen[name]}", figure


def masked(figure: Row) -> Row:
    return figure | {name: without_addresses(figure.get(name)) for name in QUOTED}


def identify(read: Mapping[str, tuple[Incoming, Front]], released: Mapping[str, Row]) -> dict[str, str]:
    """The paper id of each PDF, by its hash.

    A released PDF keeps its id. A stated id that another released PDF has makes this one its revision.
    An id that was only read from the page replaces nothing, since it may have been misread.
    """
    pdfs = {digest: pdf for digest, (pdf, _) in read.items()}
    ids = {
        paper["pdf_sha256"]: paper_id for paper_id, paper in released.items() if paper["pdf_sha256"] in pdfs
    }
    owners = {file_safe(paper_id): digest for digest, paper_id in ids.items()}
    taken = {file_safe(paper_id): paper_id for paper_id in released}
    for digest in sorted(read.keys() - ids.keys()):
        if stated := _first_id(_with_platform(pdfs[digest].columns)):
            if (owner := owners.setdefault(file_safe(stated), digest)) != digest:
                raise UserError(
                    f"{pdfs[owner].path} and {pdfs[digest].path} both have the id {stated}: keep one"
                )
            ids[digest] = taken.setdefault(file_safe(stated), stated)
    for digest in sorted(read.keys() - ids.keys()):
        found = _first_id(asdict(read[digest][1]) | (pdfs[digest].columns))
        ids[digest] = found if found and file_safe(found) not in taken else digest[:16]
        taken[file_safe(ids[digest])] = ids[digest]
    return {digest: ids[digest] for digest in read}


def _first_id(fields: Row) -> str | None:
    return next((fields[name] for name in PAPER_IDS if fields.get(name)), None)


def _with_platform(stated: Row) -> Row:
    link = re.match(r"https?://openreview\.net/(?:forum|pdf)\?id=([\w-]+)", stated.get("source_url") or "")
    return {"platform": "OpenReview", "platform_id": link[1], **stated} if link else stated


def describe(paper_id: str, pdf: Incoming, front: Front, released: Row | None, license: str | None) -> Row:
    """The paper's columns. What was stated before stands until that cell of its row is edited."""
    before = released or dict.fromkeys(PAPERS.names)
    filed_before = before["filed"] or []
    filed = _filed(pdf, before)
    edited = {cell.partition(":")[0] for cell in set(filed) ^ set(filed_before)}
    earlier = {name: before[name] for name in before["stated"] or () if name not in edited}
    if pdf.as_written:
        stated = handed_back(pdf, earlier if released else None)
    else:
        stated = pdf.columns if pdf.final is not None else pdf.columns | earlier
    known = before["source_version"] if before["pdf_sha256"] == pdf.sha256 else None
    identity = {"paper_id": paper_id, "pdf_sha256": pdf.sha256, "source_version": pdf.version or known}
    return before | _merged(before | identity, asdict(front), stated, license) | {"filed": filed}


def says_nothing_new(pdf: Incoming, released: Row) -> bool:
    return pdf.final is None and _filed(pdf, released) == released["filed"]


def _filed(pdf: Incoming, before: Row) -> list[str]:
    if pdf.stated is None:
        return before["filed"] or []
    return sorted(f"{name}:{key_of(str(value))[:8]}" for name, value in pdf.stated.items())


def restate(paper: Row, stated: Row, license: str | None) -> Row:
    """A released paper under what its source states now."""
    read = {name: paper[name] for name in asdict(Front()) if name not in paper["stated"]}
    read["license"] = paper["license"] if paper["license_source"] == "pdf" else None
    return paper | _merged(paper, read, stated, license)


def _merged(before: Row, read: Row, stated: Row, license: str | None) -> Row:
    paper = dict.fromkeys(PAPER_FEATURES) | read | _with_platform(stated)
    paper |= {name: before[name] for name in ("paper_id", "pdf_sha256", "source_version")}
    paper |= {
        name: without_addresses(paper[name]) for name in ("title", "abstract", "tldr", "keywords", "bibtex")
    }
    paper["stated"] = sorted(stated.keys() - {"paper_id"})
    paper["authors"] = paper["authors"] or None
    paper["source_url"] = paper["source_url"] or _link(paper)
    paper["bibtex"] = paper["bibtex"] or bibtex.generate(paper)
    if license is None and before["license_source"] == "command":
        license = before["license"]
    if paper["license"]:
        stater = "openreview" if paper["source_version"] or before["imported"] else "metadata"
        paper["license_source"] = "pdf" if paper["license"] == read.get("license") else stater
    elif license not in (None, UNKNOWN) and "license" not in stated:
        paper |= {"license": license, "license_source": "command"}
    return paper


def _link(paper: Row) -> str | None:
    if paper["platform"] == "OpenReview" and paper["platform_id"]:
        return f"https://openreview.net/forum?id={paper['platform_id']}"
    return credit.link(paper)
