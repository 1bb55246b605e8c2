import json
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import diagrambank
from diagrambank_release.citations.bibtex import generate
from diagrambank_release.citations.credit import credit_line
from diagrambank_release.citations.references import bibliography, entries, whole_bibliography
from hub_steps import run
from made_up_rows import paper, release_of

TITLES = [
    "100% of R&D on #tags_and $5 ~ ^ \\",
    "A lone { brace",
    "} the other way {",
    "Mail a@b.org, @article{x,",
    "$\\ell_1$ and \\input{secrets} \\undefined",
    "Über naïve α–β “search”",
    "Control\x00\x1b\x7f characters\nand\n\nlines",
]
NAMES = ["Li, Wei, Jr., PhD", "Ada and Bo", "Trailing,", "{Open", "", "~", "-", "and", "Jose\u0301 Ñ"]
SUPPLIED = [
    "@article{same, title={R&D at 100% in a_b #1 for $5}, journal={A & B}, year=2020, month=jan,"
    " author={Müller, Jr., Jürgen and {Big Lab} and others}, url={https://example.org/a\\_b%20c}}",
    '@InProceedings(SAME, title="{BERT} in $O(n^2)$ with \\ours\\input{secrets}",'
    ' author={van der Berg, J\\"{o}rg}, crossref={absent})',
    "@misc{string, title={T}, booktitle=undefined}",
    "@book{same, title={T}, editor={A, B, C, D, E}}",
    "@misc{kéy%#~, title={Kept \\emph{words}}, author={Ends In Comma,}, abstract={Long}}",
    "@misc{, title={No key}, author={Dash, -}}",
    "@misc{broken, title={Unbalanced {, author={X}",
    "@misc{two, title={A}} @preamble{{\\input{secrets}}} @misc{three, title={B}}",
    "@misc{macro, title={Ends \\href}, note={\\frac}}",
    "@misc{maths, title={\\LaTeX{} in $\\mathcal{O}(\\sqrt{T})$ under $\\ell_\\infty$}}",
    "not an entry",
]


def compile_with(program, folder, name):
    result = subprocess.run([*program.split(), name], cwd=folder, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stdout


def typeset_by_bibtex(folder, text):
    (folder / "refs.bib").write_text(text, "utf-8")
    (folder / "all.aux").write_text("\\citation{*}\n\\bibstyle{plain}\n\\bibdata{refs}\n")
    compile_with("bibtex", folder, "all")
    return (folder / "all.bbl").read_text("utf-8", "replace")


def test_hard_titles_names_and_supplied_entries_compile_under_bibtex_and_latex(tmp_path):
    papers = [
        *(
            paper(f"t{n}", title=title, source_url="https://example.org/@a{b")
            for n, title in enumerate(TITLES)
        ),
        *(paper(f"n{n}", authors=["First Author", name]) for n, name in enumerate(NAMES)),
        *(paper(f"s{n}", bibtex=entry) for n, entry in enumerate(SUPPLIED)),
    ]
    text = run("cite", "--release", release_of(tmp_path / "bank", papers).folder).output
    keys = re.findall(r"\\bibitem\{(.*)\}", typeset := typeset_by_bibtex(tmp_path, text))
    assert len({key.lower() for key in keys}) == len(papers)
    typeset = " ".join(typeset.split())
    assert "BERT in $O(n^2)$" in typeset and "Kept words" in typeset and "Big Lab" in typeset
    assert "LaTeX in $\\mathcal{O}(\\sqrt{T})$ under $\\ell_\\infty$" in typeset
    assert "\\input" not in typeset and "https://example.org/a_b%20c" in text
    (tmp_path / "all.tex").write_text(
        "\\documentclass{article}\\begin{document}\\input{all.bbl}\\end{document}"
    )
    compile_with("pdflatex -draftmode -halt-on-error -interaction=nonstopmode", tmp_path, "all")


AWKWARD = st.lists(
    st.sampled_from([*'{}\\$%&#_^~@",-= \n\x00图é', " and ", "a", "\\emph", "\\}"]), max_size=8
).map("".join)


@settings(max_examples=15)
@given(st.lists(st.tuples(AWKWARD | st.text(), AWKWARD, AWKWARD, st.booleans()), min_size=20, max_size=20))
def test_any_text_compiles(tmp_path_factory, cases):
    papers = {}
    for n, (title, author, key, is_supplied) in enumerate(cases):
        supplied = f"@article{{{key}, title={{{title}}}, author={{{author}}}, url={{{key}}}}}" * is_supplied
        papers[str(n)] = paper(str(n), title=title, authors=[author, key], doi=key, bibtex=supplied)
    text = whole_bibliography(papers)
    assert whole_bibliography(papers, earlier=text) == text
    assert typeset_by_bibtex(tmp_path_factory.mktemp("bib"), text).count("\\bibitem") == len(cases)


def test_a_key_does_not_depend_on_which_papers_are_cited():
    papers = {name: paper(name, bibtex="@misc{same, title={T}}") for name in "ab"}
    both = entries(papers, "ab")
    assert both["a"][0] != both["b"][0] and entries(papers, "b") == {"b": both["b"]}


def test_a_whole_bibliography_has_cites_entries_and_remakes_only_those_that_changed():
    papers = {f"s{n}": paper(f"s{n}", bibtex=entry) for n, entry in enumerate(SUPPLIED)}
    text = whole_bibliography(papers)
    assert re.sub(r"(?m)^%.*\n", "", text) == bibliography(papers, papers)

    papers["s0"] = paper("s0", title="Revised")
    again = whole_bibliography(papers, earlier=text.replace("title = ", "TITLE = "))
    assert again.lower() == whole_bibliography(papers).lower() and again.count("  title = ") == 1


def test_a_releases_own_file_has_the_keys_that_cite_prints_and_compiles(tmp_path):
    folder = release_of(tmp_path / "bank", [paper(f"s{n}", bibtex=e) for n, e in enumerate(SUPPLIED)]).folder
    typeset = typeset_by_bibtex(tmp_path, (folder / "references.bib").read_text("utf-8"))
    cited = json.loads(run("cite", "--release", folder, "--json").output)
    assert set(re.findall(r"\\bibitem\{(.*)\}", typeset)) == {item["key"] for item in cited}


def test_figures_papers_and_subsets_are_cited(public, tmp_path):
    def cited(*arguments):
        found = json.loads(run("cite", "--release", public, "--json", *arguments).output)
        return {item["paper_id"]: list(item["credits"]) for item in found}

    assert cited("old_fig3", "seen") == {"old": ["old_fig3"], "seen": ["seen_fig1"]}
    assert cited("old") == {"old": ["old_fig1", "old_fig2"]}
    assert cited("--holdout", "Demo Vision", "--split", "test").keys() == {"seen", "2604.20857"}
    figure_id, key, line = run("cite", "seen_fig1", "--release", public, "--credits").output.split("\t")
    assert figure_id == "seen_fig1" and line.startswith("Figure 1, cropped from “On seen” by Author seen")

    out = tmp_path / "refs.bib"
    run("cite", "seen", "--release", public, "--out", out)
    assert "exists already" in run("cite", "old", "--release", public, "--out", out).output
    assert f"{{{key}," in out.read_text("utf-8")
    assert "no figure or paper 'nobody'" in run("cite", "seen", "nobody", "--release", public).output
    assert "not both" in run("cite", "seen", "--temporal", "--release", public).output


@pytest.mark.parametrize(
    ("row", "ending"),
    [
        (
            {"license": "CC-BY-4.0"},
            "Licensed under CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/).",
        ),
        ({"license": "CC-BY-NC-ND-4.0"}, "by-nc-nd/4.0/): no commercial use, no adaptations."),
        ({"license": "CC0-1.0"}, "publicdomain/zero/1.0/)."),
        ({"license": "MIT"}, "(https://spdx.org/licenses/MIT.html)."),
        ({"license": None}, "Licence unknown: ask the authors before reusing it."),
        ({"license": "LicenseRef-all-rights-reserved"}, "ask the authors before reusing it."),
        ({"license": "CC-BY-4.0", "restriction": "reproduced"}, "ask that source before reusing it."),
        ({"license": "CC-BY-4.0", "restriction": "taken_down"}, "do not reuse it."),
    ],
)
def test_a_credit_says_what_the_licence_allows(row, ending):
    line = credit_line({"title": "Two\nlines", "authors": ["A", "B", "C"], "doi": "10.1/x", **row})
    assert line.startswith("Cropped from “Two lines” by A, B and C, https://doi.org/10.1/x. ")
    assert line.endswith(ending)


def test_a_private_release_is_cited_for_all_that_load_gives(private):
    cited = json.loads(run("cite", "--release", private, "--require-image", "--json").output)
    loaded = diagrambank.load(source=private, require_image=True)["train"]
    assert not all(loaded["redistributable"])
    assert sorted(name for item in cited for name in item["credits"]) == sorted(loaded["figure_id"])


@pytest.mark.parametrize("columns", [{"decision": "rejected"}, {"decision": None, "authors": None}])
def test_a_submission_is_not_cited_as_published(columns):
    entry = generate(paper("one", venue="ICLR", **columns))
    assert entry.startswith("@misc") and "Submitted to ICLR" in entry and "booktitle" not in entry
