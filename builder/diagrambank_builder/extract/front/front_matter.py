"""Read what a paper says about itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from diagrambank_builder.extract.front.copyright import read_license
from diagrambank_builder.extract.front.heading.abstract import (
    AFTER_ABSTRACT,
    abstract_heading,
    abstract_text,
    find_abstract,
)
from diagrambank_builder.extract.front.heading.authors import is_anonymous, read_authors
from diagrambank_builder.extract.front.heading.cover import count_covers
from diagrambank_builder.extract.front.heading.names import letters
from diagrambank_builder.extract.front.heading.spans import read_bare_lines
from diagrambank_builder.extract.front.heading.title import find_title, title_text
from diagrambank_builder.extract.front.identifiers import read_arxiv_stamp, read_doi
from diagrambank_builder.extract.front.properties import Properties, read_properties
from diagrambank_builder.extract.front.small_print import (
    SmallPrint,
    read_closing_notices,
    read_cover,
    read_running_heads,
    read_small_print,
)
from diagrambank_builder.extract.front.venue.imprint import Imprint, is_sample, read_imprint
from diagrambank_builder.extract.front.venue.years import copyright_year, dated_year
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.model import Front
from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.page import Line
from diagrambank_builder.extract.text.words import Speller

_TITLE_PAGE = 40  # lines at most, on a page that holds nothing but its heading


@dataclass
class _Heading:
    title: list[Line]
    byline: list[Line]
    abstract: list[Line]


def read_front(layouts: Sequence[Layout], lines: list[Line], template: Template, speller: Speller) -> Front:
    """`lines` are the first page's, from before its header, footer and stamp were taken out."""
    stated = read_properties(layouts[0].page.document)
    covers = count_covers(layouts, template.size)
    own, first = layouts[covers:], layouts[covers]
    heads = read_running_heads(own[1:3])
    heading = _find_heading(own, template, stated, heads)
    title = title_text(heading.title, stated.title, speller)
    on_first = _rows_on(first, heading.abstract)
    own_lines = [*first.heads, *first.page.lines] if covers else lines
    printed = read_small_print(first, own_lines, heading.title, on_first, template, speller)
    printed.margins += [h for h in heads if letters(h) not in letters(title or "")]
    if covers:
        printed.notes += read_cover(layouts[0], speller)
    # Properties that have the page's title were written for this paper, and not left by its template.
    trusted = stated if title and letters(title) == letters(stated.title) else Properties()
    imprint = read_imprint(printed.margins, printed.notes) or _stated_imprint(trusted)
    arxiv_id, arxiv_year = read_arxiv_stamp([line.text for line in lines if line.turn])
    # Some templates print their final imprint on an anonymous submission too.
    under_review = imprint and (imprint.submitted or is_anonymous(heading.byline))
    prose = " ".join(line.text for layout in own[:2] for line in layout.page.lines)
    linked = [*printed.linked_dois, *filter(None, [stated.doi])]
    return Front(
        title=title,
        authors=read_authors(heading.byline, stated.authors, prose),
        abstract=abstract_text(heading.abstract, speller),
        venue=imprint.venue if imprint else None,
        year=_year(imprint, printed, arxiv_year, heading.byline),
        decision_text="Under review" if under_review else None,
        doi=read_doi(printed.margins, printed.notes, linked) or trusted.doi,
        arxiv_id=arxiv_id,
        license=read_license(printed.notices, read_closing_notices(own[1:][-3:], speller)),
    )


def _find_heading(
    layouts: Sequence[Layout], template: Template, stated: Properties, heads: list[str]
) -> _Heading:
    first = layouts[0]
    bare = read_bare_lines(first.page, _heading_bottom(first))
    journal = read_imprint(heads, [])
    title = find_title(bare, first, template.size, stated.title, journal.venue if journal else "")
    under = max((row.base for row in title), default=0)
    abstract = find_abstract(layouts[:2], under)
    sections = [
        line for line in bare if AFTER_ABSTRACT.match(line.text) and line.base > under + 4 * line.size
    ]
    # Some journals have keywords and dates in a column beside the whole heading.
    sections = [
        line for line in sections if line.size > 0.8 * template.size or any(map(line.shares_x, title))
    ]
    after_authors: list[Box] = [*_rows_on(first, abstract[:3]), *first.figures.values(), *sections]
    end = min((box.y0 for box in after_authors if box.y0 > under), default=first.page.box.y1)
    return _Heading(title, [line for line in bare if under + 2 < line.base < end] if title else [], abstract)


def _rows_on(layout: Layout, rows: list[Line]) -> list[Line]:
    return [row for row in rows if any(row in block.rows for block in layout.blocks)]


def _heading_bottom(first: Layout) -> float:
    """How far down the page to read closely, which is slow."""
    lines, height = [line for line in first.page.lines if not line.turn], first.page.box.height
    high = [line for line in lines if line.base < height / 2 and len(line.text) > 7]
    largest = max(high, key=lambda line: line.size, default=None)
    under = largest.base + 2 * largest.size if largest else 0
    ends = (
        line.base - 0.5 * line.size for line in lines if line.base > under and abstract_heading(line.text)
    )
    return min(ends, default=height if len(lines) < _TITLE_PAGE else 0.55 * height)


def _stated_imprint(stated: Properties) -> Imprint | None:
    """A year before the file was made is one that its publisher did not bring up to date."""
    imprint = read_imprint([stated.source], [])
    if imprint and imprint.year and imprint.year < (stated.created or 0):
        return Imprint(imprint.venue, None)
    return imprint


def _year(imprint: Imprint | None, printed: SmallPrint, arxiv: int | None, byline: list[Line]) -> int | None:
    """A template whose venue was never filled in has a sample year too."""
    notices = [] if any(map(is_sample, printed.notices)) else printed.notices
    dated = dated_year([*(line.text for line in byline), *notices])
    if imprint and not imprint.submitted:
        return imprint.year or copyright_year(notices) or dated or arxiv
    return (imprint and imprint.year) or arxiv or copyright_year(notices) or dated
