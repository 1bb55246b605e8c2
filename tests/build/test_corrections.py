"""Whole builds from a library, corrections that need no PDF, and what a later command can still list."""

import json
import shutil
from pathlib import Path

import pytest

from diagrambank_builder.build import Options, build
from diagrambank_builder.metadata.fields import parse_metadata
from diagrambank_builder.metadata.inverted_names import with_names_as_printed
from diagrambank_builder.pipeline.changes import Change, change_lines
from diagrambank_common.errors import UserError
from diagrambank_release.citations.credit import credit_line
from diagrambank_release.format.release import Release
from diagrambank_release.hub.push import push
from diagrambank_release.metadata.provenance import corrected, described, listed_of, new_paper
from diagrambank_release.reports.verify import verify
from diagrambank_release.write.assemble import amend
from fake_hub import serving
from hub_steps import REPO, run
from made_up_rows import rows_of

A, B = "gated-memory", "haze-removal"
TITLE = "Gated Memory Transformers for Long Documents"


@pytest.fixture
def two_papers(desk):
    for path in Path("pdfs").iterdir():
        if path.stem not in (A, B):
            path.unlink()
    write("pdfs/papers.csv", "file,paper_id,license", *(f"{name}.pdf,{name},CC BY 4.0" for name in (A, B)))


def write(path, *lines):
    Path(path).write_text("\n".join(lines), "utf-8")
    return Path(path)


def with_images(folder="diagrambank"):
    assert verify(folder) == []
    rows = rows_of(Release.open(Path(folder)), "paper_id", "link_only").values()
    return {row["paper_id"] for row in rows if not row["link_only"]}


def test_a_notice_with_no_file_outranks_the_commands_licence(two_papers):
    write("pdfs/papers.csv", "file,paper_id", *(f"{name}.pdf,{name}" for name in (A, B)))
    build(Options(["pdfs"], license="MIT"))
    write(
        "pdfs/My Library.bib", f"@misc{{lee, title={{{TITLE}}}, copyright={{© 2023 IEEE}}, note={{SECRET}}}}"
    )
    assert "SECRET" not in str(build(Options(["pdfs"])).release.papers) and with_images() == {B}
    assert not build(Options(["pdfs"], license="MIT")).changed


def test_an_item_with_several_pdfs_credits_them_all_and_the_first_takes_its_id(two_papers):
    Path("pdfs/papers.csv").unlink()
    entry = f"title={{{TITLE}}}, doi={{10.1/x}}, copyright={{CC BY 4.0}}"
    write("pdfs/z.bib", f"@misc{{a, {entry}, file={{/x/{A}.pdf;/x/{B}.pdf}}}}")
    papers = build(Options(["pdfs"])).release.papers
    assert [paper["doi"] for paper in papers.values()] == ["10.1/x"] * 2
    assert papers["10.1/x"]["abstract"].startswith("A transformer")


def test_a_pulled_release_is_corrected_with_no_pdf(two_papers, desk):
    build(Options(["pdfs"]))
    with serving(desk):
        push(Path("diagrambank"), REPO)
        for folder in ("pdfs", "diagrambank", ".diagrambank"):
            shutil.rmtree(folder)
        run("pull", REPO, "--metadata-only")
        write(
            "fixes.csv", "paper_id,title,license,cdate", f"{A},New,,2023-01-31", f"{B},,all rights reserved,"
        )
        changes = json.loads(run("build", "--metadata", "fixes.csv", "--json").stdout)["changes"]
        assert [tuple(change.values()) for change in changes] == [
            (A, "title", TITLE, "New"),
            (A, "cdate", None, "2023-01-31"),
            (B, "license", "CC-BY-4.0", "LicenseRef-all-rights-reserved"),
        ]
        assert run("push", REPO).exit_code == run("pull", REPO, "--out", "whole").exit_code == 0
        assert with_images("whole") == {A}
        assert not build(Options(metadata="fixes.csv")).changed


def test_a_licence_is_withdrawn_and_given_back_by_id_with_or_without_sources(two_papers):
    build(Options(["pdfs"]))
    withdrawal = write("closed.bib", f"@misc{{k, title={{{TITLE}}}, copyright={{© IEEE}}}}")
    assert f'{A} license: "CC-BY-4.0" -> "LicenseRef' in run("build", "--metadata", withdrawal).stdout
    assert not build(Options(["pdfs"])).changes and with_images() == {B}

    given = write("open.csv", "paper_id,license", f"{A},MIT")
    assert [gain.paper_id for gain in build(Options([f"pdfs/{B}.pdf"], metadata=given)).gains] == [A]
    write("pdfs/papers.csv", "file,license", f"{A}.pdf,CC BY-NC 4.0")
    assert "remove one of the two" in run("build", "pdfs", "--metadata", given).output

    for lines, message in [
        (["paper_id,year", "gated,2020"], "line 2 names gated, which is no paper of the release"),
        (["file,year", f"{A}.pdf,2020"], "line 2 has no `paper_id`"),
    ]:
        with pytest.raises(UserError, match=message):
            build(Options(metadata=write("typo.csv", *lines)))
    with pytest.raises(UserError, match="holds no real release"):
        build(Options(metadata=given, out=Path("nothing")))


@pytest.mark.parametrize(
    ("cell", "printed", "authors"),
    [
        ("Garcia Lopez, Maria", ["María García-López"], ["Maria Garcia Lopez"]),
        (
            "Garcia Lopez, Maria Jose, Lee, Ann",
            ["M. J. Garcia Lopez", "Ann Lee"],
            ["Maria Jose Garcia Lopez", "Ann Lee"],
        ),
        ("Ann Lee, Mausam", ["Ann Lee", "Mausam"], ["Ann Lee", "Mausam"]),
        ("Ann Lee, Mausam", [], ["Ann Lee", "Mausam"]),
    ],
)
def test_the_first_page_says_whether_a_comma_parts_two_people(cell, printed, authors):
    assert with_names_as_printed(parse_metadata({"authors": cell}, "here"), printed)["authors"] == authors


def test_a_licence_with_no_version_is_reported_and_an_inverted_name_is_mended(two_papers):
    write("pdfs/papers.csv", "file,authors", f"{A}.pdf,Maria Garcia Lopez")
    build(Options(["pdfs"], license="MIT"))
    write("pdfs/papers.csv", "file,authors,rights", f'{A}.pdf,"Garcia Lopez, Maria",CC BY')
    summary = build(Options(["pdfs"], license="MIT"))
    assert [change.field for change in summary.changes] == ["license"]
    assert f"  a licence with no version withholds the images of 1: pdfs/{A}.pdf" in summary.lines()
    assert len(with_images()) == 1


def zotero(rights="CC BY 4.0", kind="conferencePaper", venue="MockML"):
    write("pdfs/papers.csv", "file,paper_id", f"{A}.pdf,{A}")
    header = "Item Type,Author,Publication Title,Rights,File Attachments"
    return write("pdfs/z.csv", header, f"{kind},Ann Lee,{venue},{rights},/x/{A}.pdf")


def test_a_version_that_is_added_to_an_export_says_what_still_withholds_the_images(two_papers):
    zotero("CC BY")
    build(Options(["pdfs"]))
    export = zotero("CC BY 4.0")
    said = "\n".join(build(Options(["pdfs"])).lines())
    assert f"pdfs/{A}.pdf is listed as CC-BY-4.0, but an earlier statement still withholds" in said
    assert "corrected" not in said and "no version" not in said and A not in with_images()
    build(Options(["pdfs"], metadata=export))
    assert A in with_images() and not build(Options(["pdfs"])).changed


def test_a_corrected_licence_keeps_its_source_when_the_pdf_is_read_again():
    read, listed = {"license": "CC-BY-2.0"}, {"license": None}
    paper = corrected(described(new_paper("a"), read, listed, listed), read)
    assert paper["license_source"] == "metadata" and described(paper, read, listed) == paper


def test_zoteros_journal_article_is_cited_as_one_and_follows_corrections(two_papers):
    zotero(kind="journalArticle", venue="BioData Mining")
    build(Options(["pdfs"]))
    fixes = write("fixes.csv", "paper_id,year", f"{A},2011")
    paper = build(Options(metadata=fixes)).release.papers[A]
    assert paper["bibtex"].startswith("@article{") and TITLE in paper["bibtex"]
    assert "journal = {BioData Mining},\n  year = {2011}" in paper["bibtex"]
    assert not build(Options(["pdfs"])).changed
    full = {"bibtex": "@article{a, title = {T}, pages = {1--9}}"}
    assert described(paper, {}, full, listed_of(paper))["bibtex"] == full["bibtex"]


@pytest.mark.parametrize(
    ("cells", "credited"),
    [
        ({"venue": "Findings of the ACL: ACL 2023"}, ", Findings of ACL 2023."),
        ({"venue": "Findings of EMNLP 2023", "decision": "Accepted"}, ", Findings of EMNLP 2023."),
        ({"venue": "Findings of EMNLP 2023", "decision": "rejected"}, ", submitted to EMNLP 2023."),
        ({"venue": "Submitted to Findings of ACL 2023"}, ", submitted to ACL 2023."),
    ],
)
def test_findings_are_not_credited_to_the_conference_itself(cells, credited):
    assert credited in credit_line(parse_metadata(cells | {"authors": "Ann Lee"}, "here"))


def test_long_values_are_shown_from_where_they_differ():
    names = [f"Author {n}" for n in range(50)]
    text = "word " * 100
    found = [
        Change("p", "authors", names, [*names[:40], "Bo", *names[41:]]),
        Change("p", "tldr", text, text + "!"),
    ]
    _, authors, tldr = change_lines(found)
    assert authors.endswith('-> […, "Bo", "Author 41", "Author 42", … (50 in all)]')
    assert tldr.endswith('word !"') and len(tldr) < 100

    many = [Change(f"p{n}", field, None, "x") for n in range(100) for field in ("title", "license")]
    assert sum("license" in line for line in change_lines(many)) == 100
    assert "and 80 more changes" in [*change_lines(many)][-1]


def test_lost_figures_are_listed_after_the_build_that_lost_them(two_papers):
    release = build(Options(["pdfs"])).release
    lost = {"reason": "no_figure", "page": 2, "figure_number": "3"}
    amend(release, {A: release.papers[A] | {"problems": [lost]}})
    assert json.loads(run("stats", "--json").stdout)["problems"] == [{"paper_id": A, **lost}]
    assert json.loads(run("build", "pdfs", "--json").stdout)["problems"] == [
        {"file": f"pdfs/{A}.pdf", "paper_id": A, "detail": None, **lost}
    ]
