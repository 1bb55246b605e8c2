"""Gather the notices that templates and publishers print around a paper's text."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from diagrambank_builder.extract.front.copyright import CREATIVE_COMMONS, OTHER_WORK
from diagrambank_builder.extract.front.identifiers import DOI
from diagrambank_builder.extract.front.properties import link_targets
from diagrambank_builder.extract.layout.blocks import Block, gather_blocks, join_rows
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.geometry import Box, union
from diagrambank_builder.extract.pdf.page import Line, Page
from diagrambank_builder.extract.text.words import Speller, tidy

_LONGEST = 2_000  # letters of a notice; the wordiest licence has half as many
_OPENS_NOTICE = re.compile(r"©|c ?⃝|Copyright\b|(?i:doi\b|open access\b)|Proceedings of|Permission to |中图")
_OPENS_CLOSING = re.compile(
    r"©|c ?⃝|Copyright\b|(?i:open access\b)|This (?:article|paper|chapter|work) is |This is an (?i:open)"
)
_BROKEN_ADDRESS = re.compile(r"(?:https?:|doi\.|\b10\.\d{4}|(?i:doi):? ?10)\S*(?<=[/._:-])$")
_ADDRESS_GOES_ON = re.compile(r"(?!\d{4}-\d{3}[\dX]\b|97[89]-.*\$|https?:)(?:[a-z\d/]\S|[A-Z]+[.\d])")


@dataclass
class SmallPrint:
    margins: list[str] = field(default_factory=list)  # headers, footers and banners
    notes: list[str] = field(default_factory=list)  # footnotes and side columns
    linked_dois: list[str] = field(default_factory=list)

    @property
    def notices(self) -> list[str]:
        return self.margins + self.notes


def read_small_print(
    layout: Layout,
    lines: list[Line],
    title: list[Line],
    abstract: list[Line],
    template: Template,
    speller: Speller,
) -> SmallPrint:
    """`lines` are all of a first page's, with its header and footer."""
    page, found = layout.page, SmallPrint()
    content: list[Box] = [*layout.figures.values(), *layout.captions, *title, *abstract]
    top = min((row.y0 for row in title), default=0.11 * page.box.height)
    opening = min((row.y0 for row in abstract), default=0)
    blocks = gather_blocks(join_rows([line for line in lines if not line.turn]), template)
    for rows in _paragraphs(blocks):
        box = union(rows)
        in_margin = box.y1 < top + 2 or box.y0 > 0.9 * page.box.height
        small = max(rows, key=lambda row: len(row.text)).size < 0.95 * template.size
        stands_out = box.y1 < opening or (len(rows) < 4 and _OPENS_NOTICE.match(rows[0].text))
        if (in_margin or small or stands_out) and not any(part.holds(rows[0]) for part in content):
            text = _notice(page, rows, speller)
            is_footnote = box.y0 > top and re.match(r"[*∗†‡§]|\d ?(?:[A-Z][a-z]* [a-z]|http)", text)
            (found.margins if in_margin and not is_footnote else found.notes).append(text)
            if DOI.search(text):
                found.linked_dois += [d for url in link_targets(page, box) for d in DOI.findall(url)]
    return found


def read_cover(cover: Layout, speller: Speller) -> list[str]:
    return [_notice(cover.page, rows, speller) for rows in _paragraphs(cover.blocks)]


def read_running_heads(layouts: Sequence[Layout]) -> list[str]:
    """In a short paper a header does not repeat, so a row that stands alone at a page's edge counts too."""
    rows = [row for layout in layouts for row in join_rows(sorted(layout.heads, key=_place))]
    rows += [
        block.rows[0]
        for layout in layouts
        for block in layout.blocks
        if len(block.rows) == 1 and not 0.07 < block.rows[0].base / layout.page.box.height < 0.94
    ]
    return list(dict.fromkeys(_plain(row.text) for row in rows if not row.text.isdigit()))


def read_closing_notices(layouts: Sequence[Layout], speller: Speller) -> list[str]:
    """The paragraphs about Creative Commons that stand as a notice of their own, with the rest of each."""
    found = []
    for layout in layouts:
        blocks = [b for b in layout.blocks if not any(box.holds(b) for box in layout.figures.values())]
        for index, block in enumerate(blocks):
            if block.label or not _OPENS_CLOSING.match(block.rows[0].text):
                continue
            rows, *rest = _paragraphs(blocks[index : index + 6])
            heading = blocks[index - 1].rows if index else []
            is_own = rows[0].text[:4] != "This" or not any(OTHER_WORK.search(r.text) for r in heading[-3:])
            if is_own and CREATIVE_COMMONS.search(text := _notice(layout.page, rows, speller)):
                # A notice that breaks off may go on with a restriction, in the next column.
                goes_on = rest and not rows[-1].text.endswith((".", ")", "/"))
                found += [text, _notice(layout.page, rest[0], speller)] if goes_on else [text]
    return found


def _paragraphs(blocks: list[Block]) -> list[list[Line]]:
    """Blocks, joined again where a licence's sentences or an address were taken apart."""
    groups: list[list[Line]] = []
    for block in blocks:
        first, rows = block.rows[0], groups[-1] if groups else []
        follows = rows and 0 < first.base - rows[-1].base < 1.5 * first.size and first.shares_x(rows[-1])
        if follows and abs(first.size - rows[-1].size) < 0.5 and _runs_on(rows, first):
            rows += block.rows
        else:
            groups.append(list(block.rows))
    return groups


def _runs_on(rows: list[Line], row: Line) -> bool:
    return (
        row.text[0].islower()
        or rows[-1].text.endswith((",", "-", "/", " the", " a", " of", " on", " at", " and"))
        or any("Creative" in earlier.text for earlier in rows[-12:])
    )


def _notice(page: Page, rows: list[Line], speller: Speller) -> str:
    """Its text, and where its links to a licence lead: some publishers give the version only there."""
    parts = [""]
    for row in rows[:40]:
        if _BROKEN_ADDRESS.search(parts[-1][-150:]) and _ADDRESS_GOES_ON.match(row.text):
            parts[-1] += row.text
        elif parts[-1].endswith(("-", "\xad")):
            parts[-1] = speller.join([parts[-1], row.text])
        else:
            parts.append(row.text)
    text = _plain(" ".join(parts))[:_LONGEST]
    links = link_targets(page, union(rows)) if CREATIVE_COMMONS.search(text) else []
    return " ".join([text, *(f"({url})" for url in links if "creativecommons.org/licenses" in url)])


def _plain(text: str) -> str:
    """Chinese journals set Latin letters at full width, and a font may have no code for its "©"."""
    text = re.sub(r"[\x00-\x08\ufffd](?= ?(?:\d{4} [A-Z]|Springer|The Author))", "©", text).replace("ª", "©")
    return unicodedata.normalize("NFKC", tidy(text))


def _place(line: Line) -> tuple[int, float]:
    return round(line.base / 4), line.x0
