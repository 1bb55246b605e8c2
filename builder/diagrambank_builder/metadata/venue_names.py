"""One name for each venue however it is spelt, or a holdout would train on the venue that it tests on."""

import re

from diagrambank_builder.extract.front.notices import read_venue

_DATED = re.compile(r"(.*?\w)\W*(?:((?:19|20)\d\d)|['’](\d\d))\W*")
_SPELT_OUT = re.compile(r"\b(conference|proceedings|advances|transactions|journal|meeting)\b", re.IGNORECASE)
_SUBMITTED = re.compile(r"(submitted|under review) (?:to|at|for|in) (.+)", re.IGNORECASE)
_PREPRINT = re.compile(r"(?:arxiv(?: preprint)?|corr)\b\D*(\d{4}\.\d{4,5})?.*", re.IGNORECASE)


def venue_columns(written: str) -> dict[str, str]:
    """`NIPS'17` is NeurIPS in 2017. A preprint server is no venue, but may give the paper's id."""
    if preprint := _PREPRINT.fullmatch(written):
        return {"arxiv_id": preprint[1]} if preprint[1] else {}
    if submission := _SUBMITTED.fullmatch(written):
        return venue_columns(submission[2]) | {"decision_text": submission[1]}
    dated = _DATED.fullmatch(written)
    name = dated[1] if dated else written
    # Any other words, as in "NeurIPS Datasets", are the user's own distinction.
    if " " not in name or _SPELT_OUT.search(name):
        known = read_venue([f"Published in {name.upper() if ' ' not in name else name}"])[0]
        name = known if known and (" " in name or name.isalpha()) else name
    year = dated and (dated[2] or f"{19 if dated[3] > '70' else 20}{dated[3]}")
    return {"venue": name} | ({"year": year} if year else {})
