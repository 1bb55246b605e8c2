"""First pages as publishers, repositories and universities lay them out."""

import pymupdf
import pytest

from diagrambank_builder.api.extract import extract_folder
from diagrambank_builder.executors.local import LocalExecutor
from diagrambank_builder.extract.model import Settings
from typeset import LEFT, filler

TITLE = "Drawing Diagrams from Very Few Examples"
AUTHORS = ["Ada Byron", "Lin Wu"]
GRANT = "Open Access This article is licensed under a Creative Commons Attribution{} License."


def opening(paper, title=TITLE, byline=("Ada Byron, Lin Wu",), footer=""):
    sheet = paper.sheet()
    sheet.line(120, 160, title, size=16, font="tibo")
    for row, runs in enumerate(byline):
        sheet.line(120, 190 + 13 * row, *([runs] if isinstance(runs, str) else runs), size=11)
    sheet.line(280, 270, "Abstract", size=12, font="tibo")
    sheet.text(290, filler(60), 108, 504)
    sheet.line(LEFT, 360, "1 Introduction", size=12, font="tibo")
    sheet.prose(380, 600)
    sheet.text(735, footer, size=8)
    return sheet


def mark(text):
    return text, "tiro", 7, 4


@pytest.mark.parametrize("banner", ["Journal of Sheep", "Pastoral Letters", "sensors", "RESEARCH ARTICLE"])
def test_a_banner_is_not_the_title(paper, banner):
    opening(paper).line(150, 90, banner, size=24, font="helv")
    front = paper.extract().front
    assert (front.title, front.authors) == (TITLE, AUTHORS)


def test_a_banner_that_the_running_head_cites_is_not_a_short_title(paper):
    opening(paper, title="Drawing Diagrams").line(150, 90, "Sheep and Goat Letters", size=24)
    second = paper.sheet()
    second.line(LEFT, 40, "A. Byron / Sheep and Goat Letters 14 (2023) 101-112", size=8)
    second.prose(90, 400)
    front = paper.extract().front
    assert (front.title, front.venue, front.year) == ("Drawing Diagrams", "Sheep and Goat Letters", 2023)


@pytest.mark.parametrize("size", [10, 18])
def test_a_cover_gives_its_citation_and_the_paper_the_rest(paper, size):
    cover = paper.sheet()
    cover.line(150, 90, "The Nowhere Archive of Learning", size=30)
    cover.line(LEFT, 200, TITLE, size=size)
    cover.line(LEFT, 230, "Byron, A. and Wu, L.")
    cover.line(LEFT, 300, "Citation: Byron A, Wu L (2023) https://doi.org/10.1234/own")
    opening(paper)
    front = paper.extract().front
    assert (front.title, front.authors, front.abstract, front.doi) == (
        TITLE,
        AUTHORS,
        filler(60),
        "10.1234/own",
    )


@pytest.mark.parametrize(
    "rows",
    [
        ["Ada Byron", "Master Thesis", "Rural Planning", "Supervisor:", "Lin Wu"],
        ["Doctoral Dissertation", "Rural Planning", "by", "Ada Byron", "Committee", "Lin Wu"],
        ["A thesis submitted for the degree of", "Doctor of Philosophy", "by Ada Byron", "May 2023"],
    ],
)
def test_a_thesis_has_one_author(paper, rows):
    sheet = paper.sheet()
    sheet.line(150, 90, "University of Nowhere", size=22)
    sheet.line(120, 200, TITLE, size=18, font="tibo")
    for index, text in enumerate(rows):
        sheet.line(240, 300 + 30 * index, text, size=13)
    paper.sheet().prose(90, 600)
    front = paper.extract().front
    assert (front.title, front.authors) == (TITLE, ["Ada Byron"])


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        (["Ada Byron, Lin Wu", "ETH Zurich"], AUTHORS),
        (["Ada Byron, Lin Wu", "Palo Alto, CA"], AUTHORS),
        (["Ada Byron, Lin Wu", "Acme Widgets", "{ada,lin}@acme.example"], AUTHORS),
        ([["Ada Byron", mark("1"), ", Lin Wu", mark("2")],
          [mark("1"), "Acme Widgets ", mark("2"), "Blue Sky"]], AUTHORS),
        (["Ada Byron, University of Nowhere; Lin Wu, Acme"], AUTHORS),
        (["ADA BYRON, Nowhere Institute, USA", "LIN WU, Acme Widgets, China"], AUTHORS),
        (["Ada Byron, Senior Member, IEEE, and Lin Wu, Fellow, IEEE"], AUTHORS),
        (["Ada Byron, MD, PhD; Lin Wu, MS"], AUTHORS),
        (["Prof. Dr. Ada Byron und Lin Wu"], AUTHORS),
        (["Ada Byron     Lin Wu"], AUTHORS),
        (["Ada Byron,", "Lin Wu"], AUTHORS),
        (["Lin Wu, Ada King", "Byron, Bo Li"], ["Lin Wu", "Ada King Byron", "Bo Li"]),
        (["Ren´e van Dam, J.R. Li"], ["René van Dam", "J.R. Li"]),
        (["Nowhere-AI", "team@example.org"], ["Nowhere-AI"]),
    ],
)  # fmt: skip
def test_bylines(paper, byline, authors):
    opening(paper, byline=byline)
    assert paper.extract().front.authors == authors


def test_a_manuscript_in_one_size_has_a_running_head_above_its_title(paper):
    sheet = paper.sheet()
    sheet.line(LEFT, 45, "DRAWING DIAGRAMS")
    sheet.line(200, 200, TITLE, font="tibo")
    sheet.line(250, 250, "Ada Byron and Lin Wu")
    paper.sheet().prose(90, 600)
    front = paper.extract().front
    assert (front.title, front.authors) == (TITLE, AUTHORS)


def test_keywords_in_a_side_column_do_not_end_the_byline(paper):
    opening(paper, byline=["Ada Byron,", "Lin Wu"]).line(540, 200, "Keywords: wool", size=6)
    assert paper.extract().front.authors == AUTHORS


def test_extract_reports_a_licence_with_no_version(paper, tmp_path):
    opening(paper, footer=GRANT.format(""))
    report = extract_folder([paper.save()], tmp_path / "out", Settings(), LocalExecutor(1), images=False)
    assert report.as_json()["unversioned"] == [paper.path.name]
    assert [*report.lines()] == [f"{paper.path.name} prints a Creative Commons licence with no version"]


def test_an_accent_that_is_drawn_after_its_letter(paper):
    sheet = opening(paper, byline=[])
    writer = pymupdf.TextWriter(sheet.page.rect)
    font = pymupdf.Font("tiro")
    end = writer.append((120, 190), "Ada Rene", font, 11)[1].x
    writer.append((end - 4.3, 190), "´", font, 11)
    writer.append((end, 190), "e Byron", font, 11)
    writer.write_text(sheet.page)
    assert paper.extract().front.authors == ["Ada Renée Byron"]


def test_highlights_and_keywords_are_not_the_abstract(paper):
    sheet = paper.sheet()
    sheet.line(120, 100, TITLE, size=16, font="tibo")
    sheet.line(LEFT, 150, "g r a p h i c a l  a b s t r a c t", size=8)
    sheet.text(165, f"• {filler(50)}", size=8)
    sheet.line(240, 250, "a b s t r a c t", size=8)
    sheet.line(LEFT, 265, "Keywords: sheep", size=8)
    sheet.text(267, filler(70), 240, 540, size=8)
    sheet.line(LEFT, 360, "1 Introduction", size=12, font="tibo")
    sheet.prose(380, 700)
    assert paper.extract().front.abstract == filler(70)


@pytest.mark.parametrize(("title", "is_believed"), [(TITLE, True), ("Another Paper in This Template", False)])
def test_properties_count_where_they_have_the_pages_title(paper, title, is_believed):
    sheet = opening(paper, title=TITLE.upper())
    sheet.document.set_metadata({"title": title, "author": "Bo Li; Ann Lee; Al Ng"})
    sheet.document.set_xml_metadata(
        '<x xmlns:p="prism"><p:doi>10.1234/own</p:doi><p:publicationName>IEEE Access</p:publicationName></x>'
    )
    front = paper.extract().front
    expected = (TITLE, "IEEE Access", "10.1234/own") if is_believed else (TITLE.upper(), None, None)
    assert (front.title, front.venue, front.doi, front.authors) == (*expected, AUTHORS)


def test_damaged_properties_are_passed_over(paper):
    opening(paper).document.set_xml_metadata("<x><doi>10.1234/own")
    assert paper.extract().front.title == TITLE


@pytest.mark.parametrize(
    ("rows", "doi"),
    [
        (["https://doi.org/10.1016/j.ab.2020.101834", "0167-8655/© 2020 Acme"], "10.1016/j.ab.2020.101834"),
        (
            ["Citation: Wu L (2023) https://doi.org/10.1371/journal.", "pone.0212345"],
            "10.1371/journal.pone.0212345",
        ),
    ],
)
def test_a_doi_ends_where_it_should(paper, rows, doi):
    sheet = opening(paper)
    for index, text in enumerate(rows):
        sheet.line(LEFT, 680 + 9.6 * index, text, size=8)
    assert paper.extract().front.doi == doi


@pytest.mark.parametrize(
    ("top", "target", "license"),
    [
        (727, "by/4.0/", "CC-BY-4.0"),
        (727, "by-nc/4.0/", "CC-BY-NC-4.0"),
        (400, "by/4.0/", "LicenseRef-CC-BY-unversioned"),
    ],
)
def test_only_a_link_on_the_notice_gives_its_version(paper, top, target, license):
    sheet = opening(paper, footer=GRANT.format(""))
    area = pymupdf.Rect(250, top, 350, top + 10)
    uri = f"https://creativecommons.org/licenses/{target}"
    sheet.page.insert_link({"kind": pymupdf.LINK_URI, "from": area, "uri": uri})
    assert paper.extract().front.license == license


@pytest.mark.parametrize(
    ("heading", "notice", "license"),
    [
        ("Competing interests", GRANT.format(" 4.0"), "CC-BY-4.0"),
        ("", f"© 2023 The Authors. {GRANT.format('-NoDerivatives 4.0')}", "CC-BY-ND-4.0"),
        ("Dataset licence", "This work is licensed under CC BY 4.0.", None),
        ("D Licences of existing assets", "This work is licensed under CC BY 4.0.", None),
        ("", "We thank Lee. This work is licensed under CC BY 4.0.", None),
        ("", GRANT.format(" 4.0") + " Its figures are not.", None),
    ],
)
def test_a_licence_on_the_last_page(paper, heading, notice, license):
    opening(paper)
    last = paper.sheet()
    last.prose(90, 300)
    last.line(LEFT, 400, heading, size=12, font="tibo")
    last.text(420, notice, size=8)
    assert paper.extract().front.license == license
