"""Run an encoder over a table of figures, once: the results are cached for train_head.py."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from diagrambank_builder.classify import pixels
from diagrambank_builder.classify.encoder import Encoder

CHUNK = 256


def embed(
    encoder: Encoder, images: list[bytes], side: int, resize: str, cache: Path
) -> tuple[np.ndarray, np.ndarray]:
    """Embeddings, shaped (figure, channel), and every layer's pooled patches, (figure, layer, channel)."""
    cache.mkdir(parents=True, exist_ok=True)
    setup = f"{encoder.sha256} {encoder.precision} {side} {resize}".encode()
    parts = []
    for start in tqdm(range(0, len(images), CHUNK), f"{side} px", disable=None):
        chunk = images[start : start + CHUNK]
        path = cache / f"{hashlib.sha256(b''.join([setup, *chunk])).hexdigest()}.npz"
        if not path.exists():
            squares = torch.stack(
                [pixels.square(pixels.decode(image), encoder.side, resize) for image in chunk]
            )
            batches = [encoder.encode(batch, side, range(encoder.depth)) for batch in squares.split(4)]
            embeddings, pools = (torch.cat(part).cpu().numpy() for part in zip(*batches, strict=True))
            np.savez(path.with_suffix(".part.npz"), embeddings=embeddings, pools=pools)
            path.with_suffix(".part.npz").replace(path)
        with np.load(path) as part:
            parts.append((part["embeddings"], part["pools"]))
    embeddings, pools = (np.concatenate(part) for part in zip(*parts, strict=True))
    return embeddings, pools.reshape(len(images), encoder.depth, pools.shape[1] // max(encoder.depth, 1))
