"""An open_clip model, made fast for inference, that encodes a figure at full or at half size."""

import copy
import logging
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import open_clip
import torch
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.model.head import project
from diagrambank_builder.classify.model.precision import best_device, best_precision, float_type, quantise
from diagrambank_builder.classify.settings import LABELS, Settings
from diagrambank_common.errors import UserError

NO_ROOM = "The GPU has no room for the model and one figure: close the programs that hold its memory."


class Encoder:
    """Plain timm ViTs, the default among them, also offer int8, a half-size pass and their inner layers."""

    def __init__(self, settings: Settings) -> None:
        assert settings.revision, "the settings must be pinned"
        # Callers run one thread per worker. Torch's own threads would spin against the extraction
        # processes, and would make sums depend on their number.
        torch.set_num_threads(1)
        folder, self.sha256 = checkpoints.fetch(settings.model, settings.revision)
        model, tokenizer = open_model(folder, settings.model)
        trunk: Any = getattr(model.visual, "trunk", None)
        self.depth = len(trunk.blocks) if type(trunk) is VisionTransformer else 0
        self.device = best_device()
        self.precision = best_precision(settings.precision, self.device, quantisable=bool(self.depth))
        self.dtype = float_type(self.precision)

        preprocess = model.visual.preprocess_cfg
        self.side = int(torch.tensor(preprocess["size"]).max())
        self.mean, self.std = (
            255 * torch.tensor(preprocess[name], device=self.device).view(3, 1, 1) for name in ("mean", "std")
        )
        self.towers = {self.side: model.visual}
        if self.depth:
            if self.device == "cuda" and trunk.attn_pool:
                trunk.attn_pool.fused_attn = False  # the fused kernel's bits depend on a figure's place
            if self.precision == "int8":
                quantise(trunk.blocks, self.dtype)
                for block in trunk.blocks:
                    block.attn.fused_attn = False  # on a CPU, at 200 tokens, the fused kernel is slower
            if self.side % (2 * trunk.patch_embed.patch_size[0]) == 0:
                self.towers[self.side // 2] = _halved(model.visual, self.side)
        try:
            for module in (model, *self.towers.values()):
                module.to(self.device, self.dtype)
            self.labels = _label_vectors(model, tokenizer, settings, self.device)
        except torch.OutOfMemoryError as error:
            raise UserError(NO_ROOM) from error

    def encode(self, pixels: Tensor, side: int, layers: Sequence[int]) -> Tensor:
        """Features of uint8 squares: the unit embedding, then each named layer's mean and maximum patch."""
        images = functional.avg_pool2d((pixels - self.mean) / self.std, self.side // side).to(self.dtype)
        if not layers:
            output = self.towers[side](images)
            return functional.normalize((output[0] if isinstance(output, tuple) else output).float())
        outputs = self.towers[side].forward_intermediates(images, indices=list(layers), output_fmt="NLC")
        features = [functional.normalize(outputs["image_features"].float())]
        for tokens in outputs["image_intermediates"]:
            patches = functional.layer_norm(tokens, tokens.shape[-1:])
            features += [patches.mean(1), patches.amax(1)]
        return torch.cat(features, 1)

    def zero_shot(self, features: np.ndarray) -> np.ndarray:
        """The probability of each of LABELS."""
        logits = 100 * project(features[:, : self.labels.shape[1]], self.labels)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)


class _Uninitialised(TorchFunctionMode):
    """Skips drawing the random weights that a checkpoint is about to replace, which takes seconds."""

    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__ in {"uniform_", "normal_", "kaiming_uniform_", "erfinv_"}:
            return args[0] if args else kwargs["tensor"]
        return func(*args, **(kwargs or {}))


def open_model(folder: Path, name: str) -> tuple[Any, Callable]:
    for library in ("open_clip", "timm", "transformers"):
        logging.getLogger(library).setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), _Uninitialised():
            model = open_clip.create_model(f"local-dir:{folder}", require_pretrained=True)
            return model.eval().requires_grad_(False), open_clip.get_tokenizer(f"local-dir:{folder}")
    except Exception as error:  # a broken file can fail in any of four libraries
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"Cannot load the model {name} ({cause}): replace the files in {folder}.") from error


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


def _label_vectors(model: Any, tokenizer: Callable, settings: Settings, device: str) -> np.ndarray:
    phrases = [tokenizer(list(getattr(settings.prompts, label))).to(device) for label in LABELS]
    means = [functional.normalize(model.encode_text(tokens).float()).mean(0) for tokens in phrases]
    return functional.normalize(torch.stack(means)).cpu().numpy()
