"""Reference managers' exports, as they come."""

import csv
import io
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagrambank_builder.metadata import attachments
from diagrambank_builder.metadata.exports import read_export
from diagrambank_builder.sources.folder.source import read_folders
from diagrambank_common.errors import UserError

CLOSED = "LicenseRef-all-rights-reserved"
NAME = "Müller_2024_Nets; Or, {Not}  quite.pdf"
TITLE = "Tiny Nets for Very Long Documents"
STATED = {
    "title": TITLE,
    "authors": ["Ana Díaz Ruiz"],
    "year": 2024,
    "venue": "MockML",
    "doi": "10.1000/a_b",
    "license": "CC-BY-4.0",
}
COLUMNS = "Key,Item Type,Publication Year,Author,Title,Publication Title,DOI,Url,Rights,Extra,Notes"


def zotero_csv(*rows):
    out = io.StringIO()
    columns = [*COLUMNS.split(","), "File Attachments", "Manual Tags"]
    writer = csv.DictWriter(out, columns, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(rows)
    return "\ufeff" + out.getvalue()


ITEM = {
    "Key": "ABCD2345",
    "Publication Year": "2024",
    "Author": "Díaz Ruiz, Ana",
    "Title": TITLE.replace("Very", "<i>Very</i>"),
    "Publication Title": "MockML",
    "DOI": "10.1000/a_b",
    "Url": "file:///home/SECRET/a.html",
    "Rights": "Creative Commons Attribution 4.0 International",
    "Extra": "SECRET",
    "Notes": "<p>SECRET</p>\n" * 20_000,
    "File Attachments": rf"C:\SECRET\storage\AAAA2222\a.html; C:\SECRET\storage\BBBB3333\{NAME}",
    "Manual Tags": "SECRET",
}
FIELDS = r"""title = {{Tiny} Nets for Very Long Documents}, author = {D{\'{i}}az Ruiz, Ana}, month = june,
  copyright = {CC BY 4.0}, note = {SECRET}, annote = {SECRET}, keywords = {SECRET}, mynotes = {SECRET},
  url = {file:///home/SECRET/a.html}, howpublished = {/Users/SECRET/a.pdf},"""
USUAL = FIELDS + " year = 2024, booktitle = {MockML}, doi = {10.1000/a_b},"
EXPORTS = {
    "My Library.csv": zotero_csv(ITEM, {"Title": "A book"}, {"File Attachments": "/SECRET/absent.pdf"}),
    "Exported Items.bib": "@article{a, doi = {10.1000}, "
    + USUAL
    + r" file = {Snapshot:/SECRET/a.html:text/html;"
    r"x.pdf:C\:\\SECRET\\Müller_2024_Nets\; Or, Not  quite.pdf:application/pdf}} @book{b, year = {n.d.}}",
    "better.bib": "% by ann@example.org\n@article{a, " + USUAL + r" file = {/SECRET/absent.pdf;"
    r"files/a\:1/Müller_2024_Nets\; Or, {Not}  quite.pdf}} @comment{jabref-meta: groups;}",
    "biblatex.bib": "@article{a, " + FIELDS + r" date = {2024-03-01}, journaltitle = {MockML},"
    r" doi = {10.1000/a_b}, file = {C:\SECRET\Müller_2024_Nets; Or, {Not}  quite.pdf}}",
    "library.bib": "Made by Mendeley\n@misc{,\ntitle = {x}} @misc{Diaz Ruiz2024, author = {a, b, c, d}}"
    "@article{Diaz Ruiz2024, " + USUAL.replace("a_b", r"a{\_}b") + r" file = {:C$\backslash$:/SECRET/"
    r"M{\"{u}}ller{\_}2024{\_}Nets$\backslash$; Or, Not quite.pdf:pdf}}",
}


def gathered(folder, files, pdfs=("a.pdf",), metadata=None):
    for name, text in (dict(zip(pdfs, pdfs, strict=True)) | files).items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(text, "utf-8")
    return read_folders([folder], metadata and folder / metadata, print)


def listed(folder, files, pdfs=("a.pdf",), **page):
    found = gathered(folder, files, pdfs)
    return {pdf.name: found.lookup.completed(pdf, page).listed for pdf in found.pdfs}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("as_metadata", [False, True])
def test_an_export_works_as_it_comes_and_keeps_nothing_private(tmp_path, name, as_metadata):
    path = f"elsewhere/{name}" if as_metadata else name
    [pdf] = gathered(tmp_path, {path: EXPORTS[name]}, [f"2024/{NAME}"], as_metadata and path).pdfs
    fields = pdf.corrections if as_metadata else pdf.listed
    assert "SECRET" not in str(fields)
    assert {column: value for column, value in fields.items() if column != "bibtex"} == STATED


@given(st.lists(st.text(" ;:$_\\aé.", max_size=8).map(lambda name: f"x{name}x.pdf"), min_size=1, max_size=3))
def test_any_names_survive_zoteros_escapes(names):
    escaped = [name.translate({ord(c): f"\\{c}" for c in "\\:;$"}) for name in names]
    for form in ("{0}", "{0}:{0}:application/pdf"):
        assert attachments.in_bibtex(";".join(map(form.format, escaped)))[: len(names)] == names


def test_zoteros_table_may_have_been_through_a_spreadsheet(tmp_path):
    text = 'File Attachments;Author;Rights;Item Type\r\n/x/a.pdf;"Mu\u0308ller,\x1b Jo";© IEEE;book'
    (tmp_path / "z.csv").write_text(text, "utf-16")
    assert listed(tmp_path, {}) == {"a.pdf": {"authors": ["Jo Müller"], "license": CLOSED}}


def test_files_of_one_name_are_told_apart_by_their_storage_keys(tmp_path):
    rows = [{"Title": key, "File Attachments": f"/home/storage/{key * 8}/Full Text.pdf"} for key in "AB"]
    pdfs = [f"copy/storage/{key * 8}/Full Text.pdf" for key in "AC"]
    assert [*listed(tmp_path, {"z.csv": zotero_csv(*rows)}, pdfs).values()] == [{"title": "A"}, None]


@pytest.mark.parametrize("home", ["storage/AB12CD34", "files/12"])
@pytest.mark.parametrize(
    ("cwd", "named"),
    [("", "lib/{store}"), ("", "lib/{home}/a.pdf"), ("lib/{store}", "."), ("lib/{home}", ".."), ("", "link")],
)
def test_the_export_beside_zoteros_folder_is_read_too(tmp_path, monkeypatch, home, cwd, named):
    places, notes = {"home": home, "store": Path(home).parent}, []
    item = {"Title": TITLE, "Rights": "All rights reserved", "File Attachments": f"/x/{home}/a.pdf"}
    gathered(tmp_path / "lib", {"My Library.csv": zotero_csv(item)}, [f"{home}/a.pdf"])
    (tmp_path / "link").symlink_to(tmp_path / "lib" / places["store"])
    monkeypatch.chdir(tmp_path / cwd.format(**places))
    [pdf] = read_folders([Path(named.format(**places))], None, notes.append).pdfs
    assert pdf.listed == {"title": TITLE, "license": CLOSED}
    assert len(notes) == 1 and "My Library.csv" in notes[0]


@pytest.mark.parametrize("home", ["storage/projects", "files/2024", "pdfs/AB12CD34"])
def test_nothing_is_read_above_any_other_folder(tmp_path, home):
    gathered(tmp_path, {"z.bib": "@misc{a, copyright={CC BY 4.0}}"}, [f"{home}/a.pdf"])
    assert read_folders([(tmp_path / home).parent], None, print).pdfs[0].listed is None


def test_a_name_that_two_items_have_gives_no_licence_but_keeps_a_notice(tmp_path):
    rights = {"x": "CC BY 4.0", "y": "© IEEE"}
    rows = [{"Title": k, "Rights": notice, "File Attachments": f"/{k}/a.pdf"} for k, notice in rights.items()]
    assert listed(tmp_path, {"z.csv": zotero_csv(*rows)}) == {"a.pdf": {"license": CLOSED}}
    assert listed(tmp_path, {}, title="x") == {"a.pdf": {"title": "x", "license": "CC-BY-4.0"}}


@pytest.mark.parametrize(
    ("entry", "page"),
    [
        ("doi = {10.1109/ABC.1}", {"doi": "10.1109/abc.1"}),
        ("doi = {10.48550/arXiv.2401.00001}", {"arxiv_id": "2401.00001"}),
        ("note = {arXiv:2401.00001 [cs]}", {"arxiv_id": "2401.00001"}),
        ("eprint = {2401.00001v2}, archiveprefix = {arXiv}", {"arxiv_id": "2401.00001"}),
        (f"title = {{{TITLE}}}", {"title": TITLE.upper() + "*", "doi": "10.1/other"}),
        (
            "title = {On Tiny Nets for Very Long Legal Documents}, author = {Lee, Ann}",
            {"title": "Tiny Nets for Very Long Legal Documents", "authors": ["A. Lee"]},
        ),
    ],
)
@pytest.mark.parametrize("row", ["", "a.pdf,Another title,MIT"])
def test_a_notice_finds_its_pdf_by_the_first_page(tmp_path, entry, page, row):
    files = {
        "refs.bib": f"@misc{{k, {entry}, copyright={{© 2023 IEEE}}}}",
        "papers.csv": f"file,title,license\n{row}",
    }
    assert listed(tmp_path, files, **page)["a.pdf"]["license"] == CLOSED
    assert "license" not in (listed(tmp_path, {"papers.csv": "file"}, title="Unrelated")["a.pdf"] or {})


def test_each_version_of_a_paper_gets_its_own_licence_or_none(tmp_path):
    preprint = f"@misc{{p, title={{{TITLE}}}, doi={{10.48550/arXiv.2401.00001}}, copyright={{CC BY 4.0}}}}"
    final = f"@misc{{f, title={{{TITLE}}}, doi={{10.1109/1}}, copyright={{© IEEE}}}}"

    def licence(text, **ids):
        return listed(tmp_path, {"z.bib": text}, title=TITLE, **ids)["a.pdf"].get("license", "not stated")

    assert licence(preprint + final, arxiv_id="2401.00001") == "CC-BY-4.0"
    assert licence(preprint + final, doi="10.1109/1") == licence(preprint + final) == CLOSED
    assert licence(preprint, doi="10.1109/1") == licence(preprint) == "not stated"


def test_what_is_left_out_or_unmatched_is_said(tmp_path):
    text = (
        "@misc{a, doi={none yet}, copyright={Open access}} @misc{b, title={B}, copyright={© ACM}} @misc{c,}"
    )
    found = gathered(tmp_path, {"z.bib": text})
    assert [note.split(": ", 1)[1] for note in found.lookup.notes()] == [
        "items that match no paper here: 1 (entry c).",
        "items whose rights notice would withhold images, but which match no paper here: 1 (entry b “B”).",
        "items whose rights notice withholds their images, as it names no licence with its version: "
        "1 (entry a). Only a licence that you state with --metadata lifts that.",
        "items whose doi is not understood, and is left out: 1 (entry a).",
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("papers.bib", "@misc{b, title={T}}", "no entry of"),
        (
            "z.bib",
            "@misc{b, file={typo.pdf}, copyright={© IEEE}}",
            "entry b withholds images, but matches no",
        ),
        ("z.bib", "@misc{a, copyright={© IEEE}", "not valid BibTeX"),
    ],
)
def test_a_slip_that_would_lose_a_statement_stops_the_build(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        list(gathered(tmp_path, {name: text}).lookup.notes())


def test_other_files_in_the_folder_stop_nothing(tmp_path):
    files = {"draft.bib": "@misc{a, title={T", "results.csv": "file,loss\nb.pdf,1", "._z.bib": "\0\5"}
    assert listed(tmp_path, files) == {"a.pdf": None}


def test_real_exports(shared, tmp_path):
    for export in (shared / "source-records/zotero").iterdir():
        items = [item for item in read_export(export) if item.paths]
        names = [item.paths[0].replace("\\", "/").rpartition("/")[2] for item in items]
        (folder := tmp_path / export.name).mkdir()
        shutil.copy(export, folder)
        found = listed(folder, {}, names)
        assert len(found) == len(items) > 0
        assert all(paper["title"] and paper["authors"] and paper["year"] for paper in found.values())
        assert not any(
            word in str(found.values()) for word in (".pdf", "BBTTEST", "Viewed", "Unreviewed", "papers3")
        )


def test_an_export_that_cannot_serve_says_what_to_do(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-")
    (ris := tmp_path / "Library.RIS").write_text("TY  - JOUR\nER  - \n")
    notes = []
    read_folders([tmp_path], None, notes.append)
    assert notes == [f"{ris} is in a format that is not read: export the library as CSV or BibTeX."]
    with pytest.raises(UserError, match="export the library as CSV or BibTeX"):
        read_folders([tmp_path], ris, notes.append)
    (bib := tmp_path / "Library.bib").write_text("@article{a, title = {A}}")
    with pytest.raises(UserError, match="name the PDFs' folder"):
        read_folders([bib], None, notes.append)
