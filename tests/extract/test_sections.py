"""`caption_text` and `section_text`."""

import pytest

from diagrambank_builder.extract.pdf.labels import without_label
from diagrambank_builder.extract.text import sections
from typeset import LEFT, filler


def typeset(paper, *parts):
    """A page with Figure 1, then a page of each heading with its paragraph."""
    paper.simple("Figure 1: The model.")
    sheet, y = paper.sheet(), 80
    for heading, text in parts:
        sheet.line(LEFT, y, heading, font="tibo", size=10 if "." in heading else 12)
        y = sheet.text(y + 20, f"{text} {filler(45)}") + 16
    (figure,) = paper.extract().figures
    return figure


def headings(figure):
    return [part for part in figure.section_text.split("\n\n") if len(part) < 30]


def test_the_citing_section_comes_whole_and_alone(paper):
    figure = typeset(
        paper,
        ("1 Introduction", "Nothing yet."),
        ("2 Method", "It has parts."),
        ("2.1 Encoder", "Figure 1 shows it."),
        ("2.2 Decoder", "It decodes."),
        ("3 Results", "It works."),
    )
    assert (figure.caption_text, headings(figure)) == (
        "The model.",
        ["2 Method", "2.1 Encoder", "2.2 Decoder"],
    )
    assert "It decodes." in figure.section_text and "It works" not in figure.section_text


def test_the_method_and_the_other_citing_sections_follow_an_introduction(paper):
    figure = typeset(
        paper,
        ("1 Introduction", "Figure 1 shows it."),
        ("2 Related Work", "Others tried."),
        ("3 Method", "It has parts."),
        ("4 Results", "It works."),
        ("5 Discussion", "Recall Figure 1 again."),
    )
    assert headings(figure) == ["1 Introduction", "3 Method", "5 Discussion"]


def test_a_long_section_is_cut_round_the_citation(paper, monkeypatch):
    monkeypatch.setattr(sections, "MAX_CHARACTERS", 600)
    parts = [(f"1.{n} Part", "Figure 1 shows it." if n == 4 else f"Step {n}.") for n in range(1, 6)]
    text = typeset(paper, ("1 Method", "It has parts."), *parts).section_text
    assert len(text) <= 600 and "Figure 1 shows it." in text and "Step 1" not in text


@pytest.mark.parametrize("label", ["Figure 3: ", "Fig. A.4. ", "FIGURE 2 ", "Figure 1 | "])
def test_a_caption_loses_only_its_label(label):
    assert without_label(f"{label}Two stages, as in Figure 1.") == "Two stages, as in Figure 1."
