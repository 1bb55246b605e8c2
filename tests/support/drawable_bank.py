"""A private release with two figures that have graphs: one may be redistributed, and one may not."""

import shutil
from types import SimpleNamespace

import pytest

from diagrambank_builder.build import Options, build
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_search.index.update import update
from diagrambank_search.searcher import Searcher


@pytest.fixture(scope="session")
def drawable_folder(built_sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawable")
    work = shutil.copytree(built_sample / ".diagrambank", folder / "work")
    pdfs = [SAMPLE / "gated-memory.pdf", SAMPLE / "late-clients.pdf"]
    build(Options(pdfs, out=folder / "diagrambank", work=work, private=True))
    return folder / "diagrambank"


@pytest.fixture
def drawable(drawable_folder, apis, tmp_path):
    """It is ./diagrambank, indexed through the fake endpoint."""
    update(folder := shutil.copytree(drawable_folder, tmp_path / "diagrambank"), "api:words", "none")
    hits = {hit.figure_id: hit for hit in Searcher(folder).search("a diagram") if hit.graph}
    ids = {hit.redistributable: name for name, hit in sorted(hits.items(), reverse=True)}

    def label(figure_id):
        labels = (node["label"] or "" for node in hits[figure_id].graph["nodes"])
        return max((text for text in labels if text.isascii()), key=len)

    return SimpleNamespace(folder=folder, open=ids[True], private=ids[False], label=label)
