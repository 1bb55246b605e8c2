"""One look at many figures: the encoder and the head at one image size, in batches of one fixed shape."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from diagrambank_builder.classify.encoder import Encoder
from diagrambank_builder.classify.head import Head
from diagrambank_builder.classify.settings import LABELS
from diagrambank_release.errors import UserError

FULL_SIZE_BATCH = {"cpu": 2, "mps": 16, "cuda": 64}


class Look:
    def __init__(self, encoder: Encoder, head: Head | None, side: int) -> None:
        self.encoder, self.side = encoder, side
        self.batch = FULL_SIZE_BATCH[encoder.device] * (encoder.side // side) ** 2
        self.index = head.sides.index(side) if head else 0
        self.layers = head.layers if head else []
        self.weights = torch.from_numpy(head.weights[self.index]).to(encoder.device) if head else None

    def take(self, squares: Sequence[Tensor]) -> tuple[np.ndarray, np.ndarray]:
        """Zero-shot probabilities, and the image's part of the head's outputs (none without a head)."""
        while True:
            size = self.batch
            try:
                batches = [
                    self._run(squares[start : start + size], size) for start in range(0, len(squares), size)
                ]
                outputs = torch.cat(batches).cpu().numpy()
                return outputs[:, : len(LABELS)], outputs[:, len(LABELS) :]
            except RuntimeError as error:
                if "out of memory" not in str(error):  # only CUDA gives it a class of its own
                    raise
                if size == 1:
                    raise UserError(
                        "The GPU has no room for even one figure: close the programs that hold its memory."
                    ) from error
                self.batch = size // 2

    @torch.inference_mode()
    def _run(self, squares: Sequence[Tensor], size: int) -> Tensor:
        # Kernels are chosen by shape, so padding keeps a figure's bits independent of its company.
        batch = torch.zeros(size, *squares[0].shape, dtype=torch.uint8, device=self.encoder.device)
        torch._foreach_copy_(
            batch.unbind()[: len(squares)], list(squares), non_blocking=squares[0].is_pinned()
        )
        embeddings, pools = self.encoder.encode(batch, self.side, self.layers)
        outputs = [self.encoder.zero_shot(embeddings)]
        if self.weights is not None:
            outputs.append(torch.cat([embeddings, pools], 1) @ self.weights)
        return torch.cat(outputs, 1)[: len(squares)]
