import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
from PIL import Image

from diagrambank_builder.classify.classifier import Classifier, Picture
from diagrambank_builder.classify.settings import Settings
from drawn_figures import encoded, flowchart, line_chart
from tiny_encoder import tiny_encoder

SCRIPT = Path(__file__).parents[2] / "scripts" / "train_head.py"


def figures(seed):
    return {
        "diagram": Picture(encoded(flowchart(seed)), "Overview of the pipeline"),
        "plot": Picture(encoded(line_chart(seed % 2)), "Loss by epoch"),
        "photo": Picture(encoded(Image.new("RGB", (90, 60), (20 * seed, 120, 40))), "Samples"),
        "other": Picture(encoded(Image.new("RGB", (90, 60), (240, 240, 240 - seed))), "Our prompt"),
    }


def test_a_head_trained_for_another_encoder_scores_with_it(tmp_path):
    rows = [
        {"paper": paper, "type": kind, "subtype": "pipeline" if kind == "diagram" else None, **vars(picture)}
        for paper in range(10)
        for kind, picture in figures(paper).items()
    ]
    rows[0]["image"] = encoded(flowchart(0), "JPEG")
    pd.DataFrame(rows).assign(width=300, height=200).to_parquet(tmp_path / "figures.parquet")
    model, head = tiny_encoder(tmp_path / "model"), str(tmp_path / "head.safetensors")
    command = [sys.executable, SCRIPT, "figures.parquet", "--model", model, "--out", head]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["head"] == {"precision": 1, "recall": 1, "diagrams": 10}

    unseen = figures(11)
    [(_, scores)] = Classifier(Settings(model=model, head=head), 1).score([(0, list(unseen.values()))])
    assert [each.head_label for each in scores] == list(unseen)
    assert scores[0].diagram_type == "pipeline"
