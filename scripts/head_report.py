"""How well scores match the labels of the figures."""

import numpy as np
import pandas as pd

from diagrambank_builder.classify.scores import Scores


def report(figures: pd.DataFrame, scores: list[Scores]) -> dict[str, object]:
    truth = (figures.type == "diagram").to_numpy()
    chance = np.array([each.diagram_probability for each in scores])
    kept, doubtful = chance >= 0.5, (chance > 0.1) & (chance < 0.9)
    zero_shot = np.array([max(each.clip, key=each.clip.__getitem__) == "diagram" for each in scores])
    looks = np.array([each.look for each in scores])
    settled = looks < looks.max()
    with_photos = figures.paper.isin(figures.paper[figures.type == "photo"]).to_numpy()
    right_type = figures.subtype == [each.diagram_type for each in scores]
    return {
        "figures": len(figures),
        "head": _rates(kept, truth),
        "head_on_papers_with_photos": _rates(kept[with_photos], truth[with_photos]),
        "zero_shot": _rates(zero_shot, truth),
        "settled_at_first_look": _share(settled),
        "diagrams_settled_at_first_look": int((settled & truth).sum()),
        "doubtful": _share(doubtful),
        "errors_that_are_doubtful": _share(doubtful[kept != truth]),
        "label_accuracy": _share(figures.type == [each.head_label for each in scores]),
        "diagram_type_accuracy": _share(right_type[truth & figures.subtype.notna()]),
    }


def _share(hits: np.ndarray) -> float | None:
    return round(float(hits.mean()), 4) if len(hits) else None


def _rates(kept: np.ndarray, truth: np.ndarray) -> dict[str, float | None]:
    return {"precision": _share(truth[kept]), "recall": _share(kept[truth]), "diagrams": int(truth.sum())}
