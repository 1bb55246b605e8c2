"""Find a linear gradient in a shading's pixels. PyMuPDF shows nothing else of a shading."""

import numpy as np

from diagrambank_graphs.drawing import Box, Gradient, Stop

from .calls import Call, Grid, draw

_SIDE = 32
_STOPS = 33
_CLOSE = 3  # levels of 255 within which a stop says nothing new


def mean_color(calls: list[Call], box: Box) -> str:
    return _stop(0, draw(calls, Grid(box, _SIDE, _SIDE)).mean(axis=(0, 1))).color


def fit_gradient(calls: list[Call], box: Box) -> Gradient | None:
    """The linear gradient that paints `box` as `calls` do, if there is one."""
    x0, y0, x1, y1 = box
    if min(x1 - x0, y1 - y0) < 0.01:
        return None
    # The outermost pixels may be cut by the shading's own edge.
    pixels = draw(calls, Grid(box, _SIDE + 2, _SIDE + 2))[1:-1, 1:-1].astype(float)
    xs, ys = (np.linspace(low, high, 2 * _SIDE + 5)[3:-3:2] for low, high in ((x0, x1), (y0, y1)))
    down, across = (change.ravel() for change in np.gradient(pixels, axis=(0, 1)))
    spread = np.array([[across @ across, across @ down], [across @ down, down @ down]])
    way = np.linalg.eigh(spread)[1][:, 1] / (x1 - x0, y1 - y0)
    way /= np.hypot(*way)
    along = (xs[None] * way[0] + ys[:, None] * way[1]).ravel()
    low, length = along.min(), np.ptp(along)
    offsets, colors = (along - low) / length, pixels.reshape(-1, 4)
    bins = np.rint(offsets * (_STOPS - 1))
    rows = np.array([[offsets[bins == i].mean(), *colors[bins == i].mean(0)] for i in np.unique(bins)])
    fitted = np.stack([np.interp(offsets, rows[:, 0], rows[:, i]) for i in range(1, 5)], 1)
    if np.quantile(np.abs(fitted - colors).max(1), 0.97) > 10:
        return None
    centre = np.array([x0 + x1, y0 + y1]) / 2
    (ax, ay), (bx, by) = ((centre + way * (at - centre @ way)).tolist() for at in (low, low + length))
    return Gradient((ax, ay), (bx, by), tuple(_stop(row[0], row[1:]) for row in [rows[0], *_bends(rows)]))


def _bends(rows: np.ndarray) -> list[np.ndarray]:
    """The rows after the first that a straight blend cannot stand for."""
    share = (rows[:, :1] - rows[0, 0]) / (rows[-1, 0] - rows[0, 0])
    errors = np.abs(rows[0] + share * (rows[-1] - rows[0]) - rows).max(1)
    worst = int(errors.argmax())
    return [rows[-1]] if errors[worst] < _CLOSE else _bends(rows[: worst + 1]) + _bends(rows[worst:])


def _stop(offset: float, rgba: np.ndarray) -> Stop:
    color = np.rint(rgba[:3] * 255 / max(rgba[3], 1)).clip(0, 255).astype(np.uint8)
    return Stop(round(float(offset), 2), "#" + color.tobytes().hex(), round(float(rgba[3]) / 255, 2))
