"""A build onto a large release must read no more than its change calls for."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.scale_corpus import Corpus
from diagrambank import sha256
from diagrambank_builder.build import Options, build
from diagrambank_builder.extract.crops import crops_entry
from diagrambank_builder.metadata.fields import parse_metadata
from diagrambank_builder.pipeline.figures.rows import FigureRows
from diagrambank_builder.sources.folder import file_names as listing
from diagrambank_builder.sources.folder.source import read_folders
from diagrambank_builder.store import Store
from diagrambank_common.files import hashes
from diagrambank_common.files.archive import Archive
from diagrambank_release.citations import bibtex
from fake_judges import serving


@pytest.fixture
def spy(monkeypatch):
    def on(owner, name):
        calls, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args: calls.append(args) or real(*args))
        return calls

    return on


def test_a_rerun_hashes_no_pdf_and_reads_no_papers_figures(desk, spy, monkeypatch):
    monkeypatch.setattr(hashes, "SETTLING_NS", 0)
    build(Options(["pdfs"]))
    hashed, read = spy(hashes, "sha256_of"), spy(Archive, "read")
    summary = build(Options(["pdfs"]))

    assert summary.papers == {"already released": 6} and not summary.changed
    assert not [path for (path,) in hashed if path.suffix == ".pdf"]
    assert {entry.path.parts[-3] for entry, _ in read} == {"hashes"}


def test_with_judges_only_papers_that_lack_a_vote_are_decided_again(desk, spy):
    with serving() as judges:
        recipe = judges.recipe(Path("judges.toml"), doubt=(0, 1))
        [first] = build(Options(["pdfs/gated-memory.pdf"], recipe=recipe)).release.papers
        asked = spy(FigureRows, "of")
        summary = build(Options(["pdfs/haze-removal.pdf"]))
    assert {i for _, ids in asked for i in ids} == summary.release.papers.keys() - {first}


def test_a_licence_that_comes_to_light_reads_only_the_images_that_it_releases(desk, spy):
    build(Options(["pdfs/late-clients.pdf"]))
    read = spy(Archive, "files")
    release = build(Options(["pdfs/late-clients.pdf"], license="MIT")).release
    released = sum(shard.images for shard in release.manifest.shards)
    assert (
        sum(len(numbers) for entry, numbers in read if "crops" in entry.path.parts)
        == released
        < release.manifest.counts.figures
    )


def test_damage_that_a_rerun_overlooks_is_mended_once_the_images_are_needed(desk):
    pdfs = ["pdfs/late-clients.pdf"]
    [paper] = build(Options(pdfs)).release.papers.values()
    path = crops_entry(Store(Path(".diagrambank")), paper["extraction"]).path
    path.write_bytes(path.read_bytes().replace(b"figure_caption", b"figure_captiom"))
    assert not build(Options(pdfs)).changed
    assert any(shard.images for shard in build(Options(pdfs, private=True)).release.manifest.shards)


def test_a_killed_runs_scratch_folders_are_cleared(tmp_path):
    store = Store(tmp_path / "work")
    (store.scratch / "spill").mkdir(parents=True)
    with store.held(tmp_path / "out"):
        assert not any(store.scratch.iterdir())


def test_many_pdfs_of_one_name_are_not_each_compared_with_every_row(tmp_path, spy):
    names = [f"{n}/paper.pdf" for n in range(200)]
    for name in names:
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(name)
    (tmp_path / "papers.csv").write_text("file,title\n" + "".join(f"D:/all/{n},{n}\n" for n in names))
    looks = spy(listing, "path_parts")
    assert all(pdf.listed == {"title": pdf.name} for pdf in read_folders([tmp_path], None, print).pdfs)
    assert len(looks) < 5 * len(names)


def test_a_row_finds_its_renamed_pdf_by_its_hash(tmp_path):
    (tmp_path / "old.pdf").write_text("one")
    (tmp_path / "papers.csv").write_text(f"file,title,pdf_sha256\nold.pdf,T,{sha256(b'one')}\n")
    shutil.move(tmp_path / "old.pdf", tmp_path / "new.pdf")
    assert [pdf.listed for pdf in read_folders([tmp_path], None, print).pdfs] == [{"title": "T"}]


def test_broken_latex_stays_text_and_a_librarys_paths_stay_at_home(tmp_path):
    (tmp_path / "a.pdf").write_text("one")
    (tmp_path / "papers.bib").write_text(r"@misc{a, title={Ends \href}}")
    [pdf] = read_folders([tmp_path], None, print).pdfs
    assert pdf.listed["title"].startswith("Ends")
    pasted = parse_metadata({"bibtex": "@misc{a, title={T}, file={/home/ann/a.pdf}}"}, "here")
    assert pasted == {"bibtex": "@misc{a,\n  title = {T},\n}"}


@given(st.text("aZ0 .,:;()/?!-") | st.text("aZ {}\\&_ée\u0301α→"))
def test_the_shortcuts_round_the_latex_library_give_what_it_would(text):
    assert bibtex.escape(text) == bibtex._ENCODER.unicode_to_latex(text)
    quick = bibtex.unescape(bibtex.escape(text))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bibtex, "_AS_IT_IS", re.compile("(?!)"))
        assert quick == bibtex.unescape(bibtex.escape(text))


def test_the_scale_benchmarks_corpus_builds_with_no_pdf_opened(tmp_path):
    corpus = Corpus.of(60, tmp_path)
    summary = build(Options([corpus.pdfs, corpus.late], out=tmp_path / "bank", work=corpus.work))
    assert summary.release.manifest.counts.figures == 70 and not summary.skipped
