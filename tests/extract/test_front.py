import pytest

from diagrambank_builder.extract.front.heading.authors import read_authors
from diagrambank_builder.extract.model import Front
from diagrambank_builder.extract.pdf.page import Line
from typeset import LEFT, filler

CC_BY = "This work is licensed under a Creative Commons Attribution 4.0 International License."


def first_page(paper, authors=("Ada Byron",), abstract="", footer="", body=""):
    sheet = paper.sheet()
    sheet.line(150, 110, "Drawing Diagrams from", size=17, font="tibo")
    sheet.line(170, 130, "Few Examples", ("*", "tiro", 12, 6), size=17, font="tibo")
    sheet.line(150, 165, *authors)
    sheet.line(150, 177, "University of Nowhere")
    sheet.line(150, 189, "Palo Alto")
    sheet.line(150, 201, "ada@example.org", font="cour")
    sheet.line(280, 235, "Abstract", size=12, font="tibo")
    below = sheet.text(255, f"{filler(70)} {abstract}", 108, 504)
    sheet.line(LEFT, below + 20, "1 Introduction", size=12, font="tibo")
    sheet.text(below + 40, f"{body} {filler(400)}")
    sheet.text(730, footer, size=8)
    return sheet


def test_front_matter(paper):
    authors = ["Ada Byron", ("a,1", "tiro", 7, 4), ", René van Dam", ("†", "tiro", 7, 4), " and J. R. Li"]
    sheet = first_page(paper, authors, footer="© 2024 The authors. https://doi.org/10.1234/ab.56. " + CC_BY)
    sheet.line(LEFT, 40, "Published as a conference paper at ICLR 2024")
    sheet.page.insert_text((32, 560), "arXiv:2310.01234v2  [cs.LG]  3 Feb 2025", fontsize=20, rotate=90)
    assert paper.extract().front == Front(
        title="Drawing Diagrams from Few Examples",
        authors=["Ada Byron", "René van Dam", "J. R. Li"],
        abstract=filler(70),
        venue="ICLR",
        year=2024,
        doi="10.1234/ab.56",
        arxiv_id="2310.01234",
        license="CC-BY-4.0",
    )


def test_nothing_is_guessed_from_the_text(paper):
    body = f"Published at ICML 2020, see arXiv:2001.00001 and doi:10.1234/other. {CC_BY}"
    first_page(paper, ["Anonymous Authors"], abstract=CC_BY, body=body)
    front = paper.extract().front
    assert front == Front(title=front.title, abstract=f"{filler(70)} {CC_BY}")


@pytest.mark.parametrize(
    ("authors", "footer", "venue", "decision_text"),
    [
        ("Ada Byron", "Under review as a conference paper at ICLR 2026", "ICLR", "Under review"),
        ("Ada Byron", "Submitted to NeurIPS 2026. Do not distribute.", "NeurIPS", "Under review"),
        ("Ada Byron", "CVPR 2026 Submission #12. CONFIDENTIAL REVIEW COPY.", "CVPR", "Under review"),
        ("Anonymous Author(s)", "KDD ’26, August 6–10, 2026, Long Beach", "KDD", "Under review"),
        ("Ada Byron", "Published at ICLR 2026. Under review elsewhere in a longer form.", "ICLR", None),
    ],
)
def test_a_submission_is_told_from_a_publication(paper, authors, footer, venue, decision_text):
    first_page(paper, [authors], footer=footer)
    front = paper.extract().front
    assert (front.venue, front.year, front.decision_text) == (venue, 2026, decision_text)


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        ("Ada Byron, Lin Ai, Dong Uk Kim, Ai Mori", ["Ada Byron", "Lin Ai", "Dong Uk Kim", "Ai Mori"]),
        ("LIN AI and ADA BYRON", ["Lin Ai", "Ada Byron"]),
        ("Ada Byron, Nowhere AI, Palo Alto", ["Ada Byron"]),
        ("Ada Byron, Suharto", ["Ada Byron", "Suharto"]),
        ("Suharto, Ada Byron and Lin Wu", ["Suharto", "Ada Byron", "Lin Wu"]),
        ("Ada Byron, Cambridge, UK", ["Ada Byron"]),
        ("Ada Byron, Doctoral Dissertation", ["Ada Byron"]),
        ("Ada Byron, CNRS, France", ["Ada Byron"]),
        ("Ada Byron, Jr., MIT", ["Ada Byron"]),
    ],
)
def test_names_that_look_like_something_else(paper, byline, authors):
    first_page(paper, [byline])
    assert paper.extract().front.authors == authors


def test_a_name_that_runs_over_a_line_is_one_person():
    texts = ["Ada Byron, Alan", "Smith, Lin Wu"]
    lines = [
        Line(100, y - 8, 300, y + 2, text, y, 10, "tiro", 0)
        for y, text in zip((150, 162), texts, strict=True)
    ]
    assert read_authors(lines) == ["Ada Byron", "Alan Smith", "Lin Wu"]


def test_small_capitals_and_a_run_in_abstract(paper):
    sheet = paper.sheet()
    runs = [("D", 17), ("RAWING WITH ", 13.6), ("LLM", 17), ("S", 13.6)]
    sheet.line(150, 110, *((text, "tiro", size, 0) for text, size in runs))
    below = sheet.text(200, f"Abstract—{filler(60)}", size=9, font="tibo")
    sheet.line(LEFT, below, "Index Terms—diagrams", size=9, font="tibo")
    sheet.prose(300, 700)
    front = paper.extract().front
    assert (front.title, front.abstract) == ("Drawing with LLMs", filler(60))
