"""What is printed on every sheet, over or under the paper itself: watermarks and logos."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from diagrambank_builder.extract.layout.furniture import inside_margins
from diagrambank_builder.extract.layout.template import Template, long_lines
from diagrambank_builder.extract.pdf.geometry import Box, union
from diagrambank_builder.extract.pdf.marks import Mark, read_marks
from diagrambank_builder.extract.pdf.page import OPENING, PDF_ERRORS, Line, Page

_Place = tuple[int, ...]
_SAMPLES = 4  # pages
_MOST_TRIED = 10  # of a page's first large marks, and of its last: a watermark is drawn under or over all


def strip_watermarks(pages: Sequence[Page], template: Template) -> None:
    """Take out large or slanted words that lie across the text, from every page that has them."""
    stamps: dict[tuple[str, _Place], list[tuple[Page, Line]]] = defaultdict(list)
    large = 1.5 * template.size
    for page in pages:
        for line in page.lines:
            if line.size > large or (line.y1 - line.y0 > 4 * line.size and line.width > 4 * line.size):
                stamps[line.text, _place(line, page)].append((page, line))
    texts = {page.number: _text(page, template) for page in pages[:OPENING]}
    for (words, _), found in stamps.items():
        crossed = max(sum(map(line.grown(-2).overlaps, texts.get(p.number, ()))) for p, line in found)
        if (crossed > 3 and len(words) > 3) or (crossed and len(found) >= max(2, len(pages) / 2)):
            for page, line in found:
                page.lines.remove(line)


class Stationery:
    """The marks that pages of text have in their margins or under their words."""

    def __init__(self, pages: Sequence[Page], template: Template) -> None:
        self._template, self._pages = template, pages[:OPENING]
        self._read: dict[int, list[Mark]] = {}

    def all_marks(self, page: Page) -> list[Mark]:
        if page.number not in self._read:
            self._read[page.number] = read_marks(page)
        return self._read[page.number]

    def without(self, marks: list[Mark], page: Page) -> list[Mark]:
        """A page's marks, less those that another page shows to be stationery."""
        body, em = self._body(page), self._template.size
        outside = [
            m for m in marks if m.y1 <= body.y0 or m.y0 >= body.y1 or m.x1 <= body.x0 or m.x0 >= body.x1
        ]
        large = [m for m in marks if m.y1 - m.y0 > 2 * em and not m.plain]
        del large[_MOST_TRIED:-_MOST_TRIED]
        text = _text(page, self._template) if large else []
        middle = Box(0.47 * page.box.x1, 0.45 * page.box.y1, 0.53 * page.box.x1, 0.55 * page.box.y1)
        suspects = [m for m in outside if not m.is_rule]
        suspects += (m for m in large if middle.holds(m) or any(map(m.overlaps, text)))
        # Other pages are read only if there is a suspect.
        known = {m for m in suspects if set(self._places.get(_place(m, page), ())) - {page.number}}
        return [mark for mark in marks if mark not in known] if known else marks

    def _body(self, page: Page) -> Box:
        return union([self._template.area, inside_margins(page)]).grown(2)

    @cached_property
    def _places(self) -> dict[_Place, list[int]]:
        """Each place, with the sampled pages that have a mark there."""
        places: dict[_Place, list[int]] = defaultdict(list)
        for page, text in self._samples():
            body = self._body(page)
            with suppress(*PDF_ERRORS):
                for mark in self.all_marks(page):
                    # The rule under a header stays, as the wall between it and a figure.
                    if not (body.overlaps(mark) or mark.is_rule) or _lies_under(mark, text, self._template):
                        places[_place(mark, page)].append(page.number)
        return places

    def _samples(self) -> list[tuple[Page, list[Line]]]:
        """The fullest pages, odd and even by turns, as a logo may swap sides. A title page comes last."""
        texts = sorted(
            ((page, _text(page, self._template)) for page in self._pages), key=lambda t: -len(t[1])
        )
        even, odd = ([t for t in texts if t[0].number % 2 == side and t[0].number > 1] for side in (0, 1))
        order = [*even[:1], *odd[:1], *even[1:2], *odd[1:], *(t for t in texts if t[0].number == 1)]
        return [(page, text) for page, text in order if len(text) > 5][:_SAMPLES]


def _lies_under(mark: Mark, text: list[Line], template: Template) -> bool:
    """Unlike a box that was drawn round the text."""
    if mark.plain or mark.height < 2 * template.size:
        return False
    met = [line for line in text if mark.overlaps(line)]
    return len(met) > 1 and (mark.image or not all(map(mark.surrounds, met)))


def _text(page: Page, template: Template) -> list[Line]:
    return [line for line in long_lines(page.lines) if template.is_body_size(line.size)]


def _place(box: Box, page: Page) -> _Place:
    return tuple(map(round, page.as_shown(box) if page.turn else (box.x0, box.y0, box.x1, box.y1)))
