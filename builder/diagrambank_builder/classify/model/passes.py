"""One pass over many figures: the encoder at one image size, in batches of one fixed shape."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from diagrambank_builder.classify.model.encoder import NO_ROOM, Encoder
from diagrambank_builder.classify.model.head import Look
from diagrambank_common.errors import UserError
from diagrambank_common.threads import stop_if_abandoned

# At half size and at full size. A CPU is fastest while a batch fits in its cache.
BATCHES = {"cpu": (4, 2), "mps": (64, 16), "cuda": (512, 256)}


class EncoderPass:
    def __init__(self, encoder: Encoder, side: int, layers: Sequence[int], is_glance: bool = False) -> None:
        self.encoder, self.side, self.look = encoder, side, Look(side, layers, is_glance)
        self.batch = BATCHES[encoder.device][side == encoder.side]

    def take(self, squares: Sequence[Tensor], rows: Sequence[int]) -> np.ndarray:
        """The encoder's features for some rows of the concatenated squares."""
        while True:
            size = self.batch
            try:
                return self._encode(squares, rows, size)
            except RuntimeError as error:
                if "out of memory" not in str(error):  # only CUDA gives it a class of its own
                    raise
                if size == 1:
                    raise UserError(NO_ROOM) from error
                self.batch = size // 2

    @torch.inference_mode()
    def _encode(self, squares: Sequence[Tensor], rows: Sequence[int], size: int) -> np.ndarray:
        device = self.encoder.device
        pixels = torch.cat([part.to(device, non_blocking=device == "cuda") for part in squares])
        # Kernels are chosen by shape, so padding keeps a figure's bits independent of the rest of its batch.
        padded = torch.tensor([*rows, *[0] * (-len(rows) % size)], device=device)
        features = []
        for batch in padded.split(size):
            stop_if_abandoned()
            features.append(self.encoder.encode(pixels[batch], self.look))
        return torch.cat(features)[: len(rows)].cpu().numpy()
