"""The half of an open_clip model that reads a request."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.model.precision import best_device, best_precision, float_type, quantise
from diagrambank_builder.classify.model.towers import open_model


class TextTower:
    def __init__(self, name: str, revision: str) -> None:
        torch.set_num_threads(1)  # callers bring their own threads
        self.model, self.tokenizer = open_model(checkpoints.weights_of(name, revision).parent, name)
        del self.model.visual
        tower: Any = getattr(self.model, "text", None)
        self.device, is_siglip = best_device(), getattr(tower, "pool_type", None) == "last"
        precision = best_precision("auto", self.device, quantisable=is_siglip)
        self.model.to(self.device, float_type(precision))
        if precision == "int8":
            quantise(tower.transformer, float_type(precision))

    @torch.inference_mode()
    def __call__(self, request: str) -> np.ndarray:
        vectors = self.model.encode_text(self.tokenizer([request]).to(self.device))
        return functional.normalize(vectors.float())[0].cpu().numpy()
