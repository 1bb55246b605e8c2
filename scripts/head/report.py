"""How well scores match the labels of the figures."""

from collections import Counter

import numpy as np
import pandas as pd

from .figures import ASIDE, TEST

PARTS = {ASIDE: "set aside", TEST: "test"}


def report(figures: pd.DataFrame) -> dict[str, dict[str, object]]:
    """For each part of each source, from the column `scores`."""
    real = figures[figures.real]
    parts = real.source + ": " + real.fold.map(lambda fold: PARTS.get(fold, "cross-validated"))
    return {name: _accuracy(part) for name, part in real.groupby(parts, sort=False)}


def _accuracy(figures: pd.DataFrame) -> dict[str, object]:
    scores, truth = list(figures.scores), (figures.type == "diagram").to_numpy()
    chance = np.array([each.diagram_probability for each in scores])
    kept, doubtful = chance >= 0.5, (chance > 0.1) & (chance < 0.9)
    zero_shot = np.array([each.clip and max(each.clip, key=each.clip.__getitem__) for each in scores])
    looks = np.array([str(each.look) if each.clip else "glance" for each in scores])
    with_photos = figures.paper.isin(figures.paper[figures.type == "photo"]).to_numpy()
    right_type = figures.subtype == [each.diagram_type for each in scores]
    return {
        "figures": len(figures),
        "head": _rates(kept, truth),
        "head_on_papers_with_photos": _rates(kept[with_photos], truth[with_photos]),
        "zero_shot": _rates(zero_shot == "diagram", truth),
        "last_look": Counter(looks.tolist()),
        "diagrams_lost_by_last_look": Counter(looks[truth & ~kept].tolist()),
        "doubtful": _share(doubtful),
        "errors_that_are_doubtful": _share(doubtful[kept != truth]),
        "label_accuracy": _share(figures.type == [each.head_label for each in scores]),
        "diagram_type_accuracy": _share(right_type[truth & figures.subtype.notna()]),
    }


def _share(hits: np.ndarray) -> float | None:
    return round(float(hits.mean()), 4) if len(hits) else None


def _rates(kept: np.ndarray, truth: np.ndarray) -> dict[str, float | None]:
    return {"precision": _share(truth[kept]), "recall": _share(kept[truth]), "diagrams": int(truth.sum())}
