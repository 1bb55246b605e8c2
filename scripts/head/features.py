"""Run an encoder over figures. Each image is encoded once, and its features are kept in a cache folder."""

import hashlib
import io
from pathlib import Path

import numpy as np
from more_itertools import chunked
from PIL import Image
from tqdm import tqdm

from diagrambank_builder.classify.model import pixels
from diagrambank_builder.classify.model.encoder import Encoder
from diagrambank_builder.classify.model.head import Look
from diagrambank_builder.classify.model.passes import EncoderPass
from diagrambank_common.files.atomic import replacing
from diagrambank_common.images import on_white

CHUNK = 32


def opened(image: bytes) -> Image.Image:
    """On white, as a build draws it, whatever the table's format."""
    return on_white(Image.open(io.BytesIO(image)))


def embed(encoder: Encoder, images: list[bytes], look: Look, resize: str, cache: Path) -> np.ndarray:
    """Each image's features at that look."""
    name = [encoder.sha256[:16], encoder.precision, resize, look.side, *look.layers]
    folder = cache / "-".join(map(str, name))
    paths = [folder / f"{hashlib.sha256(image).hexdigest()}.npy" for image in images]
    missing = [(path, image) for path, image in zip(paths, images, strict=True) if not path.exists()]
    encoding = EncoderPass(encoder, *look)
    for chunk in tqdm(list(chunked(missing, CHUNK)), f"{look.side} px", disable=None):
        squares = [pixels.square(np.array(opened(image)), encoder.side, resize) for _, image in chunk]
        for (path, _), features in zip(chunk, encoding.take(squares, range(len(chunk))), strict=True):
            with replacing(path, durable=False) as file:
                np.save(file, features)
    return np.array([np.load(path) for path in paths])
