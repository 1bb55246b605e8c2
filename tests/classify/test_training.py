import json
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from diagrambank_builder.classify.classifier import Classifier, Picture
from diagrambank_builder.classify.settings import Settings
from drawn_figures import encoded, flowchart, line_chart
from tiny_encoder import tiny_encoder


@cache
def figures(seed):
    return {
        "diagram": Picture(encoded(flowchart(seed)), "Overview of the pipeline"),
        "plot": Picture(encoded(line_chart(seed % 2)), "Loss by epoch"),
        "photo": Picture(encoded(Image.new("RGB", (90, 60), (20 * seed, 120, 40))), "Samples"),
        "other": Picture(encoded(Image.new("RGB", (90, 60), (240, 240, 240 - seed))), "Our prompt"),
    }


@pytest.mark.parametrize("timm", [False, True])
def test_a_head_trained_for_another_encoder_scores_with_it(timm, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    monkeypatch.chdir(tmp_path)
    from scripts.head.__main__ import main

    rows = [
        {"paper": paper, "type": kind, "subtype": "pipeline" if kind == "diagram" else None, **vars(picture)}
        for paper, drawn in enumerate(map(figures, range(10)))
        for kind, picture in drawn.items()
    ]
    rows[0]["image"] = encoded(flowchart(0), "JPEG")
    pd.DataFrame(rows).assign(width=300, height=200).to_parquet(tmp_path / "figures.parquet")
    model, head = tiny_encoder(tmp_path / "model", timm=timm), str(tmp_path / "head.safetensors")
    main(["figures.parquet", "--model", model, "--out", head])
    [report] = json.loads(capsys.readouterr().out).values()
    assert report["head"] == {"precision": 1, "recall": 1, "diagrams": 10}

    unseen, classifier = figures(11), Classifier(Settings(model=model, head=head), 1)
    [(_, scores)] = classifier.score([(0, list(unseen.values()))])
    assert [each.head_label for each in scores] == list(unseen)
    assert scores[0].diagram_type == "pipeline"
    assert [each.look.is_glance for each in classifier.looks] == ([True, False, False] if timm else [False])

    prompted = Classifier(Settings(model=model, head=head, prompts={"plot": ["a chart"]}), 1)
    [(_, scores)] = prompted.score([(0, list(unseen.values()))])
    assert all(each.clip for each in scores) and (prompted.labels != classifier.labels).any()
