"""A perceptual fingerprint that survives rescaling, recompression and another margin."""

import imagehash
from PIL import Image

_INK = [255] * 208 + [0] * 48  # a lookup that leaves out white, and the haze that JPEG leaves on it


def fingerprint(image: Image.Image) -> str:
    grey = image.convert("L")
    inked = grey.crop(grey.point(_INK).getbbox())
    # Diagrams are mostly white, and too many of them look alike in the usual 64 bits.
    return str(imagehash.phash(inked.resize((64, 64), Image.Resampling.BILINEAR), hash_size=16))
