"""The part of an author's draft that says how their method works."""

from pathlib import Path

from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_builder.extract.reader import read_paper
from diagrambank_builder.extract.text.sections import Sections
from diagrambank_common.errors import UserError
from diagrambank_search.query.request import MAX_CHARACTERS


def method_of(pdf: Path) -> str:
    if isinstance(paper := read_paper(pdf, Settings()), Skip):
        raise UserError(f"cannot read {pdf}: {paper.detail}")
    return Sections(paper.layouts, paper.template, paper.speller, ()).method_text()[:MAX_CHARACTERS]
