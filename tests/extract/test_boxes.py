"""Each figure alone and whole, in the layouts that trip extractors up."""

import pytest

from typeset import LEFT, RIGHT, filler, near


def test_panels_with_white_gaps_are_one_figure(paper):
    sheet = paper.sheet()
    sheet.prose(90, 150)
    for x, y in [(100, 180), (340, 180), (100, 300), (340, 300)]:
        sheet.picture((x, y, x + 170, y + 80))
    sheet.line(270, 400, "Figure 1: Panels.")
    sheet.prose(430, 700)
    assert paper.boxes() == {"1": near(100, 180, 510, 380)}


@pytest.mark.parametrize("caption", ["Short.", filler(30)])
@pytest.mark.parametrize("bottom", [200, 260])
def test_figures_side_by_side(paper, caption, bottom):
    sheet = paper.sheet()
    left = sheet.figure((72, 100, 330, 200), f"Figure 1: {caption}")
    right = sheet.figure((360, 100, 540, bottom), f"Figure 2: {caption}")
    sheet.prose(360, 700)
    assert paper.boxes() == {"1": near(*left), "2": near(*right)}


@pytest.mark.parametrize(("caption", "table"), [(95, 102), (150, 85)])
def test_table_stacked_on_a_figure(paper, caption, table):
    sheet = paper.sheet()
    sheet.line(250, caption, "Table 1: Results of the runs.")
    sheet.table(table)
    box = sheet.figure((150, 168, 460, 300), "Figure 1: The model.")
    sheet.prose(350, 700)
    assert paper.boxes() == {"1": near(*box)}


def test_algorithm_stacked_on_a_figure(paper):
    sheet = paper.sheet()
    sheet.line(LEFT, 100, "Algorithm 1 Training", font="tibo")
    for y in (89, 105, 190):
        sheet.rule(y)
    sheet.prose(118, 150)
    box = sheet.figure((150, 202, 460, 300), "Figure 1: The model.")
    sheet.prose(350, 700)
    assert paper.boxes() == {"1": near(*box)}


def test_text_wrapped_round_a_figure(paper):
    sheet = paper.sheet()
    below = sheet.prose(90, 200)
    box = sheet.figure((350, below, RIGHT, below + 110), "Figure 1: The model.")
    sheet.prose(sheet.prose(below, below + 160, right=338), 700)
    assert paper.boxes() == {"1": near(*box)}


def test_two_columns(paper):
    sheet = paper.sheet()
    wide = sheet.figure((100, 80, 520, 160), "Fig. 1. Wide.")
    narrow = sheet.figure((LEFT, 210, 296, 300), "Fig. 2. Narrow. " + filler(20))
    sheet.prose(370, 700, right=296)
    sheet.line(400, 250, "y = a x + b", font="tiit")
    sheet.prose(330, 700, left=316)
    assert paper.boxes() == {"1": near(*wide), "2": near(*narrow)}


@pytest.mark.parametrize(("picture", "caption"), [((72, 330), (350, 540)), ((280, 540), (72, 260))])
def test_caption_beside_its_figure(paper, picture, caption):
    sheet = paper.sheet()
    sheet.prose(90, 150)
    for top in (180, 250):
        sheet.picture((picture[0], top, picture[1], top + 60))
    sheet.text(262, "Figure 1: " + filler(25), *caption, size=9)
    sheet.prose(340, 700)
    assert paper.boxes() == {"1": near(picture[0], 180, picture[1], 310)}


def test_captions_above_their_figures(paper):
    sheet = paper.sheet()
    sheet.prose(90, 150)
    sheet.line(200, 180, "Figure 1: The first model.")
    first = sheet.picture((150, 190, 460, 280))
    sheet.line(200, 310, "Figure 2: The second model.")
    second = sheet.picture((150, 320, 460, 410))
    sheet.prose(440, 700)
    assert paper.boxes() == {"1": near(*first), "2": near(*second)}


def test_teaser_under_the_title(paper):
    sheet = paper.sheet()
    sheet.line(180, 100, "Drawing Diagrams by Example", size=17, font="tibo")
    sheet.line(250, 130, "Ada Byron, Alan Smith")
    sheet.line(250, 142, "University of Nowhere")
    box = sheet.figure((100, 160, 510, 300), "Figure 1: A teaser.")
    sheet.prose(350, 700)
    assert paper.boxes() == {"1": near(*box)}


@pytest.mark.parametrize("pages", [1, 3])
def test_line_numbers_header_and_stamp_stay_out(paper, pages):
    for page in range(pages):
        sheet = paper.sheet()
        sheet.line(LEFT, 40, "Under review as a conference paper")
        sheet.rule(44)
        box = sheet.figure((100, 60, 510, 300), f"Figure {page + 1}: {filler(40)}")
        sheet.prose(380, 700)
        for row in range(54):
            sheet.line(45, 70 + 12 * row, f"{54 * page + row:03}", size=8, font="helv")
        sheet.page.insert_text((32, 560), "arXiv:2401.01234v2  [cs.LG]  3 Feb 2024", fontsize=20, rotate=90)
    figures = paper.extract().figures
    assert [figure.bbox for figure in figures] == [near(*box)] * pages
    assert (figures[0].figure_caption, figures[0].figure_text) == (f"Figure 1: {filler(40)}", "encoder")


def test_labels_that_repeat_at_the_top_of_pages_are_no_header(paper):
    for page in range(3):
        sheet = paper.sheet()
        sheet.line(200, 90, "Input")
        sheet.figure((150, 94, 460, 200), f"Figure {page + 1}: Samples.")
        paper.sheet().prose(90, 700)
        paper.sheet().prose(90, 600)
    assert {figure.figure_text for figure in paper.extract().figures} == {"Input encoder"}


def test_labels_legends_and_sub_captions_at_the_edge(paper):
    sheet = paper.sheet()
    sheet.prose(90, 150)
    sheet.picture((110, 200, 440, 300))
    sheet.page.insert_text((100, 280), "accuracy", fontsize=8, rotate=90)
    sheet.line(250, 190, "all runs", size=8, font="helv")
    sheet.line(460, 220, "baseline", size=8, font="helv")
    sheet.text(314, "(a) " + filler(16), LEFT, 290)
    sheet.line(250, 350, "Figure 1: Curves.")
    sheet.prose(380, 700)
    (figure,) = paper.extract().figures
    assert figure.bbox == near(LEFT, 182, 490, 329)
    assert {"accuracy", "runs", "baseline", "(a)"} <= set(figure.figure_text.split())


@pytest.mark.parametrize("frame", ["ground", "lines", "rules", "none"])
def test_figure_made_of_text(paper, frame):
    sheet = paper.sheet()
    sheet.prose(90, 170)
    if frame == "ground":
        sheet.page.draw_rect((LEFT, 200, RIGHT, 262), color=None, fill=(0.9, 0.9, 0.9))
    if frame == "lines":
        sheet.page.draw_rect((LEFT, 200, RIGHT, 262))
    if frame == "rules":
        sheet.rule(200), sheet.rule(262)
    prompt = "You are a judge. " + filler(78)
    sheet.text(215, prompt, LEFT + 8, RIGHT - 8)
    sheet.line(250, 280, "Figure 1: The prompt.")
    sheet.prose(310, 700)
    (figure,) = paper.extract().figures
    assert figure.bbox == pytest.approx((LEFT, 200, RIGHT, 262), abs=10 if frame == "none" else 4)
    assert figure.figure_text == prompt


@pytest.mark.parametrize("row", [(250, "y = a x + b", "tiit"), (LEFT, "3 Results", "tibo")])
def test_formula_or_heading_over_a_figure_stays_out(paper, row):
    sheet = paper.sheet()
    y = sheet.prose(90, 170)
    sheet.line(row[0], y + 6, row[1], font=row[2])
    sheet.text(y + 190, filler(300))
    box = sheet.figure((150, y + 24, 460, y + 140), "Figure 1: The model.")
    assert paper.boxes() == {"1": near(*box)}


def test_figure_inside_a_sidebar(paper):
    sheet = paper.sheet()
    sheet.page.draw_rect((60, 70, 552, 400), color=None, fill=(0.9, 0.9, 1))
    sheet.prose(90, 170)
    box = sheet.figure((150, 200, 460, 340), "Figure 1: The model.")
    sheet.prose(430, 700)
    assert paper.boxes() == {"1": near(*box)}


def test_white_ground_does_not_widen_the_box(paper):
    sheet = paper.sheet()
    sheet.page.draw_rect((20, 20, 590, 225), color=None, fill=(1, 1, 1))
    box = sheet.figure((150, 100, 460, 220), "Figure 1: The model.")
    sheet.prose(300, 700)
    assert paper.boxes() == {"1": near(*box)}
