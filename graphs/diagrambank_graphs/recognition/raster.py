"""The boxes and the plain arrows of a figure that is one picture, traced from its pixels."""

import io
from cmath import rect
from collections.abc import Iterator, Sequence
from math import prod, radians

import cv2
import numpy as np
import shapely
from PIL import Image
from scipy import ndimage
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree
from shapely import Polygon

from diagrambank_graphs.drawing import Drawing, Picture, Shape
from diagrambank_graphs.recognition import geometry
from diagrambank_graphs.recognition.geometry import Index, Polyline
from diagrambank_graphs.recognition.paths import Path, is_white
from diagrambank_graphs.recognition.phrases import Phrase

EM = 22  # in pixels of the copy that is traced
FRAME = 8  # in points
MOST_PIXELS = 3_000_000


def panels(drawing: Drawing) -> list[tuple[int, Picture]]:
    """The large pictures of a figure that has next to nothing else, with their places."""
    least = 0.1 * drawing.width * drawing.height
    large = [
        (n, e)
        for n, e in enumerate(drawing.elements)
        if isinstance(e, Picture) and geometry.area(e.bbox) > least
    ]
    # A journal's frame runs along the figure's edge.
    inner = geometry.grown((0, 0, drawing.width, drawing.height), -FRAME)
    shapes = [e for e in drawing.elements if isinstance(e, Shape) and not is_white(e.stroke or e.fill)]
    return large if sum(geometry.share_within(shape.bbox, inner) > 0 for shape in shapes) <= 2 else []


def trace_picture(
    place: int, picture: Picture, phrases: Sequence[Phrase], em: float
) -> tuple[list[Path], int]:
    """Its outlines and arrows, and how many strokes at its boxes could not be read as an arrow."""
    width, height = geometry.sides(picture.bbox)
    scale, corner = min(EM / em, (MOST_PIXELS / width / height) ** 0.5), complex(*picture.bbox[:2])
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    image = Image.open(io.BytesIO(picture.data)).convert("RGBA").resize(size, Image.Resampling.BICUBIC)
    pixels = np.asarray(Image.alpha_composite(Image.new("RGBA", size, "white"), image).convert("RGB"))
    worded = np.zeros(pixels.shape[:2], bool)
    for phrase in phrases:
        box = np.subtract(phrase.box, picture.bbox[:2] * 2) * scale
        left, top, right, bottom = box.round().clip(0).astype(int)
        worded[top:bottom, left:right] = True

    ink = cv2.absdiff(pixels, cv2.medianBlur(pixels, 2 * EM + 1)).max(axis=2) > 30
    boxes = [_with_border(face, ink) for face in _with_headers(list(_faces(pixels, worded)))]
    boxed = np.zeros(ink.shape, np.uint8)
    for outline in boxes:
        if min(geometry.sides(outline.bounds)) > 5 * EM:  # it may hold arrows
            cv2.polylines(boxed, [_pixels(outline.buffer(-3))], True, 1, 7)
        else:
            cv2.fillPoly(boxed, [_pixels(outline)], 1)
    rings = [[corner + p / scale for p in geometry.points_of(outline)[:-1]] for outline in boxes]
    paths, unread = [Path(ring, True, [place], None, "#000000") for ring in rings], 0
    near_boxes = cv2.dilate(boxed, np.ones((EM, EM), np.uint8))
    plain = []
    for spots in _blots(ink & (boxed == 0), worded):
        if arrow := _arrow(spots):
            points = [corner + p / scale for p in arrow]
            paths.append(Path(points, False, [place], None, "#000000", em / 12, tips=[False, True]))
        elif near_boxes[tuple(spots.T)].any():
            unread += 1
            plain += [[corner + p / scale for p in ends]] if (ends := _straight(spots)) else []
    if len(paths) == len(rings) and len(plain) > 0.6 * unread:  # or they may be arrows whose heads are lost
        paths += [Path(ends, False, [place], None, "#000000", em / 12) for ends in plain]
        unread -= len(plain)
    return paths, unread


def pictured_arrow(place: int, picture: Picture, em: float) -> Path | None:
    """A thin arrow, dashed or not, that is a picture of its own on a clear ground."""
    width, height = geometry.sides(picture.bbox)
    image, scale = Image.open(io.BytesIO(picture.data)), EM / em
    size = round(width * scale), round(height * scale)
    if (
        not (image.has_transparency_data and min(size) > 2 and max(size) > EM)
        or max(prod(size), prod(image.size)) > MOST_PIXELS / 4
    ):
        return None
    pixels = np.asarray(image.convert("RGBA").resize(size, Image.Resampling.BILINEAR))
    ink = pixels[..., 3] > 140
    if not 0 < ink.sum() < 0.25 * EM * sum(size) or np.ptp(pixels[ink][:, :3], axis=0).max() > 60:
        return None
    joined = cv2.dilate(np.pad(ink, 5).astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9)))
    if ndimage.label(joined, np.ones((3, 3)))[1] > 1 or not (arrow := _arrow(np.argwhere(joined) - 5, 8)):
        return None
    points = [complex(*picture.bbox[:2]) + p / scale for p in arrow]
    return Path(points, False, [place], None, "#000000", em / 12, ndimage.label(ink)[1] > 2, [False, True])


def _pixels(outline: Polygon) -> np.ndarray:
    return shapely.get_coordinates(outline).round().astype(np.int32)


def _faces(pixels: np.ndarray, worded: np.ndarray) -> Iterator[Polygon]:
    """Convex patches of even colour."""
    patches, _ = ndimage.label(
        cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)).max(axis=2) < 14
    )
    for number, window in enumerate(ndimage.find_objects(patches), 1):
        if min(patches[window].shape) < 0.6 * EM or worded[window].mean() > 0.97:
            continue
        patch, offset = (patches[window] == number).astype(np.uint8), (window[1].start, window[0].start)
        (outline, *_), _ = cv2.findContours(patch, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=offset)
        hull, area = shapely.multipoints(outline[:, 0]).convex_hull, cv2.contourArea(outline)
        if area > 0.4 * patch.size and area > hull.area - 2 * hull.length:
            yield hull.simplify(0.7)


def _with_headers(faces: list[Polygon]) -> list[Polygon]:
    """A face grows to take in a shallower one of its width that lies right above it."""
    index, whole = Index(faces, lambda face: face.bounds), []
    for face in faces:
        left, top, right, bottom = face.bounds
        headers = [
            other
            for other in index.near((left, top - 7, right, top - 1))
            if max(abs(other.bounds[0] - left), abs(other.bounds[2] - right)) < 4
            and top - other.bounds[1] < 0.8 * (bottom - top)
        ]
        whole.append(shapely.union_all([face, *headers]).convex_hull)
    return whole


def _with_border(face: Polygon, ink: np.ndarray) -> Polygon:
    """The face, grown until its edge is clear of ink."""
    for border in range(3, 10):
        outline = face.buffer(border, join_style="mitre", mitre_limit=2)
        columns, rows = _pixels(outline.segmentize(3)).T
        if ink[rows.clip(0, ink.shape[0] - 1), columns.clip(0, ink.shape[1] - 1)].mean() < 0.2:
            break
    return outline


def _blots(ink: np.ndarray, worded: np.ndarray) -> Iterator[np.ndarray]:
    """The rows and columns of each stretch of ink that is no letter."""
    blots, _ = ndimage.label(ink, np.ones((3, 3)))
    for number, window in enumerate(ndimage.find_objects(blots), 1):
        if max(blots[window].shape) > 0.5 * EM:
            spots = np.argwhere(blots[window] == number) + np.array([window[0].start, window[1].start])
            if worded[tuple(spots.T)].mean() < 0.6:
                yield spots


def _arrow(spots: np.ndarray, grown: float = 0) -> Polyline | None:
    """From tail to tip, if the blot is one unbranched stroke that swells at one end.

    `grown` is the width that was added to it, to close its dashes.
    """
    if len(spots) > 60 * EM**2:
        return None
    walks = _walks(spots)
    widths = [np.bincount((walk / 2).astype(int)) / 2 - grown for walk in walks]
    if len(widths[0]) < 6:
        return None
    shaft = max(float(np.percentile(widths[0][1:-1], 25)), grown / 4)
    end = min(int(0.4 * EM + 1.5 * shaft), len(widths[0]) // 2)
    swellings = [np.convolve(width[:end], [0.5, 0.5]).max() for width in widths]
    is_branched = np.count_nonzero(widths[0][end:-end] > 1.6 * shaft + 1 + grown / 2) > 5
    if is_branched or max(swellings) < 1.7 * shaft + 1.5 or min(swellings) > 1.5 * shaft + 1.5:
        return None
    steps = (walks[int(np.argmin(swellings))] / 4).astype(int)
    middles = (np.bincount(steps, spots[:, 1]) + 1j * np.bincount(steps, spots[:, 0])) / np.bincount(steps)
    return geometry.points_of(geometry.line(middles.tolist()).simplify(3))


def _straight(spots: np.ndarray) -> Polyline | None:
    """Its ends, if the blot is a straight stroke of even width."""
    (x, y), (width, height), angle = cv2.minAreaRect(spots[:, ::-1].astype(np.float32))
    if min(width, height) > min(0.25 * EM, 1.5 * len(spots) / max(width, height, 1)):
        return None
    half = rect(max(width, height) / 2, radians(angle + 90 * (height > width)))
    return [complex(x, y) - half, complex(x, y) + half]


def _walks(spots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each pixel is, within the blot, from either of its two ends."""
    links = cKDTree(spots).sparse_distance_matrix(cKDTree(spots), 1.5, output_type="coo_matrix").tocsr()
    forth = dijkstra(links, indices=dijkstra(links, indices=0).argmax())
    return forth, dijkstra(links, indices=forth.argmax())
