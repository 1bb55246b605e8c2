"""What is stored of a figure's look: a perceptual hash of the whole, and a signature of its keypoints."""

import imagehash
import numpy as np
from PIL import Image
from scipy import fft, ndimage

from diagrambank_release.duplicates import keypoints

_INK = [255] * 208 + [0] * 48  # a lookup that leaves out white, and the haze that JPEG leaves on it
_SIDE = 112  # keypoints are sought in as many pixels as a square of this side has
_MAX_ASPECT = 16
_SIGMAS = 1.4 * 2 ** (np.arange(9, dtype=np.float32) / 4)
_REACH = 5.5  # of a keypoint's patch, in sigmas
_PATCH = np.linspace(-1, 1, 25)[1::2]
# The lowest frequencies, less those that are even both ways: these say only that the patch is around a blob.
_FREQUENCIES = sorted(
    ((v, u) for v in range(8) for u in range(8) if v % 2 or u % 2), key=lambda f: np.hypot(*f)
)


def fingerprint(image: Image.Image) -> str:
    """A hash that survives rescaling, recompression and another margin."""
    # Diagrams are mostly white, and too many of them look alike in the usual 64 bits.
    return str(imagehash.phash(_inked(image).resize((64, 64), Image.Resampling.BILINEAR), hash_size=16))


def signature(image: Image.Image) -> str | None:
    """The best keypoints, most of which also survive trimming and new labels. None if there are too few."""
    blurred = _scale_space(_inked(image))
    _, height, width = blurred.shape
    strength, (level, y, x) = _blobs(blurred)
    reach = _REACH * np.asarray(np.interp(level, range(len(_SIGMAS)), _SIGMAS))
    across, down = (x + 0.5) / width, (y + 0.5) / height
    # Trimming cuts off the keypoints near an edge, and enlarges the rest, so the finest come and go.
    weight = _inside(across, reach / width) * _inside(down, reach / height) * np.minimum(level / 2, 1)
    strong = np.argsort(-strength * weight, kind="stable")[: 3 * keypoints.MAX_KEYPOINTS]
    if len(strong) < keypoints.MIN_INLIERS:
        return None
    level, y, x, reach = (values[strong, None, None] for values in (level, y, x, reach))
    grid = np.broadcast_arrays(level.round() - 1, y + reach * _PATCH[:, None], x + reach * _PATCH)
    spectra = fft.dctn(ndimage.map_coordinates(blurred, grid, order=1, mode="nearest"), axes=(1, 2))
    # A patch of low rank is a bare corner or bar, which thousands of figures share.
    detail = np.linalg.svdvals(spectra[:, :8, :8])[:, 3]
    merit = weight[strong] * strength[strong] ** 0.6 * detail**0.4
    best = np.argsort(-merit, kind="stable")[: keypoints.MAX_KEYPOINTS]
    signs = spectra[best][:, *np.transpose(_FREQUENCIES)] > 0
    return keypoints.encode(across[strong[best]], down[strong[best]], signs)


def _inked(image: Image.Image) -> Image.Image:
    grey = image.convert("L")
    return grey.crop(grey.point(_INK).getbbox())


def _scale_space(grey: Image.Image) -> np.ndarray:
    stretch = np.clip(grey.width / grey.height, 1 / _MAX_ASPECT, _MAX_ASPECT) ** 0.5
    small = grey.resize((round(_SIDE * stretch), round(_SIDE / stretch)), Image.Resampling.BILINEAR)
    ink = 1 - np.asarray(small, np.float32) / 255
    return np.stack([ndimage.gaussian_filter(ink, sigma, mode="nearest") for sigma in _SIGMAS])


def _blobs(blurred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The peaks of the Hessian's determinant: their strengths, and their interpolated level, y and x."""
    dx = np.diff(blurred, axis=2)
    xx, yy = np.diff(dx[:, 1:-1], axis=2), np.diff(blurred[:, :, 1:-1], 2, axis=1)
    slope = dx[:, :, 1:] + dx[:, :, :-1]
    xy = (slope[:, 2:] - slope[:, :-2]) / 4
    response = (xx * yy - xy**2) * _SIGMAS[:, None, None] ** 4
    highest = response
    for _ in range(3):  # a maximum filter along each axis in turn
        highest = np.moveaxis(np.maximum(np.maximum(highest[:-2], highest[2:]), highest[1:-1]), 0, -1)
    peaks = np.argwhere((response[1:-1, 1:-1, 1:-1] == highest) & (highest > 1e-6)) + 1
    steps = np.eye(3, dtype=int)
    peak, before, after = (response[*(peaks[:, None] + step).T] for step in (0, -steps, steps))
    vertex = (after - before) / (2 * (2 * peak - before - after) + 1e-12)
    return np.sqrt(peak[0]), peaks.T + vertex + [[0], [1], [1]]


def _inside(place: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """From 1 in the middle of an axis to almost 0 at its ends."""
    return np.clip((np.minimum(place, 1 - place) - reach / 2) / 0.25, 0.02, 1)
