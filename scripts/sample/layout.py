"""Sets a paper on two pages: the title and floats take their room, and the text flows through the rest."""

import io
from html import escape

import pymupdf
from pymupdf import Document, Rect, Story

from .papers import Float, Paper

PAGES = (1, 2)
LETTER = Rect(0, 0, 612, 792)
TEXT_AREA = {1: Rect(108, 72, 504, 716), 2: Rect(63, 72, 549, 716)}  # by number of columns
GUTTER = 18
FLOAT_GAP = 14
CAPTION_GAP = 7

NOTICE = "This paper is made up for DiagramBank’s sample. Its authors, venue and results are not real."
CLOSING = {
    "About This Paper": "No experiment was run for this paper, and every number in it is invented. A script "
    "wrote its pages and drew its figures, so that DiagramBank has something to build from as soon as it is "
    "installed. It should not be cited as research."
}
LICENSE_LINES = {
    "CC0-1.0": "This work is dedicated to the public domain under CC0 1.0.",
    "CC-BY-4.0": "This work is licensed under Creative Commons Attribution 4.0 (CC BY 4.0).",
}
CSS = """
body { font-family: Times; font-size: 11pt; line-height: 1.18; margin: 0 }
p { text-align: justify; margin: 0 0 6pt }
h1 { font-size: 17pt; text-align: center; margin: 0 0 12pt }
h2 { font-size: 12pt; margin: 10pt 0 6pt }
.centred { text-align: center }
.abstract { margin: 0 16pt 8pt; font-size: 10pt }
.caption { font-size: 9pt; margin: 0 }
table { font-size: 9pt; width: 100%; border-collapse: collapse; border-bottom: 0.8pt solid; margin-top: 6pt }
th { border-top: 0.8pt solid; border-bottom: 0.4pt solid }
th, td { text-align: left; padding: 2pt 10pt }
"""


def typeset(paper: Paper) -> bytes:
    blocks, figures = _arrange(paper)
    buffer = io.BytesIO()
    with pymupdf.DocumentWriter(buffer) as writer:
        for number in PAGES:
            device = writer.begin_page(LETTER)
            for story, frame in blocks[number]:
                overflows, _ = story.place(frame)
                story.draw(device)
            writer.end_page()
    if overflows:
        raise ValueError(f"{paper.file}: the text runs past page {PAGES[-1]}; shorten it")

    with pymupdf.open(stream=buffer) as pdf:
        for number, frame, drawing in figures:
            pdf[number - 1].show_pdf_page(frame, drawing)
        for number in PAGES:
            _write_margins(pdf[number - 1], number, paper)
        pdf.set_metadata({"title": paper.title, "author": "; ".join(paper.authors), "subject": NOTICE})
        pdf.subset_fonts()
        return pdf.tobytes(garbage=4, deflate=True, no_new_id=True)


def _arrange(paper: Paper) -> tuple[dict[int, list[tuple[Story, Rect]]], list[tuple[int, Rect, Document]]]:
    """Each page's text with its frames, the body last, and each drawing with its page and frame."""
    free = {number: _columns(paper.columns) for number in PAGES}
    blocks: dict[int, list[tuple[Story, Rect]]] = {number: [] for number in PAGES}
    figures = []

    title = _title(paper)
    blocks[1].append((_story(title), _take(free[1], _height(title, free[1]), "top")))
    for item in paper.floats:
        columns = free[item.page] if item.column is None else [free[item.page][item.column - 1]]
        text = _caption(item)
        drawing = pymupdf.open(stream=item.draw()) if item.drawing else None
        drawn_height = drawing[0].rect.height if drawing else 0
        frame = _take(columns, drawn_height + CAPTION_GAP + _height(text, columns), item.edge)
        if drawing:
            figures.append((item.page, Rect(frame.tl, frame.x1, frame.y0 + drawn_height), drawing))
            frame.y0 += drawn_height + CAPTION_GAP
        blocks[item.page].append((_story(text), frame))

    body = _story(_body(paper))
    for number in PAGES:
        blocks[number] += [(body, column) for column in free[number]]
    return blocks, figures


def _columns(count: int) -> list[Rect]:
    area = TEXT_AREA[count]
    step = (area.width + GUTTER) / count
    return [
        Rect(area.x0 + i * step, area.y0, area.x0 + (i + 1) * step - GUTTER, area.y1) for i in range(count)
    ]


def _take(columns: list[Rect], height: float, edge: str) -> Rect:
    """Cuts a strip off the top or bottom of the columns, which shrink in place."""
    top = columns[0].y0 if edge == "top" else columns[0].y1 - height
    for column in columns:
        if edge == "top":
            column.y0 = top + height + FLOAT_GAP
        else:
            column.y1 = top - FLOAT_GAP
    return Rect(columns[0].x0, top, columns[-1].x1, top + height)


def _story(html: str) -> Story:
    return Story(html, user_css=CSS)


def _height(html: str, columns: list[Rect]) -> float:
    _, filled = _story(html).place(Rect(columns[0].x0, 0, columns[-1].x1, LETTER.height))
    return Rect(filled).y1 + 1  # a frame that is an exact fit can lose its last line to rounding


def _title(paper: Paper) -> str:
    return (
        f"<h1>{escape(paper.title)}</h1>"
        f'<p class="centred"><b>{escape(", ".join(paper.authors))}</b></p>'
        f'<p class="centred" style="font-size: 10pt"><i>{NOTICE}</i></p>'
    )


def _caption(item: Float) -> str:
    html = f'<p class="caption">{escape(item.caption)}</p>'
    if item.rows:
        rows = (
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            for row, tag in zip(item.rows, ["th"] + ["td"] * len(item.rows), strict=False)
        )
        html += "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
    return html


def _body(paper: Paper) -> str:
    html = '<h2 class="centred" style="margin-top: 0">Abstract</h2>'
    html += f'<p class="abstract">{escape(paper.abstract)}</p>'
    for number, (heading, text) in enumerate((paper.sections | CLOSING).items(), 1):
        html += f"<h2>{number}&nbsp;&nbsp;{escape(heading)}</h2>"
        html += "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n"))
    return html


def _write_margins(page: pymupdf.Page, number: int, paper: Paper) -> None:
    area = TEXT_AREA[paper.columns]
    header = f"Published as a conference paper at {paper.venue} {paper.year}"
    page.insert_text((area.x0, 44), header, fontname="Times-Roman", fontsize=9)
    page.draw_line((area.x0, 49), (area.x1, 49), width=0.4)
    if number == 1 and paper.license:
        page.insert_text((area.x0, 738), LICENSE_LINES[paper.license], fontname="Times-Roman", fontsize=8)
    page.insert_text((LETTER.width / 2 - 2.5, 758), str(number), fontname="Times-Roman", fontsize=10)
