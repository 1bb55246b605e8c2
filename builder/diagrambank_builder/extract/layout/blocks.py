"""Gather a page's lines into rows, and rows into blocks: paragraphs, captions and loose words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from diagrambank_builder.extract.layout.template import LONG_LINE, Template
from diagrambank_builder.extract.pdf.geometry import Box, union
from diagrambank_builder.extract.pdf.labels import Label, close_up, is_contents_entry, read_label
from diagrambank_builder.extract.pdf.letters import breadth
from diagrambank_builder.extract.pdf.page import Line

_SENTENCE_END = re.compile(r"[.!?:。．！？：][)\]”’\"']?\d{0,2}$")
_BOLD = re.compile(r"bold|medi|black|demi|bx|[-.]b$|TB$", re.IGNORECASE)
_TYPEWRITER = re.compile(r"mono|courier|nimbusmon|consol|typewriter|(?:cm|sf|tx)\w?tt", re.IGNORECASE)
_WIDE_SPACE = re.compile(r"\s{3,}")
SECTION = re.compile(r"(?:\d{1,2}|[A-Z]|[IVX]+)(?:\.\d{1,2})*\.? +[A-Z]")
ABSTRACT = re.compile(r"(?i:a ?b ?s ?t ?r ?a ?c ?t|summary)(?:\s*[.:—–-]+\s*|\s*$|\s+(?=[A-Z]))")
BULLET = re.compile(r"[•◦▪●∗–-] |\(?\d{1,2}[.)] ")


@dataclass(slots=True, eq=False)
class Block(Box):
    rows: list[Line]
    label: Label | None  # set on captions

    @property
    def size(self) -> float:
        return max(self.rows[:3], key=lambda row: len(row.text)).size

    @property
    def text(self) -> str:
        """Its rows as they stand. A `Speller` joins them properly."""
        return " ".join(row.text for row in self.rows)

    def extend(self, other: "Block") -> None:
        box = union([self, *(row.core for row in other.rows)])
        self.x0, self.y0, self.x1, self.y1 = box.x0, box.y0, box.x1, box.y1
        self.rows = [*self.rows, *other.rows]


def ends_sentence(row: Line) -> bool:
    return _SENTENCE_END.search(row.text[-4:]) is not None


def is_bold(row: Line) -> bool:
    return _BOLD.search(row.font) is not None


def is_code(block: Block) -> bool:
    return all(_TYPEWRITER.search(row.font) for row in block.rows)


def join_rows(lines: list[Line]) -> list[Line]:
    """Mend lines that MuPDF cut at a wide space or in a formula."""
    rows: list[Line] = []
    for line in lines:
        if (
            rows
            and line.x0 < rows[-1].x1 - 3
            and abs(line.base - rows[-1].base) < 0.8
            and (once := _printed_once(rows[-1], line))
        ):
            rows[-1] = once
        elif rows and _continues_row(rows[-1], line):
            rows[-1] = _joined(rows[-1], line)
        else:
            rows.append(line)
    return rows


def _printed_once(row: Line, line: Line) -> Line | None:
    """One row of two that overlap, where words were printed twice to make them bold."""
    if line.x0 < row.x0 - 1 or row.turn or line.turn:
        return None
    if line.x1 < row.x1 + 1 and len(line.text) > 1 and line.text in row.text:
        return row
    for length in range(min(len(row.text), len(line.text)), 1, -1):
        if row.text.endswith(line.text[:length]) and 0.2 < (row.x1 - line.x0) / length / row.size < 1.1:
            return replace(row, x1=line.x1, text=row.text + line.text[length:])
    return None


def _joined(row: Line, line: Line) -> Line:
    """One row of two parts, in the type of the longer unless that is a subscript."""
    main = line if len(line.text) > len(row.text) and line.size > 0.8 * row.size else row
    text = row.text + (" " if line.x0 - row.x1 > 0.15 * main.size else "") + line.text
    top, right, bottom = min(row.y0, line.y0), max(row.x1, line.x1), max(row.y1, line.y1)
    return Line(row.x0, top, right, bottom, text, main.base, main.size, main.font, 0)


def _continues_row(row: Line, line: Line) -> bool:
    em = max(row.size, line.size)
    drop = line.base - row.base
    if not -em < drop < 0.85 * em or row.turn or line.turn or line.x0 < row.x0:
        return False
    gap = line.x0 - row.x1
    if line.x0 < row.x0 + 0.5 and read_label(line.text):
        return False  # it is printed over the row
    if gap > 0.7 * em and (label := read_label(line.text)) and (label.mark or read_label(row.text)):
        return False
    return -4 * em < gap < 1.7 * em or (0 < gap < 6 * em and abs(drop) < 0.1 and _opens_caption(row))


def _opens_caption(row: Line) -> bool:
    """A narrow caption's first line can be stretched into single words."""
    return len(row.text) < LONG_LINE and (read_label(row.text) or read_label(f"{row.text} 1")) is not None


def gather_blocks(rows: list[Line], template: Template) -> list[Block]:
    groups: list[tuple[list[Line], Label | None]] = []
    for row, label in _with_labels(rows):
        if groups and _fills_row(groups[-1][0], row):
            groups[-1][0][-1] = _joined(groups[-1][0][-1], row)
        elif groups and _continues_block(*groups[-1], row, label, template):
            groups[-1][0].append(row)
        else:
            groups.append(([row], label))
    return [block_of(group, label) for group, label in groups]


def _with_labels(rows: list[Line]) -> Iterator[tuple[Line, Label | None]]:
    for row in rows:
        if not row.turn and read_label(row.text):
            yield from ((part, read_label(part.text)) for part in _captions_in(row))
        else:
            yield row, None


def _captions_in(row: Line) -> list[Line]:
    """Cut a row in which only a run of spaces parts two captions. Where they meet is an estimate."""
    for gap in _WIDE_SPACE.finditer(row.text):
        if (label := read_label(second := row.text[gap.end() :])) and label.rest:
            first = row.text[: gap.start()]
            letter = row.width / (len(first) + 0.6 * len(gap[0]) + len(second))
            left = replace(row, x1=row.x0 + letter * len(first), text=close_up(first))
            return [left, *_captions_in(replace(row, x0=row.x1 - letter * len(second), text=second))]
    return [replace(row, text=close_up(row.text))]


def _fills_row(rows: list[Line], part: Line) -> bool:
    """Whether `part` is the rest of a block's last row, which justification has pulled apart."""
    last = rows[-1]
    return (
        len(rows) > 1 and abs(part.base - last.base) < 0.1 and last.x1 < part.x0 and part.x1 < rows[-2].x1 + 1
    )


def block_of(rows: list[Line], label: Label | None) -> Block:
    if label and any(is_contents_entry(row.text) for row in rows):
        label = None
    box = union([row.core for row in rows]) if label else union(rows) if len(rows) > 1 else rows[0]
    return Block(box.x0, box.y0, box.x1, box.y1, rows, label)


def _continues_block(
    rows: list[Line], label: Label | None, row: Line, row_label: Label | None, template: Template
) -> bool:
    last = rows[-1]
    em = max(last.size, row.size)
    step = (row.base - last.base) / em
    under = 0.8 < step < template.leading + 0.7 and row.x0 < last.x1 and row.x1 > rows[0].x0 - 2 * em
    if not under or row.turn or last.turn:
        return False
    if label:
        sure = row_label and not row_label.doubtful
        if row_label and sure and (row_label.mark == label.mark or row_label.name == label.name):
            return False
        return _continues_caption(rows, row, template)
    if row_label:
        # "Figure 2." opens a row of a paragraph only when the row above runs straight into it.
        aligned = -3 * em < row.x0 - last.x0 < 1 and abs(row.size - last.size) <= 0.05 * em
        runs_on = last.x1 > row.x1 - 2 * em and breadth(last.text) > 15 and not ends_sentence(last)
        return aligned and runs_on and step < template.leading + 0.1
    return _continues_paragraph(rows, row, step, template)


def _continues_paragraph(rows: list[Line], row: Line, step: float, template: Template) -> bool:
    last = rows[-1]
    em, long = max(last.size, row.size), breadth(last.text) >= LONG_LINE
    if len(rows) == 1 and long and last.size < 0.8 * em:
        return step < 1.7  # a footnote, whose first row has the size and height of its mark
    if abs(row.size - last.size) > 0.05 * em:
        return False
    if not ends_sentence(last):
        runs_on = long and last.x1 > row.x1 - 2 * em and abs(row.x0 - last.x0) < 1
        return runs_on or step < template.leading + 0.15
    indented = row.x0 > last.x0 + 0.5 * em and not BULLET.match(last.text)
    return step < template.leading + 0.12 and not indented and last.x1 > max(row.x1, rows[0].x1) - 4 * em


def _continues_caption(rows: list[Line], row: Line, template: Template) -> bool:
    first, last = rows[0], rows[-1]
    if first is last and first.text[0].islower() and 1 < row.size / first.size < 1.45:
        first = last = replace(first, size=row.size)  # it had the size of its small capitals
    em = max(first.size, last.size)
    step = (row.base - last.base) / em
    if len(rows) == 1 and breadth(first.text) < 14:  # the label has a line to itself
        return step < template.leading + 0.5
    if first.text.isupper() and row.text.isupper() and step < 1.3:
        return True  # small capitals, whose rows have the size of their first letters
    if row.x0 < min(first.x0, last.x0) - 2 * em or row.x1 > max(first.x1, last.x1) + 6 * em:
        return False
    full = last.x1 > max(first.x1, row.x1) - 2 * em
    if ends_sentence(last):
        heading = SECTION.match(row.text) and is_bold(row)
        resumed = (
            not full and row.text[0].islower() and template.is_body_size(row.size) and row.text[1:2].isalpha()
        )
        if heading or resumed or row.size > 1.06 * last.size:
            return False
        if abs(row.x0 - last.x0) < 1 and (full or row.size < 0.95 * template.size) and step < 1.35:
            return True  # tall maths, or a second paragraph
        if row.size < 0.94 * last.size:
            return False
    elif last.x1 > first.x1 - em and step < 1.6:
        return len(rows) > 1 or step < 1.4 or row.text[0].islower()
    usual = (rows[1].base - first.base) / em if len(rows) > 1 else max(template.leading, 1.25)
    return step < usual + 0.12
