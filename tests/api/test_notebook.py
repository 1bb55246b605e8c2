"""The Python API, in a real Jupyter kernel that has no ipywidgets."""

import pytest
from jupyter_client.manager import start_new_kernel


@pytest.fixture
def cell(desk):
    manager, client = start_new_kernel(cwd=desk)

    def run(code):
        """What the cell shows."""
        shown = {}
        reply = client.execute_interactive(
            code, output_hook=lambda m: shown.update(m["content"].get("data", {})), timeout=300
        )
        assert reply["content"]["status"] == "ok", reply["content"]["traceback"]
        return shown

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_from_a_pdf_to_a_search(cell):
    loaded = "import sys, diagrambank; {'torch', 'pymupdf', 'diagrambank_builder'} & sys.modules.keys()"
    assert cell(loaded)["text/plain"] == "set()"

    page = cell("figures = diagrambank.extract('pdfs/gated-memory.pdf'); figures")["text/html"]
    assert page.count("<img") == int(cell("len(figures)")["text/plain"]) > 2 and "Figure 1" in page
    assert "image/png" in cell("assert figures[0].context; figures[0].image")

    assert "<b>diagram: " in cell("found = diagrambank.classify(figures); found")["text/html"]
    assert "<b>plot</b>" in cell("diagrambank.classify([figure.image for figure in figures])")["text/html"]

    assert "1 added" in cell("diagrambank.build('pdfs/gated-memory.pdf', private=True)")["text/html"]
    cell("rows = diagrambank.load(split='train')")
    cell("assert set(rows['figure_number']) == {r.figure.number for r in found if r.is_diagram}")

    page = cell("hits = diagrambank.search('a transformer with a memory', k=1); hits")["text/html"]
    assert page.count("<img") == 1 and "Gated Memory" in page
    assert "image/png" in cell("assert 'CC0' in hits[0].credit; hits[0].image")
