"""Lay out every page of a PDF: first its text, which reveals the template, and then its figures."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pymupdf

from diagrambank_builder.extract.captions.choice import (
    add_doubtful_captions,
    drop_false_captions,
    drop_idle_captions,
    drop_panel_titles,
)
from diagrambank_builder.extract.captions.credits import add_credits
from diagrambank_builder.extract.captions.legends import complete_legends
from diagrambank_builder.extract.captions.parted import adopt_pictures, join_by_number, join_overleaf
from diagrambank_builder.extract.front.front_matter import read_front
from diagrambank_builder.extract.front.volume import refuse_volume
from diagrambank_builder.extract.layout.blocks import gather_blocks, join_rows
from diagrambank_builder.extract.layout.furniture import strip_margins, strip_running_heads
from diagrambank_builder.extract.layout.page_layout import Layout, drop_hidden_text, find_figures
from diagrambank_builder.extract.layout.stationery import Stationery, strip_watermarks
from diagrambank_builder.extract.layout.template import Template, learn_template
from diagrambank_builder.extract.model import Front, Problem, Settings, Skip
from diagrambank_builder.extract.pdf.document import open_pdf
from diagrambank_builder.extract.pdf.marks import read_marks
from diagrambank_builder.extract.pdf.page import PDF_ERRORS, Page, read_page
from diagrambank_builder.extract.pdf.scans import is_scan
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


@contextmanager
def _no_collection() -> Iterator[None]:
    """Lines and marks are many and form no cycles, so Python's collector would only search them in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_no_collection()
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
    strip_watermarks(pages, template)
    stationery = Stationery(pages, template)
    layouts = [
        Layout(p, gather_blocks(join_rows(p.lines), template), heads[p.number], stationery) for p in pages
    ]
    problems += _find_figures(layouts, template)
    scans = (is_scan(page, stationery.all_marks(page)) for page in pages[-3:])
    if not any(layout.figures for layout in layouts) and all(scans):
        return _SCANNED
    front = read_front(layouts, first_lines, template, speller)
    return Paper(document.page_count, front, layouts, template, speller, problems)


def _find_figures(layouts: list[Layout], template: Template) -> list[Problem]:
    """Settle which blocks are captions, and give each its figure. Returns the pages that were lost."""
    lost: dict[int, Problem] = {}

    def on_each_page(step: Callable[[Layout, Template], None]) -> None:
        for layout in layouts:
            try:
                if layout.captions and layout.page.number not in lost:
                    step(layout, template)
            except PDF_ERRORS as error:
                lost[layout.page.number] = Problem("bad_page", layout.page.number, None, str(error))
                layout.marks = []

    on_each_page(drop_hidden_text)
    add_doubtful_captions(layouts, template)
    on_each_page(complete_legends)
    drop_false_captions(layouts, template)
    drop_panel_titles(layouts)
    on_each_page(find_figures)
    adopt_pictures(layouts, template)
    join_by_number(layouts)
    drop_idle_captions(layouts)
    join_overleaf(layouts, template)
    for layout in layouts:
        add_credits(layout)
    return list(lost.values())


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
