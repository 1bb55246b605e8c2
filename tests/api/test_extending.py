"""A new column is one declaration, and a new source one class and one line."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import diagrambank
from diagrambank_builder.sources import registry
from diagrambank_builder.sources.base import ListedPaper, Listing, Source
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_release.reports.verify import verify
from hub_steps import run
from made_up_rows import paper, release_of

DECLARED = """
    Column("ink", _FLOAT, "The share of pixels that are inked.", SAFE),
    Column("sketch", _TEXT, "Whatever it shows."),
    Column("fate","""
WITH_THE_COLUMNS = """
import json, pathlib, datasets, diagrambank
from diagrambank_release.reports.verify import verify
from hub_steps import run
from made_up_rows import paper, release_of

filled = {"ink": 0.5, "sketch": "secret"}
release_of(pathlib.Path("bank"), [paper("open", filled), paper("closed", filled, license=None)])
assert verify("bank") == [] and run("export", "jsonl", "--release", "bank", "--out", "rows").exit_code == 0
exported = map(json.loads, open("rows/train.jsonl"))
ways = [datasets.load_dataset("bank")["train"], diagrambank.load(source="bank")["train"], exported]
print(json.dumps([{row["paper_id"]: [row["ink"], row["sketch"]] for row in rows} for rows in ways]))
"""


def test_a_column(tmp_path):
    older = release_of(tmp_path / "bank", [paper("older", year=2020)]).manifest.shards
    edited = Path(diagrambank.__file__).read_text().replace('\n    Column("fate",', DECLARED)
    (tmp_path / "diagrambank.py").write_text(edited)
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", WITH_THE_COLUMNS],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    assert (
        json.loads(done.stdout)
        == [{"older": [None, None], "open": [0.5, "secret"], "closed": [0.5, None]}] * 3
    )
    assert all((tmp_path / "bank" / shard.path).exists() for shard in older)
    for name in ("README.md", "croissant.json"):
        assert "The share of pixels that are inked." in (tmp_path / "bank" / name).read_text()


class Shelfmark(Source):
    platform, example = "Shelfmark", "shelf:gated-memory"

    @staticmethod
    def matches(argument):
        return argument.startswith("shelf:")

    def list_papers(self, arguments):
        names = (argument.removeprefix("shelf:") for argument in arguments)
        return Listing(
            [ListedPaper(name, {"license": "MIT"} if "gated" in name else {}, "v1") for name in names]
        )

    def fetch(self, papers):
        for listed in papers:
            self.context.note(f"Fetching {listed.id}")
            yield listed, SAMPLE / f"{listed.id}.pdf"

    @staticmethod
    def link(paper_id):
        return f"https://example.org/{paper_id}"


@pytest.fixture
def registered():
    registry.SOURCES.append(Shelfmark)
    yield
    registry.SOURCES.remove(Shelfmark)


def test_a_source(desk, registered):
    shutil.rmtree("pdfs")
    assert run("build", "shelf:gated-memory", "shelf:late-clients").output.count("Fetching") == 2
    rows = diagrambank.load(split="train")
    assert {(row["source_url"], row["license_source"], row["link_only"]) for row in rows} == {
        ("https://example.org/gated-memory", "shelfmark", False),
        ("https://example.org/late-clients", None, True),
    }
    assert "Fetching" not in run("build", "shelf:gated-memory").output and verify("diagrambank") == []
    assert "Images filled in: 2" in run("hydrate", "diagrambank", "--out", "full").output
    assert "gated-memory_fig1" in run("takedown", "https://example.org/gated-memory", "--reason", "x").output
