import pymupdf
import pytest

from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_builder.extract.paper import extract_pdf
from typeset import LEFT, filler

TITLE = "Drawing Diagrams from Few Examples"


def opening(paper, title=TITLE, abstract="We draw diagrams.", section="1 Introduction", over=""):
    sheet = paper.sheet()
    sheet.line(150, 85, over, size=14, font="tibo")
    sheet.line(150, 110, title, size=17, font="tibo")
    sheet.line(150, 150, "Ada Byron")
    sheet.line(150, 162, "University of Nowhere")
    if abstract:
        sheet.line(280, 200, "Abstract", size=12, font="tibo")
        sheet.text(220, f"{abstract} {filler(50)}", 108, 504)
    sheet.line(LEFT, 300, section, size=12, font="tibo")
    sheet.prose(320, 400)


def whole(paper, figure="1", **first_page):
    opening(paper, **first_page)
    paper.simple(f"Figure {figure}: The model.")


@pytest.mark.parametrize("abstract", ["We count sheep.", None])
def test_a_volume_is_refused_with_the_pages_to_split_at(paper, abstract):
    whole(paper)
    whole(paper, title="Counting Sheep at Scale", abstract=abstract)
    whole(paper, title="Herding Cats with Graphs", abstract=abstract)
    assert paper.extract() == Skip(
        "several_papers", "papers start on pages 1, 3 and 5: split it into one PDF for each"
    )


def test_a_banner_larger_than_the_titles_does_not_hide_a_paper(paper):
    whole(paper, title="Journal of Sheep")
    whole(paper, title="Journal of Sheep", abstract="We count sheep.")
    assert paper.extract().reason == "several_papers"


@pytest.mark.parametrize(
    "rest",
    [
        {},
        {"abstract": None},
        {"title": "Proofs and Further Results", "abstract": "We prove it.", "over": "Supplementary Material"},
        {"title": "Counting Sheep at Scale", "abstract": "We count.", "over": "Chapter 2"},
        {"title": "Counting Sheep at Scale", "abstract": "We count.", "figure": "2.1"},
    ],
)
def test_supplements_and_chapters_belong_to_their_paper(paper, rest):
    whole(paper)
    whole(paper, **rest)
    assert len(paper.extract().figures) == 2


def test_a_cover_and_a_translated_abstract_are_not_papers(paper):
    opening(paper, title="The Nowhere Repository", abstract="Cite this version.", section="")
    whole(paper)
    opening(paper, title="Diagramme aus wenigen Beispielen", abstract="Wir zeichnen.", section="")
    assert len(paper.extract().figures) == 1


def test_a_list_of_figures_is_not_a_paper(paper):
    contents = paper.sheet()
    contents.line(LEFT, 100, "Figure 1: The model . . . . . . . . . . . 3")
    contents.line(LEFT, 120, "References")
    whole(paper)
    assert len(paper.extract().figures) == 1


def test_real_papers_merged(shared, tmp_path):
    volume, starts = pymupdf.open(), []
    for family in ("ieee", "lncs", "acl"):
        starts.append(volume.page_count + 1)
        volume.insert_pdf(pymupdf.open(min((shared / "bench" / "wide").glob(f"{family}-*.pdf"))))
    volume.save(tmp_path / "volume.pdf")
    detail = extract_pdf(tmp_path / "volume.pdf", Settings(), None).detail
    assert "pages {}, {} and {}:".format(*starts) in detail
