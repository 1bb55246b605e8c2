"""One name for each venue however it is spelt, or a holdout would train on the venue that it tests on."""

import re

from diagrambank_builder.extract.front.venue.catalogue import (
    MEETING,
    journal_name,
    known_acronym,
    known_journal,
    meeting_name,
    spelt_out_meeting,
)
from diagrambank_builder.extract.front.venue.years import full_year, year_in

_LONGEST = 500  # letters; longer text is no venue's name, and is left as it is
_DATED = re.compile(r"(.*?\w)\W*(?:((?:19|20)\d\d)|['’](\d\d))\W*")
_DASH = re.compile(r" (?:–|--?) ")  # "Computer Vision – ECCV"
_SUBMITTED = re.compile(r"(submitted|under review) (?:to|at|for|in) (.+)", re.IGNORECASE)
_PREPRINT = re.compile(r"(?:arxiv(?: preprint)?|corr)\b\D*(\d{4}\.\d{4,5})?.*", re.IGNORECASE)


def venue_columns(written: str) -> dict[str, str]:
    """`NIPS'17` is NeurIPS in 2017. A preprint server is no venue, but may give the paper's id."""
    if len(written) > _LONGEST:
        return {"venue": written}
    if preprint := _PREPRINT.fullmatch(written):
        return {"arxiv_id": preprint[1]} if preprint[1] else {}
    if submission := _SUBMITTED.fullmatch(written):
        return venue_columns(submission[2]) | {"decision_text": submission[1]}
    dated = _DATED.fullmatch(written)
    year = dated and (dated[2] or str(full_year(dated[3])))
    year = year or (MEETING.search(written) and str(year_in(written) or ""))
    return {"venue": _one_name(dated[1] if dated else written)} | ({"year": year} if year else {})


def is_findings(written: str) -> bool:
    """Such a paper has its conference's venue, but must not be credited to the conference itself."""
    return written.lower().startswith("findings of ")


def _one_name(name: str) -> str:
    if known := known_acronym(name) or known_journal(name) or known_acronym(_DASH.split(name)[-1]):
        return known
    if MEETING.search(name):
        meeting = meeting_name(name)
        return meeting if meeting and not (" " in meeting and name.startswith(f"{meeting},")) else name
    # Any other words, as in "NeurIPS Datasets", are the user's own distinction.
    return spelt_out_meeting(name) or (journal_name(name) if len(name) > 20 else name)
