"""The arrows of real draw.io figures, against those of their authors' own source files."""

import json
from dataclasses import asdict

import pymupdf

from diagrambank_builder.vector.pdf.trace import read_drawing
from diagrambank_graphs.recognition import recognize


def test_the_arrows_of_drawn_figures_are_read(shared, monkeypatch):
    monkeypatch.syspath_prepend(shared / "bench")
    from score_graphs import arrows_of, pair_off

    folder = shared / "bench" / "drawn"
    true = errors = 0
    for truth in map(json.loads, (folder / "graphs.jsonl").read_text("utf-8").splitlines()[::2]):
        with pymupdf.open(folder / truth["file"]) as document:
            graph = recognize(read_drawing(document[0], tuple(document[0].rect))).graph
        wrong, missed = pair_off(arrows_of(asdict(graph)) if graph else [], truth["arrows"])
        true, errors = true + len(truth["arrows"]), errors + len(wrong) + len(missed)
    assert errors < 0.15 * true  # without OCR, which a few of them need
