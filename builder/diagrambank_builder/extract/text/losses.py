"""Notice the figures that a paper must have, though none was found."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from diagrambank_builder.extract.layout.free_space import is_drawing
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.template import Template, long_lines
from diagrambank_builder.extract.model import Problem
from diagrambank_builder.extract.pdf.geometry import bands, union
from diagrambank_builder.extract.pdf.page import PDF_ERRORS
from diagrambank_builder.extract.text.context import Citation

_PAGES_SEARCHED = 30  # for pictures, starting from those with the least text


def never_captioned(citations: Sequence[Citation], captioned: Sequence[tuple[int, str]]) -> Iterator[Problem]:
    """The figures that the text cites, or that the captions' (page, name) count past, and that have none."""
    seen = {name for _, name in captioned}
    kinds = {"", *(name.rpartition(" ")[0] for name in seen)}  # "graph 2" is seldom a figure
    for citation in citations:
        for name in citation.numbers:
            if name not in seen and name.rpartition(" ")[0] in kinds:
                seen.add(name)
                detail = "the text cites it, but no caption has it"
                yield Problem("cited_not_found", citation.page, printed(name), detail)
    for page, name in captioned:
        stem = name.rstrip("0123456789")
        number = int(name[len(stem) :] or 0)
        skipped = [f"{stem}{n}" for n in range(max(number - 3, 1), number)]
        # An appendix can go on counting under its own letter.
        if any(earlier in seen for earlier in skipped) or (not stem and number < 4):
            for missing in (earlier for earlier in skipped if earlier not in seen):
                seen.add(missing)
                yield Problem("number_skipped", page, printed(missing), "the captions count past it")


def printed(name: str) -> str:
    return name[0].upper() + name[1:]


def uncaptioned_pictures(layouts: Sequence[Layout], template: Template) -> Iterator[Problem]:
    """For a paper with no figure: the first page with a picture, if it has any."""
    emptiest = sorted(layouts, key=lambda layout: len(long_lines(layout.page.lines)))[:_PAGES_SEARCHED]
    if pages := sorted(layout.page.number for layout in emptiest if _has_picture(layout, template.size)):
        detail = f"no figure was found, though there are pictures on {len(pages)} of its pages"
        yield Problem("no_captions", pages[0], None, f"{detail}: a caption needs a label such as Figure 1")


def _has_picture(layout: Layout, em: float) -> bool:
    """Larger than a logo, and not made of rules and shaded cells alone."""
    with suppress(*PDF_ERRORS):
        for band in bands(filter(is_drawing, layout.marks)):
            box = union(band)
            if box.height > 4 * em and box.width > 10 * em and not all(mark.plain for mark in band):
                return True
    return False
