"""Read a paper's own Creative Commons notice. A wrong answer publishes images, so any doubt gives none."""

import re
from collections.abc import Sequence

from diagrambank_builder.extract.front.notices import OTHER_WORK

_GRANT = re.compile(
    r"(?:^|(?:©|Copyright).{0,300}[.)\d] )This (?:work|article|paper)"
    r" is (?:licen[sc]ed|distributed|published) under"
    r"|This (?:article )?is an open[ -]access article,? (?:distributed |licen[sc]ed )?under"
    r"|(?:©|Copyright|c ?[⃝○]).{0,400}?(?:[.;] Licen[sc]e: CC|; licensed under|\. Use permitted under)"
)
_ATTRIBUTION = re.compile(
    r"Creative ?Commons (?:Licen[sc]e )?Attribution|\bCC[ -]BY\b|creativecommons\.org/licenses/by", re.I
)
_VERSION = re.compile(r"(?<![\d.])([1-4]\.0|2\.5)(?!\.?\d)")
_TERMS = {
    "NC": re.compile(r"non\W*commercial|\bnc\b|bync", re.IGNORECASE),
    "ND": re.compile(r"no\W*deriv|\b(?:by|nc)?nd\b", re.IGNORECASE),
    "SA": re.compile(r"share\W*alike|\b(?:by|nc)?sa\b", re.IGNORECASE),
}
_QUALIFIED = re.compile(r"\bexcept|\bexclud|\bnot\b", re.IGNORECASE)
_RESERVED = re.compile(r"all rights reserved", re.IGNORECASE)
# "3.0 Germany" and "3.0 IGO" are other licences.
_PORTED = re.compile(
    r"\d\.\d (?!International|Unported|Generic|Licen|Attribution|Public)[A-Z]|\d\.\d/[a-z]{2,3}\b"
)


def read_license(notices: Sequence[str]) -> str | None:
    """The SPDX id of the licence that the first page's small print puts the paper under."""
    text = " ".join(notice for notice in notices if _GRANT.search(notice) and _ATTRIBUTION.search(notice))
    versions = set(_VERSION.findall(text))
    if len(versions) != 1 or any(doubt.search(text) for doubt in (OTHER_WORK, _QUALIFIED, _PORTED)):
        return None
    terms = [term for term, words in _TERMS.items() if words.search(text)]
    # A notice can be cut in two, so a restriction anywhere else in the small print is a doubt.
    elsewhere = any(words.search(n) for term, words in _TERMS.items() if term not in terms for n in notices)
    if elsewhere or any(map(_RESERVED.search, notices)) or {"ND", "SA"} <= set(terms):
        return None
    return "-".join(["CC-BY", *terms, versions.pop()])
