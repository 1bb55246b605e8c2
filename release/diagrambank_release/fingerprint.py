"""A perceptual fingerprint that survives rescaling and recompression."""

import imagehash
from PIL import Image

BITS = 256


def fingerprint(image: Image.Image) -> str:
    # Diagrams are mostly white, and too many of them look alike in the usual 64 bits.
    small = image.convert("L").resize((128, 128), Image.Resampling.BOX)
    return str(imagehash.phash(small, hash_size=16))
