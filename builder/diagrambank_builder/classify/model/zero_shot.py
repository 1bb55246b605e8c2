"""Zero-shot labels: how like each label's prompts a figure is."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from diagrambank_builder.classify.model.head import project
from diagrambank_builder.classify.model.towers import open_model
from diagrambank_builder.classify.settings import LABELS, Settings


@torch.inference_mode()
def label_vectors(folder: Path, settings: Settings) -> np.ndarray:
    """A unit vector for each of LABELS. This takes seconds, so a head keeps those of its prompts."""
    model, tokenizer = open_model(folder, settings.model)
    phrases = [tokenizer(list(getattr(settings.prompts, label))) for label in LABELS]
    means = [functional.normalize(model.encode_text(tokens)).mean(0) for tokens in phrases]
    return functional.normalize(torch.stack(means)).numpy()


def zero_shot(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The probability of each of LABELS, from features that start with the embedding."""
    logits = 100 * project(features[:, : labels.shape[1]], labels)
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)
