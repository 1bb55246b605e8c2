"""What is known of a paper.

Field by field, a correction outranks what a source lists, which outranks what is read from the PDF.
"""

import re
from collections.abc import Iterable, Mapping
from datetime import date

import pyarrow as pa

from diagrambank import PAPER_FEATURES, Row, sha256
from diagrambank_release.citations import bibtex, credit
from diagrambank_release.duplicates.versions import DISTINCTIVE_TITLE, ids_of, work_of
from diagrambank_release.metadata.addresses import without_addresses
from diagrambank_release.metadata.policy import LicensePolicy

UNKNOWN, FOLDER = "unknown", "folder"
_PROBLEM = pa.struct([("reason", pa.string()), ("page", pa.int32()), ("figure_number", pa.string())])
PAPERS = pa.schema(
    [
        *PAPER_FEATURES.arrow_schema,
        ("stated", pa.list_(pa.string())),  # the columns that were listed or corrected; the rest were guessed
        ("corrected", pa.list_(pa.string())),  # those of them that only another correction changes
        ("listed_license", pa.string()),  # as its folder last gave it, to tell when that withdraws it
        ("source", pa.string()),  # what listed it: `folder`, or a source's name in lower case
        ("source_version", pa.string()),  # changes at the source when its PDF does
        ("pages", pa.int32()),
        ("imported", pa.bool_()),  # it has only the figures that the published dataset kept
        ("problems", pa.list_(_PROBLEM)),
        ("vector_problems", pa.list_(_PROBLEM)),
        ("recipe", pa.string()),
        ("precision", pa.string()),
        # The work store's keys for the paper's figures, their scores and their vector forms.
        ("extraction", pa.string()),
        ("scoring", pa.string()),
        ("vectorization", pa.string()),
    ]
)
# Those that lead to `StoredFigures`, with their stages. They stand for the columns that the gate empties.
STAGE_KEYS = {"extraction": "crops", "vectorization": "vectors"}
_MASKED = ("title", "abstract", "tldr", "keywords", "bibtex")
_DERIVED = ("source_url", "bibtex", "platform", "platform_id", "license_source")


def new_paper(paper_id: str) -> Row:
    return dict.fromkeys(PAPERS.names) | {
        "paper_id": paper_id,
        "source": FOLDER,
        "stated": [],
        "corrected": [],
        "problems": [],
    }


def key_of_paper(paper: Row) -> str:
    """What names it in any release. An id such as `1` may be another paper's elsewhere."""
    return paper["pdf_sha256"] or paper["paper_id"]


def keys_of_work(paper: Row) -> list[str]:
    """What names any version of it. They are hashes, as a manifest names no one whose paper has left."""
    title, surname = work_of(paper)
    names = [*ids_of(paper), *([title] if len(title) >= DISTINCTIVE_TITLE else [])]
    names += [f"{title} {surname}"] if title and surname else []
    return [sha256(name.encode())[:32] for name in names]


def corrections_of(paper: Row) -> Row:
    return {name: _as_stated(paper, name) for name in paper["corrected"]}


def listed_of(paper: Row) -> Row:
    return {name: _as_stated(paper, name) for name in paper["stated"] if name not in paper["corrected"]}


def _as_stated(paper: Row, name: str) -> object:
    """An entry of which only the kind was stated goes on following the paper's columns."""
    is_article = name == "bibtex" and bibtex.is_generated(paper, in_journal=True)
    return bibtex.AN_ARTICLE if is_article else paper[name]


def guesses_of(paper: Row) -> Row:
    guesses = {name: paper[name] for name in PAPER_FEATURES if name not in (*paper["stated"], *_DERIVED)}
    return guesses | {"license": paper["license"] if paper["license_source"] == "pdf" else None}


def is_withdrawn(paper: Row, policy: LicensePolicy) -> bool:
    """Whether its images are withheld on a maintainer's word, which no listing can undo."""
    by_maintainer = "license" in paper["corrected"] or paper["license_source"] == "command"
    return by_maintainer and not policy.permits(paper["license"])


def lasting_fields(paper: Row, policy: LicensePolicy) -> Row:
    """Its corrections and any withdrawn licence, as JSON holds them."""
    fields = corrections_of(paper) | ({"license": paper["license"]} if is_withdrawn(paper, policy) else {})
    return fields | ({"cdate": str(fields["cdate"])} if fields.get("cdate") else {})


def withdrawn_licenses(papers: Iterable[Row], policy: LicensePolicy) -> dict[str, str | None]:
    """Under every key of each paper whose licence was withdrawn."""
    withdrawn = (paper for paper in papers if is_withdrawn(paper, policy))
    return {
        key: paper["license"] for paper in withdrawn for key in (key_of_paper(paper), *keys_of_work(paper))
    }


def corrected(paper: Row, corrections: Mapping[str, object]) -> Row:
    return described(paper, guesses_of(paper), listed_of(paper), corrections) if corrections else paper


def described(
    before: Row, read: Row, listed: Row, corrections: Mapping[str, object] = {}, license: str | None = None
) -> Row:
    """The paper under these three layers. Its earlier corrections last. `license` is the command's."""
    corrections = corrections_of(before) | dict(corrections)
    if corrections.get("bibtex") == bibtex.AN_ARTICLE and listed.get("bibtex"):
        del corrections["bibtex"]  # it says less than the entry that is listed
    stated = {name: value for name, value in (listed | corrections).items() if name != "paper_id"}
    paper = before | dict.fromkeys(PAPER_FEATURES) | read | with_platform(stated)
    if "decision_text" not in stated and (paper["decision"] or paper["venue"] != read.get("venue")):
        paper["decision_text"] = None  # the PDF's "Under review" is of an earlier day
    paper |= {name: before[name] for name in ("paper_id", "pdf_sha256")}
    paper |= {name: without_addresses(paper[name]) for name in _MASKED}
    paper |= {"stated": sorted(stated), "corrected": sorted(corrections.keys() & stated.keys())}
    paper["authors"] = paper["authors"] or None
    paper["cdate"] = paper["cdate"] and date.fromisoformat(str(paper["cdate"]))
    paper["source_url"] = paper["source_url"] or _link(paper)
    if not paper["bibtex"] or paper["bibtex"] == bibtex.AN_ARTICLE:
        paper["bibtex"] = bibtex.generate(paper, in_journal=bool(paper["bibtex"]))
    return paper | _license(paper, before, read.get("license"), license)


def _license(paper: Row, before: Row, read: str | None, commanded: str | None) -> Row:
    if paper["license"]:
        # A correction may have come without the PDF. To find the same licence there later is no news.
        if "license" in before["corrected"] and paper["license"] == before["license"]:
            return {"license_source": before["license_source"]}
        is_harvested = paper["source"] != FOLDER and "license" not in paper["corrected"]
        stated_by = paper["source"] if is_harvested else "metadata"
        return {"license_source": "pdf" if paper["license"] == read else stated_by}
    was_commanded = before["license_source"] == "command"
    if "license" in paper["stated"] or not (was_commanded or commanded not in (None, UNKNOWN)):
        return {}
    license = None if commanded == UNKNOWN else commanded or before["license"]
    return {"license": license, "license_source": "command"}


def with_platform(stated: Row) -> Row:
    link = re.match(r"https?://openreview\.net/(?:forum|pdf)\?id=([\w-]+)", stated.get("source_url") or "")
    return {"platform": "OpenReview", "platform_id": link[1], **stated} if link else stated


def _link(paper: Row) -> str | None:
    if paper["platform"] == "OpenReview" and paper["platform_id"]:
        return f"https://openreview.net/forum?id={paper['platform_id']}"
    return credit.link(paper)
