"""How alike two pictures are in where their lines and colours lie.

No model takes part: an embedding would need a download, and it rewards a caption pasted into the picture.
"""

import numpy as np
from PIL import Image, ImageChops

SIDE = 256
GRIDS = (8, 16, 32, 64)  # cells to a side: the coarse ones forgive a shift, and the fine ones see detail


def similarity(one: Image.Image, other: Image.Image) -> float:
    """From 0 to 1. Margins, size and proportions do not count."""
    layers = zip(_layers(one), _layers(other), strict=True)
    return float(np.mean([_agreement(_pooled(a, n), _pooled(b, n)) for a, b in layers for n in GRIDS]))


def _layers(image: Image.Image) -> tuple[np.ndarray, np.ndarray]:
    """Its colours, and its edges across and down."""
    ink = ImageChops.invert(image.convert("L")).point(lambda level: level > 8).getbbox()
    colours = np.asarray(image.resize((SIDE + 1, SIDE + 1), Image.Resampling.BOX, ink), float)
    grey, colours = colours.mean(2), colours[1:, 1:]
    return colours, np.dstack([abs(np.diff(grey, axis=0))[:, 1:], abs(np.diff(grey, axis=1))[1:]])


def _pooled(layer: np.ndarray, cells: int) -> np.ndarray:
    pooled = layer.reshape(cells, SIDE // cells, cells, SIDE // cells, -1).mean((1, 3))
    return pooled - pooled.mean((0, 1))


def _agreement(a: np.ndarray, b: np.ndarray) -> float:
    """Like a correlation, but a faint copy is no perfect one."""
    return max(2 * (a * b).sum() / ((a * a).sum() + (b * b).sum() or 1), 0)
