import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagrambank_builder.extract.pdf.labels import read_label
from diagrambank_builder.extract.text.references import cited_figures

numbers = st.builds("{}{}".format, st.sampled_from(["", "A.", "S", "B"]), st.integers(1, 120))
words = st.sampled_from(["Figure", "Fig.", "FIGURE", "FIG.", "Fig"])


@given(words, numbers, st.sampled_from([":", ".", " |", " –", " :", ""]))
def test_any_label_gives_its_number(word, number, mark):
    label = read_label(f"{word} {number}{mark} Overview of the model")
    assert (label.figure, label.number, label.mark) == (True, number, mark.strip())


@given(words, numbers, st.sampled_from([" shows it", ", we see", ") and so", " and 3 show", "b shows"]))
def test_a_sentence_is_no_label(word, number, rest):
    assert read_label(f"{word} {number}{rest}") is None


@given(
    st.lists(numbers, min_size=2, max_size=6, unique=True),
    st.sampled_from(["Figures", "Figs.", "figures"]),
    st.sampled_from([" and ", ", and ", " & ", ", & ", ", "]),
    st.sampled_from(["", "a", "(b)", " (left)", "A"]),
)
def test_any_list_gives_its_numbers(listed, word, last, panel):
    *most, final = (number + panel for number in listed)
    assert cited_figures(f"As {word} {', '.join(most)}{last}{final} show, 9 runs fail.") == listed


@given(
    st.sampled_from(["", "A.", "S"]),
    st.integers(1, 60),
    st.integers(1, 20),
    st.sampled_from(["–", "-", " to "]),
)
def test_any_range_has_its_middle(stem, first, length, dash):
    expected = [f"{stem}{n}" for n in range(first, first + length + 1)]
    assert cited_figures(f"See Figs. {expected[0]}{dash}{expected[-1]}.") == expected


@given(
    st.lists(st.sampled_from(["Fig", "ure", "s", ".", " ", "1", "A", "I", "-", ",", "(", ")", "and", "²"]))
)
def test_any_text_gives_distinct_numbers_that_a_caption_could_have(parts):
    cited = cited_figures("".join(parts))
    assert len(set(cited)) == len(cited)
    assert [read_label(f"Figure {number}: Text").number for number in cited] == cited


@given(st.lists(numbers, min_size=1, max_size=4))
def test_any_figure_that_is_cited_again_counts_once(cited):
    text = " ".join(f"See Figure {number}." for number in cited * 2)
    assert cited_figures(text) == list(dict.fromkeys(cited))


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("Figures 5, & 6", "5 6"),
        ("(Fig 6A and 6E)", "6"),
        ("Figure 2a-c and 3", "2 3"),
        ("Figure 2 and Table 3", "2"),
        ("Figure 12", "12"),
        ("Figure IV and Figure B show", "IV B"),
        ("Supplementary Fig. 2", "S2"),
        ("In Figure 2, 30% of runs fail", "2"),
        ("In Figure 2, 3 models fail", "2"),
        ("In Figure 2, 0.5 is best", "2"),
        ("In Figure 2, I show", "2"),
        ("Figure 3 in Appendix B", "3"),
        ("Figure 3 of Lee et al.", ""),
        ("Figure 3 in Lee and Kim (2020)", ""),
        ("Fig. 3 of [12]", ""),
        ("(Lee et al., 2020, Figure 3)", ""),
        ("we configure 3 runs, as the figure I drew shows", ""),
    ],
)
def test_references(text, cited):
    assert cited_figures(text) == cited.split()
