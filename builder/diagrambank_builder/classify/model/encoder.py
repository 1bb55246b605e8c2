"""An open_clip model, made fast for inference, that encodes a figure at full or at half size."""

import copy
from typing import Any

import torch
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn
from torch.nn import functional

from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.model.head import Look
from diagrambank_builder.classify.model.precision import best_device, best_precision, float_type, quantise
from diagrambank_builder.classify.model.towers import open_image_tower
from diagrambank_builder.classify.settings import Settings
from diagrambank_common.errors import UserError

NO_ROOM = "The GPU has no room for the model and one figure: close the programs that hold its memory."


class Encoder:
    """Plain timm ViTs, the default among them, also offer int8, a half-size pass and their inner layers."""

    def __init__(self, settings: Settings) -> None:
        assert settings.revision, "the settings must be pinned"
        # Callers run one thread per worker. Torch's own threads would spin against the extraction
        # processes, and would make sums depend on their number.
        torch.set_num_threads(1)
        self.folder, self.sha256 = checkpoints.fetch(settings.model, settings.revision)
        tower = open_image_tower(self.folder, settings.model)
        trunk: Any = getattr(tower, "trunk", None)
        self.depth = len(trunk.blocks) if type(trunk) is VisionTransformer else 0
        self.device = best_device()
        self.precision = best_precision(settings.precision, self.device, quantisable=bool(self.depth))
        self.dtype = float_type(self.precision)

        preprocess = tower.preprocess_cfg
        self.side = int(torch.tensor(preprocess["size"]).max())
        self.mean, self.std = (
            255 * torch.tensor(preprocess[name], device=self.device).view(3, 1, 1) for name in ("mean", "std")
        )
        self.towers = {self.side: tower}
        if self.depth:
            if self.device == "cuda" and trunk.attn_pool:
                trunk.attn_pool.fused_attn = False  # the fused kernel's bits depend on a figure's place
            if self.precision == "int8":
                quantise(trunk.blocks, self.dtype)
                for block in trunk.blocks:
                    block.attn.fused_attn = False  # on a CPU, at 200 tokens, the fused kernel is slower
            if self.side % (2 * trunk.patch_embed.patch_size[0]) == 0:
                self.towers[self.side // 2] = _halved(tower, self.side)
        try:
            for tower in self.towers.values():
                tower.to(self.device, self.dtype)
        except torch.OutOfMemoryError as error:
            raise UserError(NO_ROOM) from error

    def encode(self, pixels: Tensor, look: Look) -> Tensor:
        """Features of uint8 squares: the unit embedding, then each named layer's mean and maximum patch."""
        images = functional.avg_pool2d((pixels - self.mean) / self.std, self.side // look.side).to(self.dtype)
        tower, early = self.towers[look.side], look.is_glance
        if not look.layers:
            output = tower(images)
            return functional.normalize((output[0] if isinstance(output, tuple) else output).float())
        outputs = tower.forward_intermediates(
            images, list(look.layers), stop_early=early, intermediates_only=early, output_fmt="NLC"
        )
        features = [] if early else [functional.normalize(outputs["image_features"].float())]
        for tokens in outputs["image_intermediates"]:
            patches = functional.layer_norm(tokens, tokens.shape[-1:])
            features += [patches.mean(1), patches.amax(1)]
        return torch.cat(features, 1).float()


def _halved(tower: Any, side: int) -> nn.Module:
    """The same tower, sharing its blocks, for images of half the side."""
    trunk = tower.trunk
    half = copy.deepcopy(tower, {id(trunk.blocks): trunk.blocks})
    half.set_input_size(side // 2)
    # Each 2 × 2 block of positions keeps its strongest embedding. Interpolating, as timm does, smears the
    # few positions that SigLIP uses as registers, and zero-shot labels fall to chance.
    rows, columns = trunk.patch_embed.grid_size
    positions = trunk.pos_embed[0, -rows * columns :]
    _, kept = functional.max_pool2d(positions.norm(dim=1).view(1, rows, columns), 2, return_indices=True)
    half.trunk.pos_embed.data[0, -kept.numel() :] = positions[kept.flatten()]
    return half.requires_grad_(False)
