"""The arrows of real figures, against their authors' draw.io files or the corpus's labels."""

import json
from dataclasses import asdict

import pymupdf
import pytest

from diagrambank_builder.vector.pdf.trace import read_drawing
from diagrambank_graphs.recognition import recognize


def rows(path):
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return {(row["file"], row["page"], row["number"]): row for row in map(json.loads, lines)}


@pytest.mark.parametrize(
    ("corpus", "precision", "recall"), [("drawn", 0.97, 0.87), ("papers", 0.94, 0.78), ("wide", 0.89, 0.75)]
)
def test_the_arrows_of_every_third_diagram_are_read(shared, monkeypatch, corpus, precision, recall):
    """Without OCR, which is slow, so recall is lower than the manual's."""
    monkeypatch.syspath_prepend(shared / "bench")
    from score_graphs import arrows_of, pair_off

    folder = shared / "bench" / corpus
    figures, labelled = rows(folder / "truth.jsonl"), rows(folder / "graphs.jsonl")
    true = right = wrong = 0
    for key in [key for key in labelled if labelled[key]["form"] == "vector"][::3]:
        with pymupdf.open(folder / key[0]) as document:
            page, truth = document[key[1]], labelled[key]
            graph = recognize(read_drawing(page, tuple(figures[key]["bbox"] if figures else page.rect))).graph
        extra, missed = pair_off(arrows_of(asdict(graph)) if graph else [], truth["arrows"])
        true += len(truth["arrows"])
        right += len(truth["arrows"]) - len(missed)
        wrong += len(pair_off(extra, truth["doubtful"])[0])
    assert right / (right + wrong) >= precision
    assert right / true >= recall
