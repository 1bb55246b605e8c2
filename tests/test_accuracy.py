"""The README's figures at first sight are a floor for a part of the benchmark, by its own scorers."""

import re
from pathlib import Path

import pytest

import diagrambank
from hub_steps import run

README = Path(__file__).parents[1].joinpath("README.md").read_text("utf-8")


def claimed(words):
    [cell] = re.findall(rf"^\| \[{words}[^|]*\| ([^|]*) \|", README, re.MULTILINE)
    return [float(figure) for figure in re.findall(r"\d\.\d+", cell)]


@pytest.fixture
def corpus(shared, monkeypatch):
    """Every nth paper of a corpus, as the scorer knows it."""
    monkeypatch.syspath_prepend(shared / "bench")
    from score import Corpus

    def part(name, step):
        corpus = Corpus(shared / "bench" / name)
        corpus.sources = dict(sorted(corpus.sources.items())[::step])
        corpus.figures = {key: figure for key, figure in corpus.figures.items() if key[0] in corpus.sources}
        return corpus, [corpus.folder / file for file in corpus.sources]

    return part


def test_figures_are_found_and_authors_are_read(corpus, tmp_path):
    wide, pdfs = corpus("wide", 2)
    from score import read_jsonl, score_extraction
    from score_front import same

    assert run("extract", *pdfs, "--no-images", "--workers", 1, "--out", tmp_path / "out").exit_code == 0
    assert [score_extraction(wide, tmp_path / "out/figures.jsonl", print)["f1"]] >= claimed("figures found")
    true = {paper["file"]: paper["authors"] for paper in read_jsonl(wide.folder / "front.jsonl")}
    right = [
        same("authors", p["authors"], true[p["file"]]) for p in read_jsonl(tmp_path / "out/papers.jsonl")
    ]
    assert [sum(right) / len(right)] >= [max(claimed("author lists"))]


def test_diagrams_are_picked_in_papers_that_the_head_never_saw(corpus):
    papers, pdfs = corpus("papers", 8)
    kept, diagrams = set(), {key for key, figure in papers.figures.items() if figure["type"] == "diagram"}
    for result in diagrambank.classify(diagrambank.extract(pdfs, workers=1)):
        key = Path(result.figure.file).name, result.figure.page - 1, result.figure.number
        if result.is_diagram and papers.figures.get(key, {}).get("type") != "borderline":
            kept.add(key)
    precision, recall = claimed("diagrams picked")
    assert len(diagrams) > 10
    assert len(kept & diagrams) >= max(precision * len(kept), recall * len(diagrams))
