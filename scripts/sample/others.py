"""Figures that are neither diagrams nor plots: a grid of computed landscapes, and a prompt."""

import io

import numpy as np
import pymupdf
from matplotlib.figure import Figure
from PIL import Image

from .canvas import GREY, Canvas, sheet

PIXELS = 192
# The colours of the zenith, the horizon and the land.
SCENES = (
    ((58, 116, 196), (205, 222, 236), (38, 66, 30)),
    ((62, 72, 128), (252, 172, 96), (40, 28, 34)),
    ((84, 142, 190), (228, 226, 212), (104, 74, 42)),
)
PROMPT = """You are checking one claim against a set of passages.
Use only the passages, never your own knowledge.

Passages: {passages}
Claim: {claim}

1. Quote the sentence that bears most on the claim.
2. Say whether it supports the claim in full.
3. If not, write a search query for what is missing.

Reply in JSON with the keys quote, supported and query."""


def landscapes() -> bytes:
    """Three scenes under haze, above the same three in clear air."""
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=234, height=155)
        for column in range(len(SCENES)):
            clear = _landscape(column)
            for row, pixels in enumerate((0.5 * clear + 0.5 * 208, clear)):
                jpeg = io.BytesIO()
                Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(jpeg, "JPEG", quality=85)
                x, y = 79 * column, 79 * row
                page.insert_image((x, y, x + 76, y + 76), stream=jpeg.getvalue())
        return pdf.tobytes(no_new_id=True)


def _landscape(scene: int) -> np.ndarray:
    """Ridges that fade with distance under a cloudy sky, mirrored in a lake."""
    random = np.random.default_rng(scene + 3)
    zenith, horizon, land = np.array(SCENES[scene], float)
    depth = np.linspace(0, 1, PIXELS)[:, None, None]
    image = zenith + (horizon - zenith) * np.minimum(depth * 2, 1)
    image = image + (250 - image) * (_noise(random, 0.55) * 0.8).clip(0, 1)
    for nearness in (0.35, 0.65, 0.95):
        ridge = 0.24 + 0.36 * nearness + 0.11 * _noise(random, 0.48)[:1]
        rock = land * (1.1 + 0.35 * _noise(random, 0.95))
        cover = ((depth - ridge) * PIXELS).clip(0, 1)
        image += cover * (nearness * rock + (1 - nearness) * (zenith + horizon) / 2 - image)
    shore = PIXELS * 7 // 10
    reflected = shore - 1 - 2 * np.arange(PIXELS - shore) + random.integers(-3, 1, PIXELS - shore)
    image[shore:] = 0.7 * image[reflected] + 0.15 * zenith
    return image + random.normal(0, 2, image.shape)


def _noise(random: np.random.Generator, roughness: float) -> np.ndarray:
    total = np.zeros((PIXELS, PIXELS))
    for octave in range(6):
        coarse = Image.fromarray(random.uniform(-1, 1, (6 << octave, 3 << octave)).astype(np.float32))
        total += roughness**octave * np.asarray(coarse.resize((PIXELS, PIXELS), Image.Resampling.BICUBIC))
    return total[..., None]


@sheet(234, 140)
def prompt(figure: Figure) -> None:
    c = Canvas(figure)
    c.box(117, 70, 232, 138, "", GREY)
    c.text(10, 13, "Verifier prompt", 8.5, ha="left", weight="bold")
    c.line((1, 24), (233, 24), lw=0.5)
    c.text(10, 81, PROMPT, 8, ha="left")
