"""Read a paper's venue, year, identifiers and licence from the small print of its first page."""

import re
from collections.abc import Sequence

# Longer names come before those that they contain.
_VENUES = {
    "TMLR": "Transactions on Machine Learning Research",
    "JMLR": "Journal of Machine Learning Research",
    "ICLR": "Conference on Learning Representations",
    "ICML": "International Conference on Machine Learning(?! and| for)",
    "NeurIPS": r"Neural Information Processing Systems|\bNIPS\b",
    "AISTATS": "Artificial Intelligence and Statistics",
    "UAI": "Uncertainty in Artificial Intelligence",
    "COLT": "Conference on Learning Theory",
    "COLM": "Conference on Language Modeling",
    "CoRL": "Conference on Robot Learning",
    "MLSys": "Machine Learning and Systems",
    "AAAI": "Association for the Advancement of Artificial Intelligence",
    "IJCAI": "International Joint Conference on Artificial Intelligence",
    "CVPR": "Computer Vision and Pattern Recognition",
    "ICCV": "International Conference on Computer Vision",
    "ECCV": "European Conference on Computer Vision",
    "WACV": "Applications of Computer Vision",
    "TACL": "Transactions of the Association for Computational Linguistics",
    "NAACL": "(?:North American|Americas) Chapter of the Association",
    "EACL": "European Chapter of the Association",
    "EMNLP": "Empirical Methods in Natural Language Processing",
    "COLING": "International Conference on Computational Linguistics",
    "ACL": "Annual Meeting of the Association for Computational Linguistics",
}
# How templates word it. "An earlier version appeared at…" is an author's note about another paper.
_IMPRINT = re.compile(
    r"(?:^|(?<=[.>] ))(?:Published (?:as|in|at)|Under review|Submitted to|Accepted (?:as|at|for|to)|Workshop track"
    r"|Proceedings of|Findings of|Transactions of|Journal of|\d+ ?(?:st|nd|rd|th) (?:\w+ )?(?:Conference|Workshop)"
    r"|The [\w-]+ AAAI|This \w+ (?:[Ww]orkshop )?paper is the Open Access|20\d\d IEEE|Copyright (?:©|c ?[⃝○]) ?\d{4}, Assoc"
    r"|[A-Z]{4} 20\d\d Submission).{0,220}"
)
_ACM_IMPRINT = re.compile(r"(?:^|\. )([A-Z][A-Za-z-]{1,11}) ?[’'](\d\d), [A-Z][a-z]+\.? \d")
_YEAR = re.compile(r"(?<![\d–-])(?:19[89]|20[0-9])\d(?![\d–-])")
_ARXIV = re.compile(r"arXiv:((?:[a-z-]+(?:\.[A-Z]{2})?/)?(\d\d)\d\d\.?\d{3,5})(?:v\d+)?\b")
_DOI = re.compile(r"(?:doi\.org/|\bdoi:? ?|Digital Object Identifier:? )(10\.\d{4,9}/[^\s,]+)", re.IGNORECASE)
_OTHER_WORK = re.compile(
    r"\b(?:data(?:sets?|base)?|code(?:base)?|software|models?|weights|corpus|benchmark|repository|github|zenodo"
    r"|figures?|images?|photos?|icons?|logos?|supplement\w*|(?:earlier|previous|preliminary|extended) version)\b",
    re.IGNORECASE,
)


def read_venue(notices: Sequence[str]) -> tuple[str | None, int | None]:
    for notice in notices:
        if acm := _ACM_IMPRINT.search(notice):
            return (
                (None, None)
                if acm[1] == "Conference"
                else (acm[1], 2000 + int(acm[2]) - 100 * (acm[2] > "70"))
            )
        for imprint in (match[0] for match in _IMPRINT.finditer(notice)):
            for short, long in _VENUES.items():
                if re.search(rf"\b{short}\b|{long}", imprint):
                    year = _YEAR.search(imprint)
                    workshop = " Workshop" if "workshop" in imprint.lower() else ""
                    return short + workshop, int(year[0]) if year else None
    return None, None


def read_arxiv_stamp(sideways: Sequence[str]) -> tuple[str | None, int | None]:
    """The id in arXiv's stamp, and the year of the paper's first version."""
    for text in sideways:
        if stamp := _ARXIV.match(text):
            return stamp[1], 2000 + int(stamp[2]) - 100 * (stamp[2] > "90")
    return None, None


def read_doi(notices: Sequence[str]) -> str | None:
    """The one DOI that the publisher printed. A link in an author's footnote is not it, nor is a placeholder."""
    found = {
        match[1].rstrip(".;)")
        for notice in notices
        for match in _DOI.finditer(notice)
        if not _OTHER_WORK.search(notice[max(0, match.start() - 60) : match.end()])
        and (
            (match.start() < 40 and notice[:4].lower() in ("http", "doi:", "doi ", "digi"))
            or _PUBLISHER.search(notice)
        )
    }
    real = [doi for doi in found if not re.search(r"(?i)xxx|nnn|0000000|1122445|\.doi$", doi)]
    return real[0] if len(real) == 1 else None


_PUBLISHER = re.compile(r"©|Copyright|ISBN|ISSN|Digital Object Identifier|\(20\d\d\) \d+[:,]")
_GRANT = re.compile(
    r"(?:^|[.)] |\d )This (?:work|article|paper) is (?:licen[sc]ed|distributed|published|made available) under"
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
_DOUBT = re.compile(
    r"all rights reserved|\bexcept|\bexclud|\bnot\b|\bIGO\b|\d\.\d/[a-z]{2,3}\b(?!\.)", re.IGNORECASE
)


def read_license(notices: Sequence[str]) -> str | None:
    """The SPDX id of the Creative Commons licence that the paper says it is under. Any doubt gives None."""
    grants = [notice for notice in notices if _GRANT.search(notice) and _ATTRIBUTION.search(notice)]
    text = " ".join(grants)
    versions = set(_VERSION.findall(text))
    if len(versions) != 1 or _OTHER_WORK.search(text) or _DOUBT.search(text):
        return None
    # A notice can be cut in two, so a restriction counts wherever in the small print it stands.
    terms = [term for term, words in _TERMS.items() if any(map(words.search, notices))]
    if any(not _TERMS[term].search(text) for term in terms) or {"ND", "SA"} <= set(terms):
        return None
    return "-".join(["CC-BY", *terms, versions.pop()])
