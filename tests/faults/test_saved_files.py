"""Every kind of file that people write, saved in every way that their programs save it."""

import pytest

from audits import TESTER, audit_of
from diagrambank_builder.recipe import resolve
from diagrambank_builder.sources.folder.source import read_folders
from diagrambank_release.audit.sheets import add_labels
from made_up_rows import paper

TEXT = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "  \n\n")).encode(),
    "no last newline": lambda text: text.strip().encode(),
}
TABLES = TEXT | {
    "semicolons": lambda text: ("sep=;\n" + text.replace(",", ";")).encode(),
    "Excel's Unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "a title and empty cells": lambda text: ("Ours\n,\n" + text + ",\n").replace("\n", ",,\r\n").encode(),
    "all quoted": lambda text: ('"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"').encode(),
    "a header in capitals": lambda text: (text[: (n := text.index("\n"))].upper() + text[n:]).encode(),
}


def ways(savings):
    return pytest.mark.parametrize("saved", savings.values(), ids=savings)


def stated_by(path, data):
    path.write_bytes(data)
    path.with_name("é.pdf").touch()
    return read_folders([path.parent], None, print).pdfs[0].listed


@ways(TABLES)
def test_papers_csv(tmp_path, saved):
    data = saved("file,title,year\né.pdf,Café Nets,2024\n")
    assert stated_by(tmp_path / "papers.csv", data) == {"title": "Café Nets", "year": 2024}


@ways(TEXT)
def test_papers_jsonl(tmp_path, saved):
    data = saved('{"file": "é.pdf", "title": "Café Nets", "year": 2024}\n')
    assert stated_by(tmp_path / "papers.jsonl", data) == {"title": "Café Nets", "year": 2024}


@ways(TEXT)
def test_recipes(tmp_path, saved):
    (path := tmp_path / "r.toml").write_bytes(
        saved('[extract]\ndpi = 200\n[classify.prompts]\nplot = ["à"]\n')
    )
    recipe = resolve(path, None)
    assert (recipe.extract.dpi, recipe.classify.prompts.plot) == (200, ("à",))


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    return audit_of(tmp_path_factory.mktemp("audit"), [paper("a"), paper("b")])[1]


@ways(TABLES)
def test_audit_labels(audit, tmp_path, saved):
    labeller = TESTER.model_copy(update={"name": tmp_path.name})
    (path := tmp_path / "labels.csv").write_bytes(saved("figure_id,label\na_fig1,plot\nb_fig1,diagram\n"))
    add_labels(audit, labeller, path)
    assert audit.labels_of(labeller).labels == {"a_fig1": "plot", "b_fig1": "diagram"}
