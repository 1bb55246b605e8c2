"""What the classifier says of a figure, and when one look is enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from diagrambank_builder.classify.model.head import DIAGRAM, OTHER_LABELS, OUTPUTS, TYPES, Look
from diagrambank_builder.classify.settings import DIAGRAM_TYPES, LABELS


@dataclass(frozen=True)
class Scores:
    """Without a head, only `clip` and `look` are set."""

    clip: dict[str, float] | None  # zero-shot probability of each of LABELS; None after only a glance
    diagram_probability: float | None
    head_label: str | None
    diagram_type: str | None  # what it would be as a diagram, since a judge may keep what the head would not
    look: int  # side in pixels of the deepest look taken


class Opinions:
    """The head's outputs for some figures, look after look."""

    def __init__(self, figures: int) -> None:
        self.totals, self.looks = np.zeros((figures, OUTPUTS)), 0

    def add(
        self, look: Look, rows: Sequence[int], zero_shot: np.ndarray | None, outputs: np.ndarray | None
    ) -> list[Scores]:
        """Scores for the figures that are still looked at. Two sizes err apart, so their mean is taken."""
        if outputs is not None and not look.is_glance:
            self.totals[rows] += outputs
            self.looks += 1
            outputs = self.totals[rows] / self.looks
        return scores_from(zero_shot, outputs, look.side)


def scores_from(zero_shot: np.ndarray | None, outputs: np.ndarray | None, side: int) -> list[Scores]:
    """From one look's zero-shot probabilities and head outputs, a figure to a row."""
    clips = [] if zero_shot is None else [dict(zip(LABELS, row, strict=True)) for row in zero_shot.tolist()]
    if outputs is None:
        return [Scores(clip, None, None, None, side) for clip in clips]
    chances = [0.5 + 0.5 * math.tanh(log_odds / 2) for log_odds in outputs[:, DIAGRAM].tolist()]
    others, types = outputs[:, OTHER_LABELS].argmax(1).tolist(), outputs[:, TYPES].argmax(1).tolist()
    return [
        Scores(clip, chance, LABELS[0 if chance >= 0.5 else 1 + other], DIAGRAM_TYPES[kind], side)
        for clip, chance, other, kind in zip(clips or repeat(None), chances, others, types, strict=False)
    ]


def settled(scores: Scores) -> bool:
    """Whether a closer look would be wasted. A glance can settle only that a figure is no diagram."""
    head, clip = scores.diagram_probability, scores.clip
    if head is None:
        return False
    if clip is None:
        return head < 0.005
    return (head < 0.01 and clip["diagram"] < 0.1) or (head > 0.98 and clip["diagram"] >= 0.85)
