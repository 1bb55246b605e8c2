"""Read a paper's venue, year and identifiers from the small print of its first page."""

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
    r"(?:^|(?<=[.>] ))(?:Published (?:as|in|at)|Under review|Submitted to|Accepted (?:as|at|for|to)"
    r"|Workshop track|Proceedings of|Findings of|Transactions of|Journal of|20\d\d IEEE|The [\w-]+ AAAI"
    r"|\d+ ?(?:st|nd|rd|th) (?:\w+ )?(?:Conference|Workshop)|[A-Z]{4} 20\d\d Submission"
    r"|This \w+ (?:[Ww]orkshop )?paper is the Open Access|Copyright (?:©|c ?[⃝○]) ?\d{4}, Assoc).{0,220}"
)
_SUBMITTED = re.compile(r"Under review|Submitted to|[A-Z]{4} 20\d\d Submission")
_ACM_IMPRINT = re.compile(r"(?:^|\. )([A-Z][A-Za-z-]{1,11}) ?[’'](\d\d), [A-Z][a-z]+\.? \d")
_YEAR = re.compile(r"(?<![\d–-])(?:19[89]|20[0-9])\d(?![\d–-])")
_ARXIV = re.compile(r"arXiv:((?:[a-z-]+(?:\.[A-Z]{2})?/)?(\d\d)\d\d\.?\d{3,5})(?:v\d+)?\b")
_DOI = re.compile(r"(?:doi\.org/|\bdoi:? ?|Digital Object Identifier:? )(10\.\d{4,9}/[^\s,]+)", re.IGNORECASE)
_PUBLISHER = re.compile(
    r"^(?i:http\S*doi\.org|doi)|©|Copyright|ISBN|ISSN|Digital Object Ident|\(20\d\d\) \d+[:,]"
)
_PLACEHOLDER = re.compile(r"xxx|nnn|0000000|1122445|\.doi$", re.IGNORECASE)
# A notice with one of these words may be about something that only comes with the paper.
OTHER_WORK = re.compile(
    r"\b(?:data(?:sets?|base)?|code(?:base)?|software|models?|weights|corpus|benchmark|repository|github"
    r"|zenodo|figures?|images?|photos?|icons?|logos?|supplement\w*"
    r"|(?:earlier|previous|preliminary|extended) version)\b",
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


def is_submitted_to(venue: str, notices: Sequence[str]) -> bool:
    """Whether the imprint that names the venue says that the paper is under review there."""
    imprints = (match[0] for notice in notices for match in _IMPRINT.finditer(notice))
    return any(_SUBMITTED.match(imprint) and read_venue([imprint])[0] == venue for imprint in imprints)


def read_arxiv_stamp(sideways: Sequence[str]) -> tuple[str | None, int | None]:
    """The id in arXiv's stamp, and the year of the paper's first version."""
    for text in sideways:
        if stamp := _ARXIV.match(text):
            return stamp[1], 2000 + int(stamp[2]) - 100 * (stamp[2] > "90")
    return None, None


def read_doi(notices: Sequence[str]) -> str | None:
    """The one DOI that the publisher printed, rather than a link in an author's footnote."""
    found = {
        match[1].rstrip(".;)")
        for notice in filter(_PUBLISHER.search, notices)
        for match in _DOI.finditer(notice)
        if not OTHER_WORK.search(notice[max(0, match.start() - 60) : match.end()])
    }
    real = [doi for doi in found if not _PLACEHOLDER.search(doi)]
    return real[0] if len(real) == 1 else None
