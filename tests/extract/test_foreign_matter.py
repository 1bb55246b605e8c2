"""What must stay out of a crop, and text that must stay in."""

import pymupdf
import pytest

from typeset import LEFT, RIGHT, filler, near

BOX = (200, 330, 410, 440)


def amid_text(paper):
    sheet = paper.sheet()
    sheet.prose(90, 270)
    sheet.figure(BOX, "Figure 1: The model.")
    sheet.prose(490, 700)
    return sheet


def grey():
    picture = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 8, 8))
    picture.clear_with(235)
    return picture


@pytest.mark.parametrize("fill", [None, (1, 1, 1), (0.9, 0.9, 0.6)])
@pytest.mark.parametrize("beside", [False, True])
def test_mitred_strokes_add_no_margin(paper, fill, beside):
    sheet = paper.sheet()
    for y in (100, 190):
        sheet.page.draw_rect((100, y, 380, y + 40), radius=0.2, width=2, fill=fill)
    sheet.page.draw_polyline([(120, 140), (120, 165), (360, 165), (360, 190)], width=2)
    sheet.text(*((130, "Figure 1: " + filler(20), 395) if beside else (250, "Figure 1: The model.")), size=9)
    sheet.prose(290, 700)
    assert paper.boxes() == {"1": near(100, 100, 380, 230)}


@pytest.mark.parametrize(("degrees", "pages"), [(45, 1), (-55, 3), (0, 3)])
def test_a_watermark_of_words(paper, degrees, pages):
    sheets = [amid_text(paper), *(paper.sheet() for _ in range(pages - 1))]
    for sheet in sheets:
        if sheet is not sheets[0]:
            sheet.prose(90, 700)
        turn = (pymupdf.Point(306, 396), pymupdf.Matrix(degrees))
        sheet.page.insert_text((70, 410), "Accepted Manuscript", fontsize=52, color=(0.8,) * 3, morph=turn)
    (figure,) = paper.extract().figures
    assert (figure.bbox, figure.figure_text) == (near(*BOX), "encoder")


@pytest.mark.parametrize("kind", ["picture", "seal", "logo"])
def test_what_is_drawn_on_every_page(paper, kind):
    sheet, box = paper.sheet(), (200, 100, 410, 440)
    sheet.prose(80, 700)
    other = paper.sheet()
    other.figure(box, "Figure 1: The model.")
    other.prose(490, 700)
    for page in (sheet.page, other.page):
        if kind == "picture":
            page.insert_image((130, 200, 480, 550), pixmap=grey(), overlay=False)
        elif kind == "seal":
            page.draw_circle((306, 380), 170, color=(0.9,) * 3, width=6)
        else:
            page.draw_rect((500, 10, 600, 60), fill=(0, 0.3, 0.6))
    assert paper.boxes() == {"1": near(*box)}


@pytest.mark.parametrize("hiding", ["white", "unpainted", "covered"])
@pytest.mark.parametrize("raster", [False, True])
def test_an_earlier_draft_under_the_figure(paper, hiding, raster):
    sheet = paper.sheet()
    sheet.prose(90, 270)
    look = {"white": {"color": (1, 1, 1)}, "unpainted": {"render_mode": 3}, "covered": {}}[hiding]
    for y, text in ((350, filler(19)), (380, "Figure 1: An earlier wording of this."), (410, filler(19))):
        sheet.page.insert_text((LEFT, y), text, fontname="tiro", fontsize=10, **look)
    if hiding == "covered":
        sheet.page.draw_rect((60, 330, 550, 440), color=None, fill=(1, 1, 1))
    if raster:
        sheet.page.insert_image(BOX, pixmap=grey(), keep_proportion=False)
    else:
        sheet.picture(BOX)
    sheet.line(200, 458, "Figure 1: The model.", size=9)
    sheet.prose(490, 700)
    assert [(f.bbox, f.figure_caption) for f in paper.extract().figures] == [
        (near(*BOX), "Figure 1: The model.")
    ]


@pytest.mark.parametrize(
    "rows", [["Journal of Drawings 3 (2020)"], ["A Long Title That Runs", "To Another Row"]]
)
@pytest.mark.parametrize("pages", [1, 2])
def test_a_running_head_over_a_figure(paper, rows, pages):
    paper.sheet().prose(84, 700)
    for number in range(1, pages + 1):
        sheet = paper.sheet()
        for n, row in enumerate(reversed(rows)):
            sheet.line(LEFT, 58 - 9 * n, row, size=8, font="tiit")
        box = sheet.figure((LEFT, 76, 400, 200), f"Figure {number}: The model.")
        sheet.prose(260, 700)
    assert list(paper.boxes().values()) == [near(*box)] * pages


@pytest.mark.parametrize("shown_turned", [False, True])
def test_a_sideways_figure_under_an_upright_head(paper, shown_turned):
    for number in (1, 2, 3):
        sheet = paper.sheet()
        sheet.line(LEFT, 50, "Journal of Drawings 3 (2020)", size=8)
        sheet.rule(55)
        sheet.line(300, 750, str(number))
        if number < 3:
            sheet.prose(90, 700)
    sheet.page.draw_oval((130, 120, 420, 680), fill=(0, 0, 1), color=None)
    sheet.page.insert_text((440, 680), "Figure 1: The model, on its side.", rotate=90)
    sheet.page.set_rotation(90 * shown_turned)
    assert paper.boxes() == {"1": near(112, 130, 672, 420) if shown_turned else near(130, 120, 420, 680)}


@pytest.mark.parametrize("number_at", [RIGHT - 11.7, RIGHT - 30])
def test_a_pictured_equation_over_the_figure(paper, number_at):
    sheet = paper.sheet()
    y = sheet.prose(90, 240)
    sheet.page.insert_image((240, y, 370, y + 34), pixmap=grey(), keep_proportion=False)
    sheet.line(number_at, y + 12, "(1)")
    box = sheet.figure((200, y + 46, 410, 440), "Figure 1: The model.")
    sheet.prose(490, 700)
    assert paper.boxes() == {"1": near(*box)}


@pytest.mark.parametrize("font", ["cour", "tiro"])
@pytest.mark.parametrize("last", ["end of the procedure and of the program", "        stop"])
def test_code_captioned_as_a_figure(paper, font, last):
    sheet = paper.sheet()
    y = sheet.prose(90, 200) + 14
    code = ["procedure train(model, corpus, number of steps):", "    for each batch in the corpus do", ""]
    code += ["    return the model and all of its losses", last]
    for n, row in enumerate(code):
        sheet.line(LEFT + 4 * (len(row) - len(row.lstrip())), y + 12 * n, row.strip() or " ", font=font)
    sheet.line(240, y + 72, "Figure 1: How we train.")
    sheet.prose(y + 100, 700)
    (figure,) = paper.extract().figures
    assert figure.figure_text == " ".join(" ".join(code).split())


@pytest.mark.parametrize("heading", ["Abstract", " "])
def test_a_teaser_under_a_boxed_abstract(paper, heading):
    sheet = paper.sheet()
    sheet.line(180, 100, "Drawing Diagrams by Example", size=17, font="tibo")
    sheet.page.draw_rect((LEFT, 130, RIGHT, 250), color=None, fill=(0.9, 0.9, 1))
    sheet.line(290, 146, heading, font="tibo", size=9)
    sheet.text(162, filler(160), LEFT + 12, RIGHT - 12, size=9)
    box = sheet.figure((100, 262, 510, 400), "Figure 1: A teaser.")
    sheet.prose(450, 700)
    assert paper.boxes() == {"1": near(*box)}


@pytest.mark.parametrize("stamped", [False, True])
def test_a_scan_is_read_by_its_ocr_layer(paper, stamped):
    typeset = paper.simple(text="The model is in Figure 1 above.").page
    picture, blocks = typeset.get_pixmap(dpi=100), typeset.get_text("dict")["blocks"]
    paper.document = pymupdf.open()
    page = paper.sheet().page
    page.insert_image(page.rect, pixmap=picture)
    if stamped:
        page.draw_rect((72, 750, 200, 770), color=(1, 0, 0))
    for span in (span for block in blocks for line in block["lines"] for span in line["spans"]):
        size = (span["bbox"][2] - span["bbox"][0]) / pymupdf.get_text_length(span["text"], "tiro", 1)
        page.insert_text(span["origin"], span["text"], fontname="tiro", fontsize=size, render_mode=3)
    (figure,) = paper.extract().figures
    assert (figure.bbox, len(figure.figure_context)) == (near(150, 100, 460, 220), 1)
