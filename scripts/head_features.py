"""Run an encoder over figures. Each image is encoded once, and its features are kept in a cache folder."""

import hashlib
import io
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from diagrambank_builder.classify.model import pixels
from diagrambank_builder.classify.model.encoder import Encoder
from diagrambank_builder.classify.model.passes import EncoderPass
from diagrambank_common.images import on_white

CHUNK = 256


def opened(image: bytes) -> Image.Image:
    """On white, as a build draws it, whatever the table's format."""
    return on_white(Image.open(io.BytesIO(image)))


def embed(
    encoder: Encoder, images: list[bytes], side: int, resize: str, cache: Path
) -> tuple[np.ndarray, np.ndarray]:
    """Embeddings, shaped (figure, channel), and every layer's pooled patches, (figure, layer, channel)."""
    folder = cache / f"{encoder.sha256[:16]}-{encoder.precision}-{resize}-{side}"
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{hashlib.sha256(image).hexdigest()}.npy" for image in images]
    missing = [(path, image) for path, image in zip(paths, images, strict=True) if not path.exists()]
    look = EncoderPass(encoder, side, range(encoder.depth))
    for start in tqdm(range(0, len(missing), CHUNK), f"{side} px", disable=None):
        chunk = missing[start : start + CHUNK]
        squares = [pixels.square(np.array(opened(image)), encoder.side, resize) for _, image in chunk]
        for (path, _), features in zip(chunk, look.take(squares, range(len(chunk))), strict=True):
            np.save(folder / "partial.npy", features)
            (folder / "partial.npy").replace(path)
    embeddings, pools = np.hsplit(np.array([np.load(path) for path in paths]), [encoder.labels.shape[1]])
    return embeddings.copy(), pools.reshape(
        len(images), encoder.depth, pools.shape[1] // (encoder.depth or 1)
    )
