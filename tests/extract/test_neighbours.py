"""What stands next to a figure: title blocks, side captions, tables, code and crop marks."""

import pytest

from typeset import LEFT, RIGHT, filler, near


@pytest.mark.parametrize("last", [("{ada,alan}@example.org", "cour"), ("Project page: example.org", "tiro")])
@pytest.mark.parametrize("labels", [False, True])
def test_teaser_close_under_the_authors(paper, last, labels):
    sheet = paper.sheet()
    sheet.line(180, 100, "Drawing Diagrams by Example", size=17, font="tibo")
    sheet.line(240, 130, "Ada Byron, Alan Smith", size=12)
    sheet.line(240, 144, "University of Nowhere", size=12)
    sheet.line(240, 157, last[0], font=last[1])
    sheet.page.draw_circle((230, 153), 4, color=None, fill=(0, 0, 0))  # a link's icon
    if labels:
        sheet.line(150, 174, "Recall@20", size=9)
    sheet.figure((100, 177 if labels else 164, 510, 300), "Figure 1: A teaser.")
    sheet.prose(350, 700)
    result = paper.extract()
    assert [figure.bbox for figure in result.figures] == [near(100, 165, 510, 300)]
    assert result.front.authors == ["Ada Byron", "Alan Smith"]


def test_figure_under_the_title_of_the_supplement(paper):
    first = paper.sheet()
    first.line(LEFT, 76, "1 Introduction", font="tibo")
    first.prose(90, 700)
    sheet = paper.sheet()
    sheet.line(180, 100, "Drawing Diagrams by Example", size=15, font="tibo")
    sheet.line(230, 118, "Supplementary Material", size=15)
    box = sheet.figure((100, 126, 510, 300), "Figure 1: More samples.")
    sheet.prose(350, 700)
    assert paper.boxes() == {"1": near(*box)}


def test_side_caption_over_another_figure(paper):
    sheet, right = paper.sheet(), 296
    upper = sheet.picture((LEFT, 90, 330, 200))
    sheet.text(130, "Figure 1: " + filler(25), 350, RIGHT, size=9)
    lower = sheet.picture((LEFT, 216, right, 320))
    sheet.text(338, "Figure 2: " + filler(30), LEFT, right, size=9)
    last = sheet.figure((LEFT, 400, right, 480), "Figure 3: The model.")
    sheet.prose(530, 700)
    assert paper.boxes() == {"1": near(*upper), "2": near(*lower), "3": near(*last)}


def test_side_caption_next_to_the_words_of_its_figure(paper):
    sheet = paper.sheet()
    sheet.picture((LEFT, 90, 200, 150))
    sheet.table(95, 220, 380)
    sheet.text(110, "Figure 1: " + filler(20), 400, RIGHT, size=9)
    sheet.prose(200, 700)
    assert paper.boxes() == {"1": near(LEFT, 90, 380, 150)}


@pytest.mark.parametrize("font", ["tiro", "cour"])
def test_paragraphs_beside_the_pictures_of_one_figure(paper, font):
    sheet = paper.sheet()
    sheet.prose(sheet.text(80, filler(20), font=font), 150)
    for top in (190, 255):
        sheet.text(top + 12, filler(20), LEFT, 300, font=font)
        sheet.picture((320, top, RIGHT, top + 60))
    sheet.text(333, "Figure 1: " + filler(30), size=9)
    sheet.prose(380, 700)
    assert paper.boxes() == {"1": near(LEFT, 190, RIGHT, 315)}


def test_paragraphs_under_the_pictures_of_one_figure(paper):
    sheet = paper.sheet()
    sheet.prose(80, 150)
    for top in (190, 310):
        sheet.picture((LEFT, top, RIGHT, top + 70))
        sheet.text(top + 82, filler(65))
    sheet.text(440, "Figure 1: " + filler(30), size=9)
    sheet.prose(480, 700)
    assert paper.boxes() == {"1": near(LEFT, 190, RIGHT, 419)}


def test_wider_figure_close_under_a_table(paper):
    sheet = paper.sheet()
    sheet.text(135, "Table 1: " + filler(18))
    sheet.table(142)
    for x in (100, 320):
        sheet.page.draw_rect((x, 198, x + 190, 300), color=None, fill=(0, 0, 1))
    sheet.line(250, 318, "Figure 1: The model.")
    sheet.prose(350, 700)
    assert paper.boxes() == {"1": near(100, 198, 510, 300)}


def test_diagram_of_small_parts_close_under_a_table(paper):
    sheet = paper.sheet()
    sheet.line(250, 135, "Table 1: Results of the runs.")
    sheet.table(142)
    for step in range(10):
        x, y = 200 + 20 * step, 198 + 10 * step
        sheet.page.draw_oval((x, y, x + 12, y + 12), color=None, fill=(0, 0, 1))
    sheet.line(250, 318, "Figure 1: The model.")
    sheet.prose(350, 700)
    assert paper.boxes() == {"1": near(200, 198, 392, 300)}


def test_table_caption_in_small_capitals(paper):
    sheet = paper.sheet()
    sheet.line(285, 120, "TABLE I", size=8)
    sheet.line(240, 129, "RESULTS OF THE RUNS ON", size=8)
    sheet.line(240, 138, "EACH OF THE THREE TASKS.", size=6.4)
    for y in (147, 156, 165, 174):
        sheet.line(240, y, "ALL ARE MEANS OF FIVE.", size=8)
    sheet.table(192)
    sheet.page.draw_line((250, 192), (250, 242), width=0.5)
    box = sheet.figure((150, 260, 460, 340), "Fig. 1. The model.")
    sheet.prose(390, 700)
    assert paper.boxes() == {"1": near(*box)}


def test_footnote_over_a_figure_at_the_foot_of_a_page(paper):
    sheet = paper.sheet()
    y = sheet.prose(80, 500)
    sheet.line(LEFT + 10, y + 8, ("1", "tiro", 6, 3), "The code is public, and so are the weights.", size=8)
    box = sheet.figure((150, y + 26, 460, 680), "Figure 1: The model.")
    assert paper.boxes() == {"1": near(*box)}


def test_listing_as_a_figure(paper):
    sheet = paper.sheet()
    for row in range(6):
        sheet.line(LEFT, 100 + 12 * row, "for batch in loader: step(model, batch)", font="cour")
    sheet.line(LEFT, 180, "Figure 1: The loop.")
    sheet.line(LEFT, 220, "train(model)", font="cour")
    sheet.prose(232, 700)
    (figure,) = paper.extract().figures
    assert figure.figure_text.count("loader") == 6


def test_titles_over_pictures_are_not_the_last_row_of_a_table(paper):
    sheet = paper.sheet()
    sheet.line(250, 95, "Table 1: Results of the runs.")
    sheet.table(102)
    sheet.line(200, 167, "Input", size=9)
    sheet.page.draw_oval((150, 170, 460, 300), color=None, fill=(0, 0, 1))
    sheet.line(250, 318, "Figure 1: The model.")
    sheet.prose(350, 700)
    assert [figure.figure_text for figure in paper.extract().figures] == ["Input"]


def test_crop_marks_stay_out(paper):
    for page in range(3):
        sheet = paper.sheet()
        sheet.page.draw_line((306, 2), (306, 20))
        sheet.line(LEFT, 50, "Journal of Drawing")
        box = sheet.figure((200, 80, 460, 220), f"Figure {page + 1}: {filler(12)}")
        sheet.prose(280, 700)
        paper.sheet().prose(80, 700)
    assert list(paper.boxes().values()) == [near(*box)] * 3
