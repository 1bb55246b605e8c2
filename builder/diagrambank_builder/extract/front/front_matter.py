"""Read what a paper's first page says about the paper."""

import re
from collections.abc import Sequence
from itertools import takewhile

from diagrambank_builder.extract.front.authors import is_anonymous, read_authors
from diagrambank_builder.extract.front.copyright import read_license
from diagrambank_builder.extract.front.notices import is_submitted_to, read_arxiv_stamp, read_doi, read_venue
from diagrambank_builder.extract.layout.blocks import (
    ABSTRACT,
    ends_sentence,
    gather_blocks,
    is_bold,
    join_rows,
)
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.template import LONG_LINE, Template
from diagrambank_builder.extract.model import Front
from diagrambank_builder.extract.pdf.geometry import Box
from diagrambank_builder.extract.pdf.page import Line
from diagrambank_builder.extract.pdf.spans import RAISED, read_bare_lines
from diagrambank_builder.extract.text.words import Speller

_LAST_NOTE = re.compile(r"(?<=[A-Za-z)]\.) ?[\d*∗†]$")
_AFTER_ABSTRACT = re.compile(
    r"(?:(?:1|I)\.?\s*)?introduction\s*$|key\s?words?\b|index terms|ccs concepts|additional key|acm reference"
    r"|(?:code|date|correspondence|project(?: page)?|website|github):|contents$|©"
    r"|(?:1|I)\.? +(?-i:[A-Z])[^.]{3,45}$",
    re.IGNORECASE,
)


def read_front(layouts: Sequence[Layout], lines: list[Line], template: Template, speller: Speller) -> Front:
    """`lines` are the first page's, from before its header, footer and stamp were taken out."""
    first = layouts[0]
    bare = read_bare_lines(first.page)
    title = _title(bare, first)
    under = max((row.base for row in title), default=0)
    abstract = _abstract(layouts[:2], under)
    on_first = [row for row in abstract if any(row in block.rows for block in first.blocks)]
    sections = [
        line for line in bare if _AFTER_ABSTRACT.match(line.text) and line.base > under + 4 * line.size
    ]
    after_authors: list[Box] = [*on_first, *first.figures.values(), *sections]
    end = min((box.y0 for box in after_authors if box.y0 > under), default=first.page.box.y1 / 2)
    notices = [
        speller.join(row.text for row in rows) for rows in _small_print(first, lines, on_first, template)
    ]
    arxiv_id, arxiv_year = read_arxiv_stamp([line.text for line in lines if line.turn])
    venue, year = read_venue(notices)
    byline = [line for line in bare if under + 2 < line.base < end] if title else []
    # Some templates print their final imprint on an anonymous submission too.
    under_review = venue and (is_submitted_to(venue, notices) or is_anonymous(byline))
    summary = speller.join(row.text for row in abstract)
    heading = ABSTRACT.match(summary)
    return Front(
        title=speller.join(RAISED.sub(_unless_a_note, row.text) for row in title).strip(" *∗†‡⋆") or None,
        authors=read_authors(byline),
        abstract=_LAST_NOTE.sub("", summary[heading.end() if heading else 0 :]) or None,
        venue=venue,
        year=year or arxiv_year,
        decision_text="Under review" if under_review else None,
        doi=read_doi(notices),
        arxiv_id=arxiv_id,
        license=read_license(notices),
    )


def _title(lines: list[Line], first: Layout) -> list[Line]:
    """The first run of rows in the largest type in the upper half of the page, with any subtitle."""
    height = first.page.box.height
    figures = [box for box in first.figures.values() if box.y0 > 0.15 * height]
    rows = [
        row for row in join_rows(lines) if row.base < height / 2 and not any(b.holds(row) for b in figures)
    ]
    rows.sort(key=lambda row: round(row.base))
    largest = max((row.size for row in rows if sum(map(str.isalpha, row.text)) > 7), default=0)
    title: list[Line] = []
    for row in rows:
        if title and row.base - title[-1].base > 2.1 * largest:
            break
        subtitle = title and title[-1].text.endswith(":") and row.size > 0.7 * largest
        if abs(row.size - (title[-1].size if title else largest)) < 0.03 * largest or subtitle:
            if (
                title
                and is_bold(title[-1])
                and not is_bold(row)
                and row.base - title[-1].base > 1.5 * largest
            ):
                break
            title.append(row)
    return title if len(title) <= 6 else []


def _unless_a_note(raised: re.Match[str]) -> str:
    """The 2 of "R²-Net" belongs to a title, and a footnote's dagger does not."""
    return raised[1] if raised[1].strip().isalnum() else ""


def _abstract(layouts: Sequence[Layout], under: float) -> list[Line]:
    """From the word "Abstract" or, where a template prints none, from the first paragraph under the title."""
    blocks = [
        block
        for layout in layouts
        for block in layout.blocks
        if not block.label and not any(box.holds(block) for box in layout.figures.values())
    ]
    rows = [row for block in blocks for row in block.rows]
    headed = next((i for i, row in enumerate(rows) if row.text[0] in "AS" and ABSTRACT.match(row.text)), None)
    if headed is not None:
        heading = rows[headed]
        alone = ABSTRACT.fullmatch(heading.text)
        return [heading, *_same_setting(rows[headed + 1 :])] if alone else _same_setting(rows[headed:])
    rows = [row for block in blocks if block in layouts[0].blocks for row in block.rows]
    for index, row in enumerate(takewhile(lambda row: not _AFTER_ABSTRACT.match(row.text), rows)):
        if row.base > under and _reads_as_sentence(row):
            return found if len(found := _same_setting(rows[index:])) > 2 else []
    return []


def _reads_as_sentence(row: Line) -> bool:
    words = row.text.split()
    return len(words) > 6 and "@" not in row.text and sum(map(str.islower, words)) > 0.55 * len(words)


def _same_setting(rows: list[Line]) -> list[Line]:
    """The rows that carry on in the size and measure of the first, past footnotes and up to a heading."""
    rows = list(takewhile(lambda row: not _AFTER_ABSTRACT.match(row.text), rows))
    start = next((i for i, row in enumerate(rows) if len(row.text) >= 0.7 * LONG_LINE), len(rows))
    kept = rows[start : start + 1]
    for row in rows[start + 1 : start + 200]:
        last, model = kept[-1], kept[min(1, len(kept) - 1)]
        em = model.size
        step = (row.base - last.base) / em
        if 0.8 < step < 1.3 and row.shares_x(model) and (row.size < 1.1 * em or len(kept) == 1):
            kept.append(row)
        elif (
            abs(row.size - em) < 0.05 * em
            and row.width < model.width + 2 * em
            and is_bold(row) <= is_bold(model)
        ):
            next_paragraph = 0 < step < 2.7 and abs(row.x0 - model.x0) < 2.2 * em
            next_column = step < 0 and abs(row.width - model.width) < 3 and last.x1 > model.x1 - 3
            if ends_sentence(last) and not next_paragraph and not next_column:
                break
            kept += [row] if next_paragraph or row.width > 0.8 * model.width or ends_sentence(row) else []
        elif row.size > 0.95 * em and (ends_sentence(last) or "/" in last.text):
            break
    return kept


def _small_print(
    first: Layout, lines: list[Line], abstract: list[Line], template: Template
) -> list[list[Line]]:
    """The blocks where templates put their notices: headers, footers and type smaller than the body's."""
    height = first.page.box.height
    content: list[Box] = [*first.figures.values(), *first.captions, *abstract]
    return [
        block.rows
        for block in gather_blocks(join_rows(lines), template)
        if not block.rows[0].turn
        and not any(box.holds(block.rows[0]) for box in content)
        and (block.size < 0.95 * template.size or block.y1 < 0.11 * height or block.y0 > 0.9 * height)
    ]
