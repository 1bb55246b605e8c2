"""Notice that a PDF holds several papers, which must not all get the first one's title and licence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from diagrambank_builder.extract.layout.blocks import join_rows
from diagrambank_builder.extract.layout.template import LONG_LINE
from diagrambank_builder.extract.model import Skip
from diagrambank_builder.extract.pdf.labels import is_contents_entry, read_label
from diagrambank_builder.extract.pdf.page import Line, Page

_ABSTRACT = re.compile(
    r"(?:A ?(?i:b ?s ?t ?r ?a ?c ?t)|a b s t r a c t|R(?i:ésumé|esumen|esumo)|Kurzfassung|摘 *要)"
    r"(?:\s*[.:：—–-]|\s*$)"
)
_INTRODUCTION = re.compile(r"(?:[1I]\.?\s*)?(?:I ?(?i:ntroduction)|Einleitung|引 *言)\s*$")
_REFERENCES = re.compile(
    r"(?:[\dIVX]+\.?\s*)?(?:r ?eferences|bibliography|literatur\w*|参考文献)\b.{0,12}$", re.IGNORECASE
)
_CONTENTS = re.compile(r"(?:(?:table of )?contents|list of figures)$", re.IGNORECASE)
_BYLINE = re.compile(r"@[\w-]+\.\w|universi|institut|department|laborator|anonymous|大学", re.IGNORECASE)
_NOT_A_TITLE = re.compile(
    r"\b(?:supplement(?:ary|al)?|appendi(?:x|ces)|supporting information)\b|^(?:chapter|part) \w+\b"
    r"|^(?:\d\.?\s*)?(?:abstract|introduction|references|contents)$",
    re.IGNORECASE,
)


def refuse_volume(pages: Sequence[Page]) -> Skip | None:
    starts = paper_starts(pages)
    if len(starts) < 2:
        return None
    listed = f"{', '.join(map(str, starts[:-1]))} and {starts[-1]}"
    return Skip("several_papers", f"papers start on pages {listed}: split it into one PDF for each")


def paper_starts(pages: Sequence[Page]) -> list[int]:
    """The number of the first page, and of each that opens another paper after a whole one."""
    titles: dict[int, list[Line]] = {}
    end = len(pages)
    for index in range(len(pages) - 1, 0, -1):  # backwards, so that no page borrows the next paper's signs
        if title := _title(pages[index : min(index + 10, end)]):
            titles[index], end = title, index
    starts, opened = [0], 0
    for index, end in pairwise([*reversed(titles), len(pages)]):
        before, after = pages[opened:index], pages[index:end]
        if not (_is_paper(before) or _opens_with_prose(before)):
            opened = index
        elif (
            _is_paper(after)
            and _first_figure(after) in (None, "1", "2", "I")
            and not _repeats(titles[index], before)
        ):
            has_cover = _repeats(titles[index][:1], [pages[index - 1]])
            starts.append(index - has_cover)
            opened = index
    return [pages[index].number for index in starts]


def _title(pages: Sequence[Page]) -> list[Line]:
    """If the first page looks like a paper's: the rows of its title, and the opening of any abstract."""
    page = pages[0]
    rows = [line for line in page.lines if not line.turn]
    high = [row for row in rows if row.base < 0.4 * page.box.height and sum(map(str.isalpha, row.text)) > 5]
    largest = max(high, key=lambda row: row.size, default=None)
    near = [line for nearby in pages[:3] for line in nearby.lines]
    sizes = Counter(round(line.size, 1) for line in near if len(line.text) >= LONG_LINE)
    if not largest or not sizes or largest.size < 1.15 * (body := sizes.most_common(1)[0][0]):
        return []
    prose = [row for row in high if row.base < largest.base and len(row.text) > 60 and row.size > 0.95 * body]
    large = [
        row for row in join_rows(rows) if row.size > 1.1 * body and row.base < largest.base + 4 * largest.size
    ]
    title = [row for row in large if row.size > 0.97 * largest.size] or [largest]
    if len(prose) > 3 or any(_NOT_A_TITLE.search(row.text) for row in large if not _ABSTRACT.match(row.text)):
        return []
    abstract = next((i for i, row in enumerate(rows) if _ABSTRACT.match(row.text)), None)
    signs = [
        abstract is not None,
        any(_INTRODUCTION.match(line.text) for line in near),
        any(_BYLINE.search(row.text) for row in rows),
        _first_figure(pages) == "1",
    ]
    if sum(signs) < 2:
        return []
    opening = [] if abstract is None else [row for row in rows[abstract + 1 :] if len(row.text) >= LONG_LINE]
    return title + opening[:1]


def _first_figure(pages: Sequence[Page]) -> str | None:
    """Its number. A chapter or a supplement goes on counting, or puts its own number or letter first."""
    labels = (read_label(line.text) for page in _without_contents(pages) for line in page.lines)
    return next((label.number for label in labels if label and label.figure), None)


def _is_paper(pages: Sequence[Page]) -> bool:
    """A cover, a thesis's opening pages and a translated abstract have neither figures nor references."""
    texts = (line.text for page in _without_contents(pages) for line in page.lines)
    return bool(_first_figure(pages)) or any(map(_REFERENCES.match, texts))


def _without_contents(pages: Sequence[Page]) -> Iterator[Page]:
    """A table of contents or a list of figures names what is elsewhere."""
    for page in pages:
        if not any(_CONTENTS.match(line.text) or is_contents_entry(line.text) for line in page.lines):
            yield page


def _opens_with_prose(pages: Sequence[Page]) -> bool:
    return len(pages) > 1 and pages[0].is_full


def _repeats(title: list[Line], earlier: Sequence[Page]) -> bool:
    """Whether the first pages of `earlier` say the same, as they do for their own supplement."""
    text = _letters("".join(line.text for page in earlier[:3] for line in page.lines))
    return all(_letters(row.text) in text for row in title)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()
