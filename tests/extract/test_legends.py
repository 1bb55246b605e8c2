"""Captions as journals, theses and manuscripts set them."""

import pytest

from diagrambank_builder.extract.pdf.letters import plain_letters
from diagrambank_release.metadata.attribution import is_reproduced
from typeset import LEFT, RIGHT, filler, near

BOX = (150, 100, 460, 220)


def only(paper):
    result = paper.extract()
    assert result.problems == []
    (figure,) = result.figures
    return figure


@pytest.mark.parametrize(
    ("label", "read", "cited"),
    [
        ("Abbildung 1:", "Abbildung 1:", "Abb. 1"),
        ("Figura 1 -", "Figura 1 -", "Figura 1"),
        ("Рисунок 1 –", "Рисунок 1 –", "рисунке 1"),
        ("1. ábra.", "1. ábra.", "1. ábrán"),
        ("Exhibit 1:", "Exhibit 1:", "Exhibit 1"),
        ("FIG.1.", "FIG.1.", "Fig.1"),
        ("F I G . 1", "FIG. 1", "Fig. 1"),
        ("figure 1.", "figure 1.", "Figure 1"),
    ],
)
def test_other_labels(paper, label, read, cited):
    paper.simple(f"{label} The model.", f"The whole model is in {cited} above.")
    figure = only(paper)
    assert (figure.figure_number, figure.bbox) == ("1", near(*BOX))
    assert figure.figure_caption == f"{read} The model."
    assert figure.figure_context == [f"The whole model is in {cited} above."]


def test_a_label_that_runs_into_its_title(paper):
    paper.simple("Figure 1 overview of the model", "Figure 1 shows the whole model.")
    figure = only(paper)
    assert figure.figure_caption == "Figure 1 overview of the model"
    assert figure.figure_context == ["Figure 1 shows the whole model."]


@pytest.mark.parametrize("translated", ["", "Fig. 1 The model"])
def test_chinese_paper(paper, translated):
    sheet, row = paper.sheet(), "我们在大型语料库上训练网络然后测量它的效果"
    for n in range(30):
        sheet.line(
            LEFT, 90 + 14 * n, "模型的结构如图1所示它由编码器和解码器组成" if n == 1 else row, font="cjk"
        )
        if not 1 < n < 15:
            sheet.line(320, 90 + 14 * n, row, font="cjk")
    box = sheet.picture((330, 120, 520, 240))
    sheet.line(380, 256, "图1 模型的结构", font="cjk", size=9)
    sheet.line(378, 270, translated or " ", size=9)
    figure = only(paper)
    assert (figure.bbox, figure.figure_caption) == (near(*box), f"图1 模型的结构 {translated}".strip())
    assert f"{row}模型的结构如图1所示" in figure.figure_context[0]


def test_schemes_are_counted_apart_from_figures(paper):
    paper.simple("Scheme 1. The route.", "The route is in Scheme 1 above.")
    sheet = paper.simple("Figure 1. The model.", "The model is in Figure 1 above.")
    sheet.line(200, 95, "Graph 1", size=9)
    scheme, figure = paper.extract().figures
    assert (scheme.figure_number, scheme.figure_context) == ("Scheme 1", ["The route is in Scheme 1 above."])
    assert (figure.figure_number, figure.figure_context) == ("1", ["The model is in Figure 1 above."])
    assert "Graph 1" in figure.figure_text


@pytest.mark.parametrize(
    ("label", "number"),
    [("Figure 3–2", "3-2"), ("Figure 3-2", "3-2"), ("Figure 3—figure supplement 2", "3-S2")],
)
def test_numbers_in_two_parts(paper, label, number):
    paper.simple(f"{label}. The model.", f"The whole model is in {label} above.")
    figure = only(paper)
    assert (figure.figure_number, len(figure.figure_context)) == (number, 1)


def test_small_capitals_in_the_private_use_area():
    assert plain_letters("F\uf769\uf767\uf775\uf772\uf765 \uf731\uf732.") == "Figure 12."


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (1, 1), (1, 2, 0)])
def test_a_label_printed_twice(paper, order):
    sheet = paper.sheet()
    sheet.picture(BOX)
    prints = [(240, "Figure 1."), (240, "Figure 1. The model, which has"), (251, "two parts.")]
    for n, (y, text) in enumerate(prints[at] for at in order):
        sheet.line(150 + 0.4 * n, y, text, size=9)
    sheet.prose(300, 700)
    assert only(paper).figure_caption.removesuffix(" two parts.") == "Figure 1. The model, which has"


@pytest.mark.parametrize("columns", [[(72, 296), (316, 540)], [(72, 218), (233, 379), (394, 540)]])
@pytest.mark.parametrize("size", [8, 10])
def test_a_legend_in_columns(paper, columns, size):
    sheet = paper.sheet()
    box = sheet.picture((LEFT, 90, RIGHT, 250))
    parts = [
        "Fig. 1 | " + filler(30)[:-1],
        *(filler(30)[:-1].lower() for _ in columns[2:]),
        "and so it ends.",
    ]
    for (left, right), part in zip(columns, parts, strict=True):
        sheet.text(266, part, left, right, size)
    for left, right in columns:
        sheet.prose(360, 700, left, right)
    figure = only(paper)
    assert (figure.bbox, figure.figure_caption) == (near(*box), " ".join(parts))


@pytest.mark.parametrize(("size", "rest"), [(8, filler(50)), (10, "(A) " + filler(50))])
def test_a_title_and_then_a_paragraph(paper, size, rest):
    sheet = paper.sheet()
    sheet.picture(BOX)
    sheet.line(LEFT, 240, "Figure 1. The model.", font="tibo", size=size)
    sheet.prose(sheet.text(240 + 1.9 * size, rest, size=size) + 14, 700)
    assert only(paper).figure_caption == f"Figure 1. The model. {rest}"


@pytest.mark.parametrize(
    ("note", "credits"),
    [
        ("Note. Bars are means.", False),
        ("Source: the authors (2021).", False),
        ("Fonte: elaborado pelos autores.", False),
        ("Source: Lee et al. (2020).", True),
        ("Note. Adapted from Lee et al. (2020).", True),
    ],
)
def test_number_and_title_over_the_figure_and_a_note_under_it(paper, note, credits):
    sheet = paper.sheet()
    sheet.prose(80, 130)
    for number, top in ((1, 160), (2, 360)):
        sheet.line(LEFT, top, f"Figure {number}", font="tibo")
        sheet.line(LEFT, top + 22, "Parts of the Model", font="tiit")
        sheet.picture((150, top + 36, 460, top + 150))
        sheet.line(150, top + 163, note, size=8)
    sheet.prose(570, 700)
    figures = paper.extract().figures
    assert [figure.bbox for figure in figures] == [near(150, 196, 460, 310), near(150, 396, 460, 510)]
    assert figures[1].figure_caption == "Figure 2 Parts of the Model" + f". {note}" * credits
    assert is_reproduced(figures[1].figure_caption) == credits


@pytest.mark.parametrize(
    "captions",
    [("Figure 1. Cont.", "Figure 1. The model."), ("Figure 1: The model.", "Figure 1 (continued)")],
)
def test_both_parts_of_a_continued_figure_are_cited(paper, captions):
    paper.simple(captions[0], "The model is in Figure 1 above.")
    paper.simple(captions[1])
    assert [(f.figure_caption, len(f.figure_context)) for f in paper.extract().figures] == [
        (caption, 1) for caption in captions
    ]


@pytest.mark.parametrize("label", ["", "Figure 1 (continued). ", "Fig. 1, cont'd "])
@pytest.mark.parametrize("pointer", ["(legend continued on next page)", " "])
def test_a_legend_runs_on_to_the_next_page(paper, label, pointer):
    sheet, opening = paper.sheet(), "Figure 1. " + filler(60)[:-1]
    sheet.prose(90, 400)
    sheet.picture((LEFT, 460, RIGHT, 660))
    sheet.line(420, sheet.text(680, opening, size=8) + 8, pointer, size=8, font="tiit")
    sheet = paper.sheet()
    sheet.text(80, f"{label}(b) The decoder, which ends it.", size=8)
    sheet.prose(110, 700)
    assert only(paper).figure_caption == f"{opening} (b) The decoder, which ends it."


@pytest.mark.parametrize("stub", [" ", "(legend on next page)", "Fig. 1 | See next page for caption."])
def test_the_caption_opens_the_next_page(paper, stub):
    sheet = paper.sheet()
    sheet.prose(90, 400)
    box = sheet.picture((150, 460, 460, 690))
    sheet.line(150, 706, stub, size=8)
    sheet = paper.sheet()
    sheet.line(LEFT, 80, "Fig. 1 | The model.", size=8)
    sheet.prose(110, 700)
    figure = only(paper)
    assert (figure.page, figure.bbox, figure.figure_caption) == (1, near(*box), "Fig. 1 | The model.")


def test_the_caption_ends_the_page_before(paper):
    sheet = paper.sheet()
    sheet.prose(90, 620)
    sheet.line(LEFT, 710, "Figure 1. The model.", size=9)
    sheet = paper.sheet()
    sheet.picture(BOX)
    sheet.prose(260, 700)
    figure = only(paper)
    assert (figure.page, figure.bbox) == (2, near(*BOX))


def test_the_caption_opens_the_next_column(paper):
    sheet = paper.sheet()
    sheet.prose(90, 500, LEFT, 296)
    box = sheet.picture((LEFT, 580, 296, 710))
    sheet.line(316, 90, "Figure 1. The model.", size=9)
    sheet.prose(116, 660, 316, RIGHT)
    assert only(paper).bbox == near(*box)


@pytest.mark.parametrize("stub_at", [None, 80, 340, 740])
def test_legends_listed_ahead_of_their_figures(paper, stub_at):
    sheet = paper.sheet()
    sheet.prose(sheet.text(90, "The model is in Figure 1, and its parts in Figure 2.") + 12, 700)
    sheet = paper.sheet()
    sheet.line(260, 90, "Figure Legends", font="tibo", size=12)
    legends = [f"Figure {number}. {filler(20 * number)}" for number in (1, 2)]
    sheet.text(sheet.text(120, legends[0]) + 12, legends[1])
    for number in (1, 2):
        sheet = paper.sheet()
        sheet.picture((100, 100, 500, 320))
        if stub_at:
            sheet.line(LEFT, stub_at, f"Fig. {number}", font="tibo")
    result = paper.extract()
    assert [(f.page, f.bbox, f.figure_caption, len(f.figure_context)) for f in result.figures] == [
        (page, near(100, 100, 500, 320), legend, 1) for page, legend in zip((3, 4), legends, strict=True)
    ]
    assert result.problems == []


@pytest.mark.parametrize("spaces", [False, True])
def test_two_captions_on_one_row(paper, spaces):
    sheet = paper.sheet()
    boxes = [sheet.picture((x, 100, x + 130, 200)) for x in (150, 300)]
    left, right = "Fig. 1 The encoder and its three parts", "Fig. 2 The decoder and its parts"
    if spaces:
        sheet.line(150, 216, f"{left}       {right}", size=9)
    else:
        sheet.line(150, 216, left, size=9)
        sheet.line(300, 216, right, size=9)
    sheet.prose(260, 700)
    assert [(f.bbox, f.figure_caption) for f in paper.extract().figures] == [
        (near(*boxes[0]), left),
        (near(*boxes[1]), right),
    ]
