"""OCR reads one row of characters, so a superscript and the subscript under it are set side by side."""

from functools import reduce

import numpy as np
from PIL import Image
from scipy import ndimage

from diagrambank_graphs.drawing import Box
from diagrambank_graphs.svg.geometry import union

Mark = tuple[Box, int]  # a connected patch of ink, and its number


def unstacked(line: Image.Image) -> Image.Image:
    """The picture of a line, with each lower index moved to the right of the upper one."""
    pixels = np.asarray(line, dtype=np.int16)
    ground = np.median(pixels[::3, ::3], axis=(0, 1))
    ink = np.abs(pixels - ground).max(axis=2)
    ink = np.clip(ink / max(ink.max(), 1), 0, 1)
    numbers, _ = ndimage.label(ink > 0.45, np.ones((3, 3)))
    marks: list[Mark] = sorted(
        ((across.start, down.start, across.stop, down.stop), number)
        for number, (down, across) in enumerate(ndimage.find_objects(numbers), 1)
    )
    shifts, place = np.zeros(len(marks), dtype=int), 1
    while place < len(marks) < 200:
        upper, lower = _stack(marks, place)
        if lower:
            shift = max(marks[n][0][2] for n in upper) - marks[lower[0]][0][0] + 2
            place += len(upper) + len(lower)
            shifts[lower] += shift
            shifts[place:] += shift
        else:
            place += 1
    if not shifts.any():
        return line
    page = np.zeros((line.height, line.width + shifts.max()))
    for shift in np.unique(shifts):
        moved = np.isin(
            numbers, [number for (_, number), by in zip(marks, shifts, strict=True) if by == shift]
        )
        page[:, shift : shift + line.width] += ink * ndimage.binary_dilation(moved)
    return Image.fromarray((255 - 255 * page.clip(0, 1)).astype(np.uint8)).convert("RGB")


def _stack(marks: list[Mark], start: int) -> tuple[list[int], list[int]]:
    """The places of the upper and the lower index that start here. The lower one hangs below its symbol."""
    _, top, _, bottom = marks[start - 1][0]
    height = bottom - top
    for cut in (top + share * height for share in (0.3, 0.4, 0.5, 0.2)):
        across = (n for n in range(start, len(marks)) if marks[n][0][1] < cut - 1 < marks[n][0][3] - 2)
        run = range(start, next(across, len(marks)))
        upper, lower = ([n for n in run if (marks[n][0][1] < cut - 1) == high] for high in (True, False))
        if upper and lower:
            above, below = (reduce(union, (marks[n][0] for n in part)) for part in (upper, lower))
            if (
                abs(above[0] - below[0]) < 0.6 * height
                and min(above[3] - above[1], below[3] - below[1]) > 0.4 * height
                and below[3] > bottom + 0.12 * height
            ):
                return upper, lower
    return [], []
