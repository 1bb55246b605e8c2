"""The part of an author's draft that says how their method works."""

import re
from itertools import dropwhile, takewhile
from pathlib import Path

from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_builder.extract.reader import read_paper
from diagrambank_builder.extract.text.sections import Sections
from diagrambank_common.errors import UserError
from diagrambank_search.query.request import MAX_CHARACTERS

_OPENING = re.compile(r"(?i)abstract|introduction")
_BACKGROUND = re.compile(r"(?i)related|background|prelim|prior work|previous work|notation")
_FINDINGS = re.compile(r"(?i)experiment|result|evaluation|empirical|discussion|conclu|references|acknowledg")


def method_of(pdf: Path) -> str:
    """Authors name it freely, so it is what lies between introduction and findings, less background."""
    if isinstance(paper := read_paper(pdf, Settings()), Skip):
        raise UserError(f"cannot read {pdf}: {paper.detail}")
    sections = Sections(paper.layouts, paper.template, paper.speller, ())
    titles = {heading: heading.rows[0].text for heading in [*sections.blocks][1:]}  # the front has no heading
    body = dropwhile(lambda heading: not _OPENING.search(titles[heading]), titles)
    own = [h for h in [*body] or titles if not (_OPENING.search(titles[h]) or _BACKGROUND.search(titles[h]))]
    method = [*takewhile(lambda heading: not _FINDINGS.search(titles[heading]), own)]
    stand_in = [heading for heading, title in titles.items() if "introduction" in title.lower()]
    paragraphs = (text for heading in method or stand_in for _, text in sections.paragraphs(heading))
    return "\n\n".join(paragraphs)[:MAX_CHARACTERS]
