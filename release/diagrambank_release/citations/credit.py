"""The line that credits a figure: title, authors, source and licence, and what the licence allows."""

import re

from diagrambank import Row
from diagrambank_release.duplicates.versions import is_submission

# The columns that a credit line reads. Any may be missing or null.
COLUMNS = (
    *("figure_number", "title", "authors", "venue", "year", "decision", "decision_text"),
    *("source_url", "doi", "arxiv_id", "license", "restriction"),
)

_WHATEVER_THE_LICENCE = {
    "taken_down": "It was taken down: do not reuse it.",
    "reproduced": "The paper credits this figure to another source: ask that source before reusing it.",
    "repeats_restricted": "It repeats a figure of other authors: ask them before reusing it.",
}
_STANDINGS = {"Findings": "Findings of {}", "retracted": "{} (retracted)", "removed": "{} (removed)"}
_CREATIVE_COMMONS = re.compile(r"CC-(BY(?:-NC)?(?:-SA|-ND)?)-(\d\.\d)(?:-([A-Z]+))?")
_PUBLIC_DOMAIN = {
    "CC0-1.0": "Dedicated to the public domain, CC0 1.0 (https://creativecommons.org/publicdomain/zero/1.0/).",
    "CC-PDM-1.0": "Marked as public domain (https://creativecommons.org/publicdomain/mark/1.0/).",
}
_CONDITIONS = {"NC": "no commercial use", "ND": "no adaptations", "SA": "adaptations under the same licence"}


def credit_line(row: Row) -> str:
    """One line of plain text, to be escaped for wherever it is shown. The row may be a whole paper's."""
    figure = f"Figure {row['figure_number']}, cropped" if row.get("figure_number") else "Cropped"
    title = f"“{row['title']}”" if row.get("title") else "an untitled paper"
    authors = f" by {_names(row['authors'])}" if row.get("authors") else ""
    work = ", ".join(filter(None, [f"{figure} from {title}{authors}", _published(row), link(row)]))
    return " ".join(f"{work}. {_terms(row)}".split())


def _published(row: Row) -> str:
    place = " ".join(str(part) for part in (row.get("venue"), row.get("year")) if part)
    if row.get("venue") and (wording := _STANDINGS.get(row.get("decision_text") or "")):
        return wording.format(place)
    return f"submitted to {place}" if row.get("venue") and is_submission(row) else place


def _names(authors: list[str]) -> str:
    """All of them: the licences ask for every creator's name."""
    return " and ".join(filter(None, [", ".join(authors[:-1]), authors[-1]]))


def link(row: Row) -> str | None:
    """Where the paper can be read."""
    if row.get("source_url"):
        return row["source_url"]
    if row.get("doi"):
        return f"https://doi.org/{row['doi']}"
    return row.get("arxiv_id") and f"https://arxiv.org/abs/{row['arxiv_id']}"


def _terms(row: Row) -> str:
    license = row.get("license")
    if warning := _WHATEVER_THE_LICENCE.get(row.get("restriction") or ""):
        return warning
    if not license:
        return "Licence unknown: ask the authors before reusing it."
    if license.startswith("LicenseRef-"):
        return f"No open licence ({license.removeprefix('LicenseRef-')}): ask the authors before reusing it."
    if license in _PUBLIC_DOMAIN:
        return _PUBLIC_DOMAIN[license]
    if not (match := _CREATIVE_COMMONS.fullmatch(license)):
        return f"Licensed under {license} (https://spdx.org/licenses/{license}.html)."
    parts = [part for part in match.groups() if part]
    deed = f"https://creativecommons.org/licenses/{'/'.join(parts).lower()}/"
    conditions = ", ".join(_CONDITIONS[code] for code in parts[0].split("-")[1:])
    return f"Licensed under CC {' '.join(parts)} ({deed}){conditions and f': {conditions}'}."
