"""No figure is lost in silence."""

import pymupdf

from diagrambank_builder.extract.pdf.labels import Label
from diagrambank_builder.extract.pdf.render import encode
from diagrambank_builder.extract.text.context import Citation, assign_context
from steps import steps


def losses(result):
    return [(problem.reason, problem.page, problem.figure_number) for problem in result.problems]


def test_pictures_with_no_label_that_is_known(paper):
    paper.sheet().prose(90, 700)
    paper.simple("Llun 1: The model.")
    assert losses(paper.extract()) == [("no_captions", 2, None)]


def test_a_paper_with_only_tables_has_lost_nothing(paper):
    sheet = paper.sheet()
    sheet.table(100)
    sheet.prose(200, 700)
    assert losses(paper.extract()) == []


def test_a_number_that_the_captions_count_past(paper):
    for caption in (
        "Figure 1: One.",
        "Two, with its label in the picture.",
        "Figure 3: Three.",
        "Figure B4: Four.",
    ):
        paper.simple(caption)
    assert losses(paper.extract()) == [("number_skipped", 3, "2")]


def test_a_picture_that_cannot_be_decoded(paper):
    paper.simple()
    sheet = paper.sheet()
    xref = sheet.page.insert_image((150, 100, 460, 220), pixmap=pymupdf.Pixmap(pymupdf.csRGB, (0, 0, 8, 8)))
    paper.document.update_stream(xref, b"no picture", compress=False)
    paper.document.xref_set_key(xref, "Filter", "/DCTDecode")
    sheet.line(240, 238, "Figure 2: Damaged.", size=9)
    sheet.prose(300, 700)
    for keep in (encode, None):
        result = paper.extract(keep)
        assert (len(result.figures), losses(result)) == (1, [("not_drawn", 2, "2")])


def test_context_takes_work_in_step_with_pages():
    def work(pages):
        figures = [(page, Label(True, str(page % 5 + 1), ":")) for page in range(pages)]
        citations = [Citation(page, f"paragraph {page}", [label.number]) for page, label in figures]
        count, contexts = steps(assign_context, figures, citations, [])
        assert sum(map(len, contexts)) == pages
        return count

    assert work(4000) < 12 * work(400)
