"""What the classifier says of a figure, and when one look is enough."""

import math
from dataclasses import dataclass

import numpy as np

from diagrambank_builder.classify.model.head import DIAGRAM, OTHER_LABELS, TYPES
from diagrambank_builder.classify.settings import DIAGRAM_TYPES, LABELS


@dataclass(frozen=True)
class Scores:
    """Without a head, only `clip` and `look` are set."""

    clip: dict[str, float]  # zero-shot probability of each of LABELS
    diagram_probability: float | None
    head_label: str | None
    diagram_type: str | None  # what it would be as a diagram, since a judge may keep what the head would not
    look: int  # side in pixels of the deepest look taken


def scores_from(zero_shot: np.ndarray, outputs: np.ndarray | None, side: int) -> list[Scores]:
    """From one look's zero-shot probabilities and head outputs, a figure to a row."""
    clips = [dict(zip(LABELS, row, strict=True)) for row in zero_shot.tolist()]
    if outputs is None:
        return [Scores(clip, None, None, None, side) for clip in clips]
    chances = [0.5 + 0.5 * math.tanh(log_odds / 2) for log_odds in outputs[:, DIAGRAM].tolist()]
    others, types = outputs[:, OTHER_LABELS].argmax(1).tolist(), outputs[:, TYPES].argmax(1).tolist()
    return [
        Scores(clip, chance, LABELS[0 if chance >= 0.5 else 1 + other], DIAGRAM_TYPES[kind], side)
        for clip, chance, other, kind in zip(clips, chances, others, types, strict=True)
    ]


def settled(scores: Scores) -> bool:
    """Whether the head and zero-shot are both so sure of a non-diagram that a deeper look is wasted."""
    head = scores.diagram_probability
    return head is not None and head < 0.005 and scores.clip["diagram"] < 0.1
