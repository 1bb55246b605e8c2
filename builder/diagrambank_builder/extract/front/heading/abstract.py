"""Find a paper's abstract."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from diagrambank_builder.extract.layout.blocks import ABSTRACT, BULLET, ends_sentence, is_bold
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.layout.template import LONG_LINE
from diagrambank_builder.extract.pdf.page import Line
from diagrambank_builder.extract.text.words import Speller

_ENGLISH = re.compile(rf"(?=[AS]|a b s|abstract$)(?:{ABSTRACT.pattern})")
_TRANSLATED = re.compile(
    r"(?i:r[ée]sum[ée]n?|resumo|zusammenfassung|kurzfassung|sommario|аннотация)(?:\s*[.:—–-]+\s*|\s*$)"
    r"|(?:摘\s*要|요\s*약|概\s*要)[\s:：]*"
)
_FOR_A_DEGREE = re.compile(
    r"(?:thesis|dissertation) (?:submitted|presented)|fulfil+ment|the degree of", re.IGNORECASE
)
_LAST_NOTE = re.compile(r"(?<=[A-Za-z)]\.) ?[\d*∗†]$")
AFTER_ABSTRACT = re.compile(
    r"(?:(?:1|I)\.?\s*)?introduction\s*$|key\s?words?\b|index terms|ccs concepts|additional key|acm reference"
    r"|(?:code|date|correspondence|project(?: page)?|website|github):|contents$|©|mots[ -]cl|关键词"
    r"|(?:1|I)\.? +(?-i:[A-Z])[^.,]{3,45}$",
    re.IGNORECASE,
)


def abstract_heading(text: str) -> re.Match[str] | None:
    return _ENGLISH.match(text) or _TRANSLATED.match(text)


def find_abstract(layouts: Sequence[Layout], under: float) -> list[Line]:
    """From the word "Abstract" or, where a template prints none, from the first paragraph under the title."""
    blocks = [
        block
        for layout in layouts
        for block in layout.blocks
        if not block.label
        and not any(box.holds(block) for box in layout.figures.values())
        and (layout is not layouts[0] or block.rows[-1].base > under + 1)
    ]
    rows = [row for block in blocks for row in block.rows]
    for word in (_ENGLISH, _TRANSLATED):
        for index, heading in enumerate(rows):
            if word.fullmatch(heading.text):
                # Keywords or highlights may stand in a column to its left.
                rest = dropwhile(lambda row: row.x1 < heading.x0 and len(row.text) < 80, rows[index + 1 :])  # noqa: B023
                return [heading, *_same_setting(list(rest))]
            if word.match(heading.text):
                return _same_setting(rows[index:])
    own = [block for block in blocks if block in layouts[0].blocks and not BULLET.match(block.rows[0].text)]
    rows = [row for block in own for row in block.rows]
    for index, row in enumerate(takewhile(lambda row: not AFTER_ABSTRACT.match(row.text), rows)):
        if row.base > under and reads_as_sentence(row) and not _FOR_A_DEGREE.search(row.text):
            return found if len(found := _same_setting(rows[index:])) > 2 else []
    return []


def abstract_text(rows: list[Line], speller: Speller) -> str | None:
    text = speller.join(row.text for row in rows)
    heading = abstract_heading(rows[0].text) if rows else None
    start = len(speller.join([heading[0]])) if heading else 0
    return _LAST_NOTE.sub("", text[start:].lstrip(" .:—–")) or None


def reads_as_sentence(row: Line) -> bool:
    words = row.text.split()
    return len(words) > 6 and "@" not in row.text and sum(map(str.islower, words)) > 0.55 * len(words)


def _same_setting(rows: list[Line]) -> list[Line]:
    """The rows that carry on in the size and measure of the first, past footnotes and up to a heading."""
    rows = list(takewhile(lambda row: not AFTER_ABSTRACT.match(row.text), rows))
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
