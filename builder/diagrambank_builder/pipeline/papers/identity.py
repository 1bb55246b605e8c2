"""Who a paper is: its id, and its columns from what was stated, released and read from the PDF."""

from collections.abc import Mapping
from dataclasses import asdict

from diagrambank import Row
from diagrambank_builder.extract.model import UNVERSIONED, Front
from diagrambank_builder.pipeline.papers.guesses import edits_of
from diagrambank_builder.sources.base import SourcePdf
from diagrambank_builder.sources.precedence import gives_way, kind_of
from diagrambank_common.errors import UserError
from diagrambank_release.duplicates.versions import PAPER_IDS, is_same_work
from diagrambank_release.licensing.takedowns import file_safe
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.metadata.provenance import (
    UNKNOWN,
    corrections_of,
    described,
    listed_of,
    new_paper,
    with_platform,
)


def identify(
    papers: Mapping[str, tuple[SourcePdf, Front]],
    released: Mapping[str, Row],
    unread: Mapping[str, SourcePdf] = {},
) -> dict[str, str]:
    """The paper id of each PDF, by its hash. `unread` has the build's other PDFs, by their ids.

    A released PDF keeps its id. A stated id that a released paper has makes this PDF its revision, if they
    are the same work. An id that was only read from the page replaces nothing: it may have been misread.
    """
    pdfs = {digest: pdf for digest, (pdf, _) in papers.items()} | {pdf.sha256: pdf for pdf in unread.values()}
    ids = {
        paper["pdf_sha256"]: paper_id for paper_id, paper in released.items() if paper["pdf_sha256"] in pdfs
    }
    owners = {file_safe(paper_id): digest for digest, paper_id in ids.items()}
    taken = {file_safe(paper_id): paper_id for paper_id in released}
    for digest in sorted(
        papers.keys() - ids.keys(), key=lambda d: (pdfs[d].is_local, pdfs[d].id_claim != "sole", d)
    ):
        pdf, front = papers[digest]
        if not (stated := stated_id(pdf)):
            continue
        holder = released.get(taken.get(file_safe(stated), ""))
        if holder and pdf.is_local and (kind_of(holder["source"]) or not _is_revision(pdf, front, holder)):
            continue
        if (owner := owners.setdefault(file_safe(stated), digest)) != digest:
            if pdf.id_claim != "sole" or kind_of(pdf.source) or kind_of(pdfs[owner].source):
                continue
            raise UserError(f"{pdfs[owner].path} and {pdf.path} both have the id {stated}: keep one")
        ids[digest] = taken.setdefault(file_safe(stated), stated)
    for digest in sorted(papers.keys() - ids.keys()):
        found = _first_id(asdict(papers[digest][1]) | pdfs[digest].columns)
        ids[digest] = found if found and file_safe(found) not in taken else digest[:16]
        taken[file_safe(ids[digest])] = ids[digest]
    return {digest: ids[digest] for digest in papers}


def stated_id(pdf: SourcePdf) -> str | None:
    return None if pdf.id_claim == "none" else _first_id(with_platform(pdf.columns))


def _first_id(fields: Row) -> str | None:
    return next((fields[name] for name in PAPER_IDS if fields.get(name)), None)


def _is_revision(pdf: SourcePdf, front: Front, released: Row) -> bool:
    paper = new_paper("") | asdict(front) | with_platform(pdf.columns) | {"pdf_sha256": pdf.sha256}
    return is_same_work(paper, released)


def describe(before: Row, pdf: SourcePdf, front: Front, license: str | None, policy: LicensePolicy) -> Row:
    """The paper's columns. `before` is what the release knows of it, or a new paper."""
    known = before["source_version"] if before["pdf_sha256"] == pdf.sha256 else None
    before = before | {"pdf_sha256": pdf.sha256, "source_version": pdf.version or known}
    # A folder's copy of a service's PDF leaves it the service's credit.
    is_copy = pdf.is_local and gives_way(new_paper("") | (pdf.listed or {}), before)
    own = None if is_copy else pdf.listed
    before["source"] = before["source"] if own is None else pdf.source
    corrections = edits_of(pdf.corrections, front) if pdf.is_guesses else pdf.corrections
    if pdf.listed is not None and pdf.is_local:
        listed = _listed_license(pdf.listed)
        # Withdrawing a licence is a correction wherever it is done, so that no older file gives it back.
        if listed not in (None, before["listed_license"]) and not policy.permits(listed):
            if policy.permits(before["license"]) and policy.permits(corrections.get("license")):
                raise UserError(
                    f"the licence of {pdf.path} has been withdrawn in its folder, but --metadata still gives "
                    f"{corrections['license']}: remove one of the two"
                )
            corrections = {"license": pdf.listed["license"]} | corrections
        before["listed_license"] = listed
    listing = listed_of(before) if own is None else own
    if pdf.presumed_license and front.license not in (None, f"LicenseRef-CC-BY{UNVERSIONED}"):
        listing = {name: value for name, value in listing.items() if name != "license"}
    return described(before, asdict(front), listing, corrections, license)


def says_nothing_new(pdf: SourcePdf, released: Row) -> bool:
    if pdf.corrections or pdf.listed is None:
        return not pdf.corrections
    listed = {
        name: value for name, value in pdf.listed.items() if name not in (*released["corrected"], "paper_id")
    }
    return listed == listed_of(released) and _listed_license(pdf.listed) == released["listed_license"]


def outranked(pdf: SourcePdf, paper: Row) -> list[str]:
    """The fields in which an earlier correction differs from what the paper's folder lists."""
    listed = (pdf.listed or {}) if pdf.is_local else {}
    earlier = {name: value for name, value in corrections_of(paper).items() if name not in pdf.corrections}
    return [name for name, value in earlier.items() if listed.get(name, value) != value]


def _listed_license(listed: Row) -> str | None:
    return (listed["license"] or UNKNOWN) if "license" in listed else None
