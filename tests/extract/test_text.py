"""Captions and citing paragraphs."""

import pytest

from diagrambank_builder.extract.text.words import Speller, tidy
from typeset import LEFT, filler


def contexts(paper):
    return [figure.figure_context for figure in paper.extract().figures]


def test_long_caption_with_bold_lead_and_maths(paper):
    sheet = paper.sheet()
    sheet.picture((150, 100, 460, 220))
    lead = [
        ("Figure 1: The loss. ", "tibo", 10, 0),
        "It falls as ",
        ("x", "tiit", 10, 0),
        ("2", "tiro", 7, 4),
    ]
    rest = " grows, in every one of the runs that we made on the larger corpus of the two, and"
    sheet.line(LEFT, 240, *lead, rest)
    below = sheet.text(252, filler(85).lower())
    sheet.text(below + 8, "and so the paragraph resumes. " + filler(300))
    (figure,) = paper.extract().figures
    assert figure.figure_caption == f"Figure 1: The loss. It falls as x2{rest} {filler(85).lower()}"


def test_paragraph_that_resumes_right_under_a_caption(paper):
    sheet = paper.sheet()
    sheet.picture((150, 100, 460, 220))
    below = sheet.text(240, f"Figure 1: {filler(30)}")
    sheet.text(below, "and so the paragraph resumes. " + filler(300))
    assert paper.extract().figures[0].figure_caption == f"Figure 1: {filler(30)}"


@pytest.mark.parametrize("label", ["Figure 1:", "Figure 1.", "Fig. 1.", "Fig. 1", "Fig. 1 |", "FIGURE 1 –"])
def test_caption_styles(paper, label):
    paper.simple(f"{label} The model.")
    (figure,) = paper.extract().figures
    assert (figure.figure_number, figure.figure_caption) == ("1", f"{label} The model.")


@pytest.mark.parametrize("opening", ["Figure 1 shows that", "Figure 1. Then", "Figure 1 (left) shows that"])
def test_paragraph_that_opens_with_a_figure_is_context(paper, opening):
    paper.simple()
    sheet = paper.sheet()
    sheet.picture((150, 100, 460, 220))
    text = f"{opening} {filler(60).lower()}"
    sheet.text(240, text)
    result = paper.extract()
    assert [(figure.page, figure.figure_context) for figure in result.figures] == [(1, [text])]
    assert not result.problems


def test_list_of_figures_is_neither_caption_nor_context(paper):
    sheet = paper.sheet()
    sheet.line(LEFT, 100, "List of Figures", size=14, font="tibo")
    for number in (1, 2):
        sheet.line(LEFT, 110 + 20 * number, f"Figure {number}: The model {'. ' * 40}{number + 1}")
    paper.simple("Figure 1: The model.")
    paper.simple("Figure 2: The model.")
    result = paper.extract()
    assert [(figure.page, figure.figure_context) for figure in result.figures] == [(2, []), (3, [])]
    assert not result.problems


def test_each_figure_named_gets_the_paragraph_once(paper):
    text = "Figs. 1–3 and again Figure 2 agree with Figure A.4, unlike Figure 5 of Lee et al. and Table 5."
    paper.simple("Figure 1: One.", text)
    for number in ("2", "3", "A.4", "5"):
        paper.simple(f"Figure {number}: Like Figure 1.")
    assert contexts(paper) == [[text]] * 4 + [[]]


def test_paragraph_is_whole_across_columns_pages_and_floats(paper):
    start, middle = f"As Figure 1 shows, {filler(120).lower()[:-1]}", filler(200).lower()[:-1]
    sheet = paper.sheet()
    sheet.prose(90, 500, right=296)
    sheet.text(560, start, right=296)
    sheet.line(LEFT, 720, "1 A footnote that is no part of it.", size=8)
    sheet.text(90, middle, left=316)
    sheet = paper.sheet()
    sheet.figure((LEFT, 90, 296, 200), "Figure 1: The model.")
    below = sheet.text(250, "and here it ends.", right=296)
    sheet.prose(below + 8, 700, right=296)
    assert contexts(paper) == [[f"{start} {middle} and here it ends."]]


def test_numbers_that_restart_have_their_own_context(paper):
    main, appendix = (
        "The main result is in Figure 1, as promised.",
        "More results are in Figure 1, for the keen.",
    )
    paper.simple("Figure 1: Main.", main)
    paper.simple("Figure 2: Other.")
    sheet = paper.sheet()
    sheet.line(LEFT, 100, "Appendix", size=12, font="tibo")
    sheet.text(130, appendix)
    paper.sheet().prose(90, 700)
    paper.simple("Figure 1: Extra.")
    assert contexts(paper) == [[main], [], [appendix]]


def test_cited_figure_that_nothing_carries_is_reported(paper):
    paper.simple(text="Compare Figure 1 with Figure 7, and with Figure 7 again.")
    (problem,) = paper.extract().problems
    assert (problem.reason, problem.page, problem.figure_number) == ("cited_not_found", 1, "7")


def test_hyphens_and_ligatures_in_a_pdf(paper):
    sheet = paper.sheet()
    sheet.picture((150, 100, 460, 220))
    for y, row in [
        (240, "Figure 1: The model. Our ﬁrst algo-"),
        (251, "rithm has self-"),
        (262, "attention."),
    ]:
        sheet.line(150, y, row, size=9)
    sheet.text(300, "We use self-attention throughout. " + filler(200))
    caption = paper.extract().figures[0].figure_caption
    assert caption == "Figure 1: The model. Our first algorithm has self-attention."


@pytest.mark.parametrize(
    ("lines", "elsewhere", "joined"),
    [
        (["pre-", "training"], "pretraining helps", "pretraining"),
        (["pre-", "training"], "(pre-training)", "pre-training"),
        (["self-", "supervised"], "self-attention", "self-supervised"),
        (["GPT-", "4 wins"], "", "GPT-4 wins"),
        (["non-", "Gaussian"], "", "non-Gaussian"),
        (["pre-", "and post-norm"], "", "pre- and post-norm"),
        (["at https://example.", "org/code today"], "", "at https://example.org/code today"),
        (["algo\xad", "rithm"], "", "algorithm"),
    ],
)
def test_line_ends(lines, elsewhere, joined):
    assert Speller([*lines, elsewhere]).join(lines) == joined


def test_accents_join_their_letters_and_control_characters_go():
    assert tidy("Ir`ene  G¨unther\x00 na¨ıve `code`") == "Irène Günther naïve `code`"
