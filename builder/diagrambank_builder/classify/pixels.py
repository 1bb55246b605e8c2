"""An encoded crop to the square of pixels that an encoder reads. Both steps release the GIL."""

import imagecodecs
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def decode(image: bytes) -> Tensor:
    """WebP or PNG bytes to uint8 RGB, channels last."""
    if imagecodecs.webp_check(image):
        return torch.from_numpy(imagecodecs.webp_decode(image, hasalpha=False))
    samples = np.atleast_3d(imagecodecs.png_decode(image))
    return torch.from_numpy(samples[..., [0, 1, 2] if samples.shape[2] >= 3 else [0, 0, 0]])


def square(image: Tensor, side: int, resize: str) -> Tensor:
    """Squash the whole image into the square, or crop to its centre."""
    if resize == "crop":
        height, width, _ = image.shape
        short = min(height, width)
        image = image.narrow(0, (height - short) // 2, short).narrow(1, (width - short) // 2, short)
    batch = image[None].permute(0, 3, 1, 2)
    return functional.interpolate(batch, (side, side), mode="bicubic", antialias=True)[0].permute(1, 2, 0)
