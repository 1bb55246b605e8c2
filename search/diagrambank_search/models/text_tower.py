"""The half of an open_clip model that reads a request. It takes most of a query's time."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from open_clip.transformer import ResidualAttentionBlock, TextTransformer
from torch import Tensor, nn
from torch.nn import functional

from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.model.encoder import open_model
from diagrambank_builder.classify.model.precision import Int8Linear, best_device, best_precision, float_type


class TextTower:
    def __init__(self, name: str, revision: str) -> None:
        torch.set_num_threads(1)  # the other core searches the texts meanwhile
        self.model, self.tokenizer = open_model(checkpoints.weights_of(name, revision).parent, name)
        del self.model.visual
        self.device, tower = best_device(), getattr(self.model, "text", None)
        precision = best_precision("auto", self.device, quantisable=_is_siglip(tower))
        self.model.to(self.device, float_type(precision))
        self.encode: Callable = _Int8Siglip(tower) if precision == "int8" else self.model.encode_text

    @torch.inference_mode()
    def __call__(self, request: str) -> np.ndarray:
        vectors = self.encode(self.tokenizer([request]).to(self.device))
        return functional.normalize(vectors.float())[0].cpu().numpy()


def _is_siglip(tower: Any) -> bool:
    """Plain blocks with no mask, read out at the last token."""
    return (
        type(tower) is TextTransformer
        and (tower.pool_type, tower.use_pad_mask) == ("last", False)
        and tower.attn_mask is None
        and tower.cls_emb is None
        and type(tower.text_projection) is nn.Linear
        and all(type(block) is ResidualAttentionBlock for block in tower.transformer.resblocks)
    )


class _Int8Siglip:
    """The tower's forward pass for one request, with its linear maps in integers."""

    def __init__(self, tower: Any) -> None:
        self.tower, self.blocks = tower, tower.transformer.resblocks
        self.maps = [
            [
                _quantised(block.attn.in_proj_weight, block.attn.in_proj_bias),
                *(
                    _quantised(m.weight, m.bias)
                    for m in (block.attn.out_proj, block.mlp.c_fc, block.mlp.c_proj)
                ),
            ]
            for block in self.blocks
        ]

    def __call__(self, tokens: Tensor) -> Tensor:
        states = self.tower.token_embedding(tokens[0]) + self.tower.positional_embedding
        for block, (project, mix, widen, narrow) in zip(self.blocks, self.maps, strict=True):
            heads = project(block.ln_1(states)).view(len(states), 3, block.attn.num_heads, -1)
            queries, keys, values = heads.permute(1, 2, 0, 3).float().contiguous()
            if block is self.blocks[-1]:  # only its last token is read
                states, queries = states[-1:], queries[:, -1:]
            attended = (queries @ keys.mT * block.attn.scale).softmax(-1) @ values
            states = states + block.ls_1(mix(attended.transpose(0, 1).flatten(1).to(states.dtype)))
            states = states + block.ls_2(narrow(block.mlp.gelu(widen(block.ln_2(states)))))
        return self.tower.text_projection(self.tower.ln_final(states))


def _quantised(weight: Tensor, bias: Tensor | None) -> Int8Linear:
    layer: Any = SimpleNamespace(weight=weight.float(), bias=bias)
    quantised = Int8Linear(layer, weight.dtype)
    quantised.integers = quantised.integers.contiguous()  # faster for as few tokens as a request has
    return quantised
