"""An encoded crop to the square of pixels that an encoder reads.

Many threads run this at once, so it gives up the GIL for decoding and resizing alone. Views are taken in
numpy, because torch gives it up for those too, and the threads then spend their time queueing for it.
Pillow holds the GIL while it decodes WebP, hence imagecodecs.
"""

import imagecodecs
import numpy as np
import torch
from torch.nn import functional


def decode(image: bytes) -> np.ndarray:
    """WebP or PNG bytes to uint8 RGB, channels last."""
    if imagecodecs.webp_check(image):
        return imagecodecs.webp_decode(image, hasalpha=False)
    samples = np.atleast_3d(imagecodecs.png_decode(image))
    return samples[..., :3] if samples.shape[2] >= 3 else samples[..., :1].repeat(3, 2)


def square(image: np.ndarray, side: int, resize: str) -> torch.Tensor:
    """Squash the whole image into the square, or crop to its centre. Gives a batch of one, channels first."""
    height, width, _ = image.shape
    if resize == "crop":
        short = min(height, width)
        image = image[(height - short) // 2 :, (width - short) // 2 :][:short, :short]
    batch = torch.from_numpy(image.reshape(1, *image.shape).transpose(0, 3, 1, 2))
    return functional.interpolate(batch, (side, side), mode="bicubic", antialias=True)


def joined(squares: list[torch.Tensor], side: int, pinned: bool) -> torch.Tensor:
    """One batch, which may be empty. CUDA copies pinned memory without making the caller wait."""
    shape = (len(squares), 3, side, side)
    batch = torch.empty(shape, dtype=torch.uint8, memory_format=torch.channels_last, pin_memory=pinned)
    return torch.cat(squares, out=batch) if squares else batch
