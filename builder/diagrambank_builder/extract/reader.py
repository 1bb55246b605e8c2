"""Lay out every page of a PDF: first its text, which reveals the template, and then its figures."""

from dataclasses import dataclass
from pathlib import Path

import pymupdf

from diagrambank_builder.extract.front.front_matter import read_front
from diagrambank_builder.extract.front.volume import refuse_volume
from diagrambank_builder.extract.layout.blocks import gather_blocks, join_rows
from diagrambank_builder.extract.layout.furniture import strip_margins, strip_running_heads
from diagrambank_builder.extract.layout.page_layout import (
    Layout,
    drop_false_captions,
    drop_idle_captions,
    find_figures,
)
from diagrambank_builder.extract.layout.template import Template, learn_template
from diagrambank_builder.extract.model import Front, Problem, Settings, Skip
from diagrambank_builder.extract.pdf.document import open_pdf
from diagrambank_builder.extract.pdf.page import PDF_ERRORS, Page, is_scan, read_marks, read_page
from diagrambank_builder.extract.text.words import Speller

_SCANNED = Skip("scanned", "its pages are pictures: use the PDF that the paper was typeset as")


@dataclass
class Paper:
    pages: int
    front: Front
    layouts: list[Layout]
    template: Template
    speller: Speller
    problems: list[Problem]


def read_paper(path: Path, settings: Settings) -> Paper | Skip:
    document = open_pdf(path, settings)
    if isinstance(document, Skip):
        return document
    try:
        return _read_document(document)
    except PDF_ERRORS as error:
        return Skip("corrupt", f"it cannot be read ({error})")


def _read_document(document: pymupdf.Document) -> Paper | Skip:
    pages, problems = _read_pages(document)
    if not pages:
        return Skip("corrupt", f"no page can be read ({problems[0].detail})")
    if volume := refuse_volume(pages):
        return volume
    first_lines = list(pages[0].lines)
    speller = Speller([line.text for page in pages for line in page.lines])
    heads = strip_running_heads(pages)
    if not any(page.lines for page in pages):
        return _textless(document, pages)
    template = learn_template(pages)
    strip_margins(pages, template)
    layouts = [Layout(p, gather_blocks(join_rows(p.lines), template), heads[p.number]) for p in pages]
    drop_false_captions(layouts)
    for layout in layouts:
        try:
            if layout.captions:
                find_figures(layout, template)
        except PDF_ERRORS as error:
            problems.append(Problem("bad_page", layout.page.number, None, str(error)))
    if not any(layout.figures for layout in layouts) and all(is_scan(p, read_marks(p)) for p in pages[-3:]):
        return _SCANNED
    drop_idle_captions(layouts)
    front = read_front(layouts, first_lines, template, speller)
    return Paper(document.page_count, front, layouts, template, speller, problems)


def _textless(document: pymupdf.Document, pages: list[Page]) -> Skip:
    if any(map(read_marks, pages)):
        return _SCANNED
    if document.is_repaired or pymupdf.TOOLS.mupdf_warnings():
        return Skip("corrupt", "its pages are damaged: download it again")
    return Skip("empty", "its pages are blank")


def _read_pages(document: pymupdf.Document) -> tuple[list[Page], list[Problem]]:
    pages, problems = [], []
    for number in range(1, document.page_count + 1):
        try:
            pages.append(read_page(document, number))
        except PDF_ERRORS as error:
            problems.append(Problem("bad_page", number, None, str(error)))
    return pages, problems
