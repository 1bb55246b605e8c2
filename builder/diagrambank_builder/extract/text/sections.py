"""The sections that cite each figure, as its `section_text`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, takewhile

from diagrambank_builder.extract.layout.blocks import Block, ends_sentence, is_bold
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.prose import is_footnote, is_heading
from diagrambank_builder.extract.layout.template import Template
from diagrambank_builder.extract.pdf.labels import is_contents_entry
from diagrambank_builder.extract.text.context import Citation
from diagrambank_builder.extract.text.words import Speller, tidy

MAX_CHARACTERS = 20_000

_NUMBERED = re.compile(r"(?P<number>\d{1,2}|[IVX]+|[A-Z])(?P<sub>(?:\.\d{1,2})*)\.? +[A-Z\d]")
_UNNUMBERED = re.compile(
    r"(?i)(?:references|bibliography|abstract|introduction|acknowledge?ments?|conclusions?)$"
    r"|appendi(?:x|ces)\b|supplementa"
)
_REFERENCES = re.compile(r"(?i)\W?[\d. ]*(?:references|bibliography)")
_WORD = re.compile(r"[^\W\d_]{3}")
_BACKGROUND = re.compile(r"(?i)related|background|prelim|prior work|previous work|notation")
_FINDINGS = re.compile(r"(?i)experiment|result|evaluation|empirical|discussion|conclu|references|acknowledg")


class Sections:
    """A paper's blocks, in the order of reading, cut at its main headings."""

    def __init__(
        self, layouts: Sequence[Layout], template: Template, speller: Speller, citations: Sequence[Citation]
    ) -> None:
        self.template, self.speller = template, speller
        self.pages = {citation.text: citation.page for citation in reversed(citations)}
        self.layouts = {block: layout for layout in layouts for block in layout.blocks}
        self.on_page = {layout.page.number: layout.blocks for layout in layouts}
        self.headings = dict.fromkeys(b for lay in layouts for b in _headings(lay, template))
        main = set(_main([*self.headings]))
        self.blocks: dict[Block, list[Block]] = {}  # of each section, by its first
        self.section_of: dict[Block, Block] = {}
        first = None
        for block in self.layouts:
            first = block if block in main or first is None else first
            self.section_of[block] = first
            self.blocks.setdefault(first, []).append(block)
        self.read: dict[Block, list[tuple[int, str]]] = {}

    def text_for(self, caption: Block, context: Sequence[str]) -> str | None:
        """The section that first cites a figure, then the method and the others that do, while there is room.

        A figure that nothing cites takes the section in which it stands. The method is there because a
        diagram is often cited from an introduction or an appendix, which names few of its parts.
        """
        first, *later = [*map(self._opening, context)] or [caption]
        starts: dict[Block, Block] = {}
        for block in (first, *self._method, *later):
            starts.setdefault(self.section_of[block], block)
        taken: list[str] = []
        for section, block in starts.items():
            room = MAX_CHARACTERS - sum(len(text) + 2 for text in taken)
            if room > MAX_CHARACTERS / 10:
                taken += _around(self.paragraphs(section), self.blocks[section].index(block), room)
        return "\n\n".join(taken)[:MAX_CHARACTERS] or None

    def method_text(self) -> str:
        """Authors name it freely, so it is what lies between introduction and findings, less background."""
        own = self._after("introduction") or self._after("abstract") or self._after("")
        method = [*takewhile(lambda first: not _FINDINGS.search(_title(first)), own)]
        stand_in = [first for first in self.blocks if "introduction" in _title(first)]
        return "\n\n".join(text for first in method or stand_in for _, text in self.paragraphs(first))

    def paragraphs(self, section: Block) -> list[tuple[int, str]]:
        if section not in self.read:
            self.read[section] = self._paragraphs(section)
        return self.read[section]

    @cached_property
    def _method(self) -> list[Block]:
        """The first section of substance after the introduction, if there is one."""
        return [first for first in self._after("introduction") if "problem" not in _title(first)][:1]

    def _after(self, word: str) -> list[Block]:
        """The sections that follow the first with this word in its heading, less background."""
        later = [*dropwhile(lambda first: word not in _title(first), self.blocks)][1:]
        return [first for first in later if not _BACKGROUND.search(_title(first))]

    def _opening(self, paragraph: str) -> Block:
        def shared(block: Block) -> int:
            line = block.rows[0].text
            return len(line) * (line[0] == paragraph[0] and paragraph.startswith(tidy(line)[:-1]))

        return max(self.on_page[self.pages[paragraph]], key=shared)

    def _paragraphs(self, section: Block) -> list[tuple[int, str]]:
        """The running text, each paragraph with the place of its first block."""
        if _REFERENCES.fullmatch(section.rows[0].text):
            return []
        paragraphs: list[tuple[int, list[str]]] = []
        is_closed = True
        for place, block in enumerate(self.blocks[section]):
            if block.label or self.layouts[block].is_floating(block) or is_footnote(block, self.template):
                continue
            if not any(_WORD.search(row.text) for row in block.rows):  # a cell, or a piece of a formula
                continue
            if is_closed or block in self.headings:
                paragraphs.append((place, []))
            paragraphs[-1][1].extend(row.text for row in block.rows)
            is_closed = block in self.headings or ends_sentence(block.rows[-1])
        return [(place, self.speller.join(lines)) for place, lines in paragraphs]


def _title(section: Block) -> str:
    return section.rows[0].text.lower()


def _headings(layout: Layout, usual: Template) -> Iterator[Block]:
    """Some templates centre a heading, or set it in small capitals."""
    template = usual.on(layout.page)
    for block in layout.blocks:
        row = block.rows[0]
        if len(block.rows) > 3 or len(row.text) < 4 or row.size < 0.75 * template.size or block.label:
            continue
        is_large = row.size > 1.1 * template.size
        if (
            (is_large or ((row.text.isupper() or is_bold(row)) and not ends_sentence(block.rows[-1])))
            and _WORD.search(row.text)
            and "=" not in row.text
            and (_NUMBERED.match(row.text) or _UNNUMBERED.match(row.text) or is_heading(block, template))
            and not is_contents_entry(row.text)
            and not layout.is_floating(block)
        ):
            yield block


def _main(headings: list[Block]) -> Iterator[Block]:
    """Those that are numbered and set like the first, or else the largest that recur."""
    numbers = {block: _NUMBERED.match(block.rows[0].text) for block in headings}
    tops = {block: found["number"] for block, found in numbers.items() if found and not found["sub"]}
    first = next((block for block, number in tops.items() if number in ("1", "2", "I")), None)
    sizes = Counter(round(block.rows[0].size) for block in headings)
    largest = max((size for size, count in sizes.items() if count > 2), default=0)
    for block in headings:
        row = block.rows[0]
        if first is None:
            is_main = round(row.size) >= largest
        else:
            # Under "III. Method", "A. Encoder" is a subsection.
            is_part = block not in tops or (tops[first] == "I" and tops[block].strip("IVX"))
            is_main = not is_part and row.size > 0.97 * first.rows[0].size
        if is_main or _UNNUMBERED.match(row.text):
            yield block


def _around(paragraphs: list[tuple[int, str]], place: int, room: int) -> list[str]:
    """As many as fit, taking two after the one at `place` for each one before it."""
    at = max(sum(start <= place for start, _ in paragraphs) - 1, 0)
    taken = [at]
    for number in sorted(range(len(paragraphs)), key=lambda number: max(number - at, 2 * (at - number))):
        if (room := room - len(paragraphs[number][1]) - 2) < 0:
            break
        taken.append(number)
    return [text for _, text in paragraphs[min(taken) : max(taken) + 1]]
