from datetime import date

import pybtex.database
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagrambank_builder.extract.model import Front
from diagrambank_builder.metadata.fields import parse_metadata
from diagrambank_builder.pipeline.figures.rows import figure_rows
from diagrambank_builder.pipeline.papers.identity import describe, identify
from diagrambank_builder.sources.base import SourcePdf
from diagrambank_builder.sources.folder.source import read_folders
from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import read_table, table_bytes
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.metadata.provenance import new_paper

STATED = {"title": "Café, Nets", "authors": ["Ann Lee", "Bo Wu"], "year": 2024, "license": "CC-BY-4.0"}
CSV = 'file,title,authors,year,license\na.pdf,"Café, Nets",Ann Lee; Bo Wu,2024,CC-BY-4.0\n'
BIB = r"""@inproceedings{lee, title={Caf\'{e}, {N}ets}, author={Lee, Ann and Bo Wu}, year=2024,
  license={CC BY 4.0}, series={R\&D}, file={Full Text:C\:\\Users\\ann\\a.pdf:application/pdf}}"""


def stated(folder, name, data, pdfs=("a.pdf",), notes=None):
    for pdf in pdfs:
        (folder / pdf).parent.mkdir(exist_ok=True)
        (folder / pdf).write_text(pdf)
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return {
        pdf.name: pdf.listed
        for pdf in read_folders([folder], None, [].append if notes is None else notes.append).pdfs
    }


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("papers.csv", CSV),
        ("papers.csv", CSV.encode("utf-8-sig")),
        ("papers.csv", CSV.encode("utf-16")),
        ("papers.csv", CSV.encode("cp1252")),
        ("Papers.CSV", CSV.replace("\n", "\r")),
        ("papers.csv", "Our papers,,\r\n\r\n" + CSV + ",,,,\n\n"),
        (
            "papers.csv",
            "sep=;\nFile Name;Title;Author;YEAR;Licence\n"
            'A.PDF;Café, Nets;"Lee, Ann; Wu, Bo";2024.0;cc by 4.0',
        ),
        (
            "papers.csv",
            "file\ttitle\tauthors\tyear\tlicense\n./a\tCafé, Nets\tAnn Lee, Bo Wu\t2,024\tCC-BY-4.0",
        ),
        (
            "papers.jsonl",
            '\n{"File": "a.pdf", "title": "Café, Nets", "authors": ["Ann Lee", "Bo Wu"], '
            '"year": "2024", "licence": "CC-BY-4.0", "venue": null}\r\n',
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, name, data):
    assert stated(tmp_path, name, data) == {"a.pdf": STATED}


def test_a_reference_managers_bibtex(tmp_path):
    fields = stated(tmp_path, "papers.bib", BIB)["a.pdf"]
    entry = fields.pop("bibtex")
    assert fields == STATED
    assert r"series = {R\&D}" in entry and "Users" not in entry


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("papers.csv", CSV + "gone.pdf,T,A,2020,MIT\n", "line 3 names gone.pdf, which matches no PDF"),
        ("papers.csv", CSV + "a.pdf,T,A,2020,MIT\n", "line 3 and .* line 2 disagree"),
        ("papers.csv", CSV + ",T,A,2020,MIT\n", "line 3 has no `file`"),
        ("papers.csv", CSV.replace('"', ""), "line 2 has more cells than the header"),
        ("papers.csv", CSV.replace('Nets"', "Nets"), "line 2 is not valid CSV"),
        ("papers.csv", CSV.replace("2024", "24"), "line 2: year: '24' is not a year"),
        ("papers.csv", "name,title\na.pdf,T", "no header row with a `file` column"),
        ("papers.csv", "file,license,licence\na.pdf,MIT,CC0", "two license columns"),
        ("papers.csv", "file,cdate\na.pdf,01/02/2024", "day first or month first"),
        ("papers.csv", "file,cdate\na.pdf,1700000000000", "line 2: cdate: '1700000000000' is not a date"),
        ("papers.csv", "file,arxiv_id\na.pdf,2401.1", "not written like arXiv:2401.01234"),
        ("papers.csv", "file,url\na.pdf,javascript:alert(1)", "not written like https"),
        ("papers.csv", "file;scores\na.pdf;6,5", "one score or two"),
        ("papers.csv", "file,decision\na.pdf,maybe", "not a decision"),
        ("papers.jsonl", '{"file": "a.pdf",', "line 1 is not JSON"),
        ("papers.jsonl", "[" * 100_000, "line 1 is not JSON"),
        ("papers.jsonl", '{"file": "a.pdf", "title": {"value": "T"}}', "line 1: title"),
        ("papers.bib", "@misc{a, title={T}", "not valid BibTeX"),
        ("papers.bib", "@misc{a, decision={maybe}}", "entry a: decision"),
        ("papers.csv", "paper_id,year\na,2020", "line 2 has no `file`"),
    ],
    ids=lambda value: value[:30],
)
def test_a_file_that_is_wrong_or_ambiguous_is_refused_with_its_line(tmp_path, name, data, message):
    with pytest.raises(UserError, match=message):
        stated(tmp_path, name, data)


def test_equal_names_in_two_folders_need_their_folder(tmp_path):
    pdfs = ["x/a.pdf", "y/a.pdf"]
    assert stated(tmp_path, "papers.csv", "file,year\ny\\a.pdf,2020", pdfs) == {
        "x/a.pdf": None,
        "y/a.pdf": {"year": 2020},
    }
    with pytest.raises(UserError, match="could be"):
        stated(tmp_path, "papers.csv", "file,year\na.pdf,2020", pdfs)


def test_a_misspelt_column_is_pointed_out(tmp_path):
    stated(tmp_path, "papers.csv", "file,lisence\na.pdf,MIT", notes=(notes := []))
    assert "ignored the columns lisence" in notes[0]


@pytest.mark.parametrize(
    ("column", "written", "expected"),
    [
        ("authors", "Lee, Ann and van Wu, Bo", ["Ann Lee", "Bo van Wu"]),
        ("authors", "Ann Lee, Bo Wu, and Cy Ng", ["Ann Lee", "Bo Wu", "Cy Ng"]),
        ("authors", "Lee, A., Wu, B. C.", ["A. Lee", "B. C. Wu"]),
        ("authors", "['Ann Lee', 'Bo Wu']", ["Ann Lee", "Bo Wu"]),
        ("authors", "Ann Lee <ann@example.org>", ["Ann Lee"]),
        ("author_ids", "~Ann_Lee1, bo@example.org", ["~Ann_Lee1"]),
        ("scores", "6; 7,5", [6, 7.5]),
        ("cdate", "20230921", date(2023, 9, 21)),
        ("cdate", "21.09.2023", date(2023, 9, 21)),
        ("decision", "Accept (poster)", "accepted"),
        ("decision", "Not accepted", "rejected"),
        ("decision", "Under review", None),
        ("decision", "Unpublished", None),
        ("decision", "Not yet published", None),
        ("decision", "Submitted to ICLR 2024", None),
        ("authors", "Ann Lee, Mausam", ["Ann Lee", "Mausam"]),
        ("authors", "Ann Lee, Mausam, Bo Wu, Cy Ng", ["Ann Lee", "Mausam", "Bo Wu", "Cy Ng"]),
        ("authors", "Van Wu, Bo", ["Bo Van Wu"]),
        ("authors", "Díaz Ruiz, Ana and Lee, Ann", ["Ana Díaz Ruiz", "Ann Lee"]),
        ("doi", "https://doi.org/10.1000/xyz", "10.1000/xyz"),
        ("arxiv_id", "https://arxiv.org/pdf/2401.10000v3.pdf", "2401.10000"),
        ("license", "Unknown", None),
    ],
)
def test_cells_as_people_write_them(column, written, expected):
    assert parse_metadata({column: written}, "here")[column] == expected


@given(
    st.text(
        st.characters(codec="utf-8", exclude_categories=["Cc", "Z", "Cf", "Cn", "Co"], max_codepoint=0x24F),
        min_size=1,
    )
)
def test_any_text_survives_our_csv_and_is_never_a_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(table_bytes(["title", "file"], [{"title": text, "file": "a.pdf"}]))
    assert [line.cells["title"] for line in read_table(path, "file")] == [text]
    assert path.read_text("utf-8-sig").splitlines()[1].removeprefix('"')[0] not in "=+-@"


@given(st.text(min_size=1), st.text(min_size=1))
def test_generated_bibtex_parses_whatever_the_paper_holds(title, author):
    front = Front(title=title, authors=[author], venue=title, year=2024)
    paper = describe(new_paper("id"), SourcePdf(None, "a.pdf", "0" * 64, None), front, None, LicensePolicy())
    [entry] = pybtex.database.parse_string(paper["bibtex"], "bibtex").entries.values()
    assert entry.fields["year"] == "2024"


def incoming(**stated_by_hash):
    return {digest: SourcePdf(digest, digest, digest, fields) for digest, fields in stated_by_hash.items()}


def test_ids_are_frozen_and_only_a_stated_one_replaces_a_paper():
    released = {
        "old": {"pdf_sha256": "known"},
        "2401.00001": {"pdf_sha256": "v1"},
        "aB3": new_paper("aB3") | {"pdf_sha256": "draft", "platform": "OpenReview", "platform_id": "aB3"},
    }
    pdfs = incoming(
        known={"paper_id": "renamed"},
        v2=None,
        revision={"source_url": "https://openreview.net/forum?id=aB3"},
        plain=None,
    )
    fronts = dict.fromkeys(pdfs, Front()) | {"v2": Front(arxiv_id="2401.00001"), "plain": Front(doi="10.1/x")}
    assert identify({name: (pdfs[name], fronts[name]) for name in pdfs}, released) == {
        "known": "old",
        "v2": "v2",
        "revision": "aB3",
        "plain": "10.1/x",
    }


def test_two_pdfs_cannot_state_one_id():
    pdfs = incoming(a={"doi": "10.1/x"}, b={"doi": "10.1/x"})
    with pytest.raises(UserError, match="both have the id"):
        identify({name: (pdf, Front()) for name, pdf in pdfs.items()}, {})


def test_figure_ids_are_distinct_and_hold_no_dots():
    rows = figure_rows("2604.20857", [{"figure_number": n, "figure_caption": ""} for n in ("1", "A.4", "1")])
    assert [row["figure_id"] for row in rows] == ["2604-20857_fig1", "2604-20857_figA-4", "2604-20857_fig1_2"]


def test_no_e_mail_address_is_quoted():
    figure = {
        "figure_number": "1",
        "figure_caption": "Pass@1.5",
        "figure_context": ["Ask {a, b}@cs.example.org."],
    }
    [row] = figure_rows("p", [figure])
    assert (row["figure_caption"], row["figure_context"]) == ("Pass@1.5", ["Ask [e-mail]."])


def test_one_venue_has_one_name(tmp_path):
    entry = "@inproceedings{a, booktitle={The Twelfth International Conference on Learning Representations}}"
    assert stated(tmp_path, "papers.bib", entry)["a.pdf"]["venue"] == "ICLR"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("ICLR 2024", {"venue": "ICLR", "year": 2024}),
        ("nips'17", {"venue": "NeurIPS", "year": 2017}),
        ("International Conference on Machine Learning", {"venue": "ICML"}),
        ("NeurIPS Datasets", {"venue": "NeurIPS Datasets"}),
        ("MockML", {"venue": "MockML"}),
        ("Submitted to ICLR 2026", {"venue": "ICLR", "year": 2026, "decision_text": "Submitted"}),
        ("arXiv preprint arXiv:2006.08580", {"arxiv_id": "2006.08580"}),
    ],
)
def test_venues_as_people_write_them(written, expected):
    assert parse_metadata({"venue": written}, "here") == expected


def test_a_bibliography_may_list_more_than_the_folder_holds(tmp_path):
    entries = "@misc{a, copyright={Creative Commons Attribution 4.0 International}}\n@book{other, year=2016}"
    assert stated(tmp_path, "papers.bib", entries)["a.pdf"]["license"] == "CC-BY-4.0"


@pytest.mark.parametrize(
    ("notice", "license"),
    [
        ("CC BY-NC-ND", "LicenseRef-CC-BY-NC-ND-unversioned"),
        ("© 2023 IEEE", "LicenseRef-all-rights-reserved"),
        (r"{\textcopyright} 2023 Elsevier B.V.", "LicenseRef-all-rights-reserved"),
        ("© 2023 The Authors. This work is licensed under CC BY 4.0.", "CC-BY-4.0"),
        ("info:eu-repo/semantics/openAccess", None),
    ],
)
def test_a_rights_notice_is_never_passed_over(tmp_path, notice, license):
    entry = f"@misc{{a, copyright={{{notice}}}}}"
    assert stated(tmp_path, "papers.bib", entry)["a.pdf"]["license"] == license
    assert parse_metadata({"bibtex": entry}, "here")["license"] == license
    pdf = SourcePdf(None, "a.pdf", "0" * 64, parse_metadata({"bibtex": entry}, "here"))
    assert describe(new_paper("id"), pdf, Front(), "MIT", LicensePolicy())["license"] == license


def built(before, row, corrections=None):
    pdf = SourcePdf(None, "a.pdf", "0" * 64, row, corrections or {})
    return describe(before or new_paper("id"), pdf, Front(title="Read", year=1999), None, LicensePolicy())


def test_corrections_last_field_by_field():
    row = {"license": "CC-BY-4.0", "year": 2020}
    paper = built(built(None, row), row, {"license": None, "decision": "rejected"})
    assert built(paper, row) == built(paper, None) == paper

    paper = built(built(paper, row, {"title": "Corrected"}), {"license": "MIT"})
    assert [paper[name] for name in ("title", "license", "decision", "year")] == [
        "Corrected",
        None,
        "rejected",
        1999,
    ]


def test_a_listing_can_withdraw_a_licence_and_only_a_correction_gives_it_back():
    closed, opened = {"license": "CC-BY-NC-4.0"}, {"license": "MIT"}
    paper = built(built(None, opened, opened), closed)
    assert {built(paper, row)["license"] for row in (closed, opened, {}, None)} == {"CC-BY-NC-4.0"}

    paper = built(built(paper, closed, opened), closed)
    assert paper["license"] == "MIT"
    assert built(built(paper, opened), closed)["license"] == "CC-BY-NC-4.0"


@pytest.mark.parametrize("label", ["Figure 1: ", "Scheme 1. ", "Abb. 1: "])
def test_a_credit_counts_after_any_label(label):
    [row] = figure_rows("p", [{"figure_number": "1", "figure_caption": f"{label}A block taken from [3]."}])
    assert row["reproduced"]
