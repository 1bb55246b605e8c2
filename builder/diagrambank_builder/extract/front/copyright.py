"""Read a paper's own Creative Commons notice. A wrong answer publishes images, so any doubt gives none."""

import re
from collections.abc import Sequence

from diagrambank_builder.extract.model import UNVERSIONED

# A notice with one of these words may be about something that only comes with the paper.
OTHER_WORK = re.compile(
    r"\b(?:data(?:sets?|base)?|code(?:base)?|software|models?|weights|corpus|benchmark|repository|github"
    r"|zenodo|assets?|artifacts?|figures?|images?|photos?|icons?|logos?|supplement\w*|templates?"
    r"|(?:earlier|previous|preliminary|extended) version)\b",
    re.IGNORECASE,
)
CREATIVE_COMMONS = re.compile(r"Creative ?Commons|CC[ -]BY\b", re.IGNORECASE)
_HOLDER = r"(?:©|Copyright|c ?[⃝○])"
_UNDER = r"(?:licen[sc]ed|distributed|published|released|(?:made )?available) under"
_GRANT = re.compile(
    rf"(?:^|{_HOLDER}.{{0,300}}[.)\d] )(?:(?i:Open Access)[.:]? )?This (?:open[ -]access )?"
    rf"(?:work|article|paper|chapter) is {_UNDER}"
    r"|This (?:article )?is an (?i:open[ -]access) (?:article|paper),? "
    r"(?:distributed |licen[sc]ed |published )?under"
    rf"|{_HOLDER}.{{0,400}}?(?:[.;] Licen[sc]e: CC|; licensed under|\. Use permitted under"
    rf"|\. (?:Distributed|Licensed|Published) under|\. It is {_UNDER})"
    r"|^Published by [\w ]{3,60} under the terms of|^(?:Original c|C)ontent from this work may be used under"
)
_ATTRIBUTION = re.compile(
    r"Creative ?Commons (?:Licen[sc]e )?(?:Attribution|BY\b)|CC[ -]BY\b|creativecommons\.org/licenses/by",
    re.I,
)
# Publishers' standard sentences, which take nothing from the licence of the paper itself.
_STANDARD = re.compile(
    r"The images or other third[ -]party material in this \w+ are included in the \w+[’']s Creative Commons"
    r" licen[sc]e, unless indicated otherwise in (?:a|the) credit line(?: to the material)?[.;]"
    r"|If (?:the )?material is not included (?:in|under) the [^.]{0,300}copyright holder\."
    r"|The Creative Commons Public Domain Dedication waiver \([^()]{0,90}\)"
    r" applies to the data made available in this article,"
    r" unless otherwise stated(?: in a credit line to the data)?\."
    r"|You do not have permission under this licen[sc]e to share adapted material"
    r"|is permitted which does not comply with these terms|\(which was not certified by peer review\)",
    re.IGNORECASE,
)
_VERSION = re.compile(r"(?<![\d.])([1-4]\.0|2\.5)(?!\.?\d)")
_TERMS = {
    "NC": re.compile(r"non\W*commercial|\bnc\b|bync", re.IGNORECASE),
    "ND": re.compile(r"no\W*deriv|\b(?:by|nc)?nd\b", re.IGNORECASE),
    "SA": re.compile(r"share\W*alike|\b(?:by|nc)?sa\b", re.IGNORECASE),
}
_QUALIFIED = re.compile(
    r"\bexcept|\bexclud|\bnot\b|\bembargo|\bmonths after|accepted manuscript", re.IGNORECASE
)
_RESERVED = re.compile(r"all rights reserved", re.IGNORECASE)
_PUBLISHERS_TERMS = re.compile(
    r"personal (?:or classroom )?use|exclusive licen[sc]e|\d{4} IEEE\b", re.IGNORECASE
)
# "3.0 Germany" and "3.0 IGO" are other licences.
_PORTED = re.compile(
    r"\d\.\d (?!International|Unported|Generic|Licen|Attribution|Public)[A-Z]|\d\.\d/[a-z]{2,3}\b"
)


def read_license(notices: Sequence[str], closing: Sequence[str] = ()) -> str | None:
    """The SPDX id of the licence that the first page's notices, or the `closing` ones, put the paper under.

    A notice with no version gives `LicenseRef-CC-BY-unversioned` or the like, which publishes nothing.
    """
    if not any(map(_is_grant, notices)) and any(map(_PUBLISHERS_TERMS.search, notices)):
        return None
    notices = [_STANDARD.sub("", notice) for notice in (*notices, *closing)]
    grants = list(filter(_is_grant, notices))
    text = " ".join(grants)
    versions = set(_VERSION.findall(text))
    if not grants or len(versions) > 1 or any(d.search(text) for d in (OTHER_WORK, _QUALIFIED, _PORTED)):
        return None
    terms = [term for term, words in _TERMS.items() if words.search(text)]
    # A notice can be cut in two, so a restriction anywhere else in the small print is a doubt.
    elsewhere = any(words.search(n) for term, words in _TERMS.items() if term not in terms for n in notices)
    if elsewhere or any(map(_RESERVED.search, notices)) or {"ND", "SA"} <= set(terms):
        return None
    family = "-".join(["CC-BY", *terms])
    return f"{family}-{versions.pop()}" if versions else f"LicenseRef-{family}{UNVERSIONED}"


def _is_grant(notice: str) -> bool:
    return bool(_ATTRIBUTION.search(notice) and _GRANT.search(notice))
