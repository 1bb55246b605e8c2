"""Both towers of open_clip's ViT-B-16-SigLIP, with any weights."""

import string
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from diagrambank_builder.classify.checkpoints import CONFIG
from diagrambank_search.models.light.layers import UNFIT, Layers, read_json, tokenizer_of, unit

SIDE, PATCH, TOKENS, DEPTH, HEADS = 224, 16, 64, 12, 12
_ARCHITECTURE: dict[str, dict[str, Any]] = {
    "vision_cfg": {"timm_model_name": "vit_base_patch16_siglip_224", "timm_pool": "map", "timm_proj": "none"},
    "text_cfg": {
        "context_length": TOKENS,
        "layers": DEPTH,
        "heads": HEADS,
        "norm_kwargs": {"eps": 1e-6},
        "vocab_size": 32_000,
        "no_causal_mask": True,
        "pool_type": "last",
        "proj_bias": True,
    },
}
_CANONICAL = str.maketrans(dict.fromkeys(string.punctuation) | {"_": " ", **dict.fromkeys("‘’“”")})


class Siglip:
    def __init__(self, weights: Path) -> None:
        self.folder, config = weights.parent, read_json(weights.with_name(CONFIG))
        if any(
            not config["model_cfg"][tower].items() >= wanted.items()
            for tower, wanted in _ARCHITECTURE.items()
        ):
            raise ValueError("another kind of model")
        self.layers = Layers(weights, HEADS, 1e-6)
        self.words = self.layers.weights["text.token_embedding.weight"]
        self.mean, self.std = (255 * np.float32(config["preprocess_cfg"][name]) for name in ("mean", "std"))
        # A gallery asks again at each page of hits, and with the same picture at each key.
        self.read, self._seen = lru_cache(16)(self._read), lru_cache(16)(self._see)

    @cached_property
    def _tokenizer(self) -> Any:
        return tokenizer_of(self.folder, TOKENS)

    def _read(self, request: str) -> np.ndarray:
        layers, ids = (
            self.layers,
            self._tokenizer.encode(" ".join(request.translate(_CANONICAL).lower().split())).ids,
        )
        padded = ids + ids[-1:] * (TOKENS - len(ids))  # with the end token
        tokens = self.words[padded] + layers.weights["text.positional_embedding"]
        for number in range(DEPTH):
            block, kept = (
                f"text.transformer.resblocks.{number}",
                slice(-1 if number == DEPTH - 1 else 0, None),
            )
            parts = layers.linear(f"{block}.attn.in_proj", layers.norm(f"{block}.ln_1", tokens), "_")
            queries, keys, values = np.split(parts, 3, 1)
            tokens = tokens[kept] + layers.linear(
                f"{block}.attn.out_proj", layers.attend(queries[kept], keys, values)
            )
            tokens += layers.mlp(
                f"{block}.mlp.c_fc", f"{block}.mlp.c_proj", layers.norm(f"{block}.ln_2", tokens)
            )
        return unit(layers.linear("text.text_projection", layers.norm("text.ln_final", tokens))[0])

    def see(self, pictures: Sequence[Image.Image]) -> np.ndarray:
        return np.array(
            [self._seen(p.resize((SIDE, SIDE), Image.Resampling.BICUBIC).tobytes()) for p in pictures]
        )

    def _see(self, square: bytes) -> np.ndarray:
        layers, trunk, grid = self.layers, "visual.trunk", SIDE // PATCH
        pixels = (np.frombuffer(square, np.uint8).reshape(grid, PATCH, grid, PATCH, 3) - self.mean) / self.std
        tokens = layers.linear(
            f"{trunk}.patch_embed.proj", pixels.transpose(0, 2, 4, 1, 3).reshape(grid**2, -1)
        )
        tokens += layers.weights[f"{trunk}.pos_embed"][0]
        for block in (f"{trunk}.blocks.{number}" for number in range(DEPTH)):
            parts = layers.linear(f"{block}.attn.qkv", layers.norm(f"{block}.norm1", tokens))
            tokens += layers.linear(f"{block}.attn.proj", layers.attend(*np.split(parts, 3, 1)))
            tokens += layers.mlp(
                f"{block}.mlp.fc1", f"{block}.mlp.fc2", layers.norm(f"{block}.norm2", tokens)
            )
        pool = f"{trunk}.attn_pool"
        query = layers.linear(f"{pool}.q", layers.weights[f"{pool}.latent"][0])
        keys, values = np.split(layers.linear(f"{pool}.kv", layers.norm(f"{trunk}.norm", tokens)), 2, 1)
        pooled = layers.linear(f"{pool}.proj", layers.attend(query, keys, values))
        pooled += layers.mlp(f"{pool}.mlp.fc1", f"{pool}.mlp.fc2", layers.norm(f"{pool}.norm", pooled))
        return unit(pooled[0])


@cache
def light_siglip(weights: Path, revision: str) -> Siglip | None:
    with suppress(*UNFIT):
        return Siglip(weights) if weights.with_name("tokenizer.json").is_file() else None
    return None
