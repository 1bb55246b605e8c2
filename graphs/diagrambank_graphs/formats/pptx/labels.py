"""A label as the text body of a shape."""

from diagrambank_graphs.drawing import Box, Run
from diagrambank_graphs.formats.canvas.items import LEADING, Label, Line
from diagrambank_graphs.formats.canvas.labels import FONTS
from diagrambank_graphs.formats.pptx.drawingml import DEGREE, WHOLE, Element, Scale, solid, tag

ALIGNMENTS = {"center": "ctr", "left": "l", "right": "r"}
SIDEWAYS = {90.0: "vert", -90.0: "vert270"}
SCRIPT = 0.64  # a raised or lowered run is shown this much smaller than its size says


def text_body(label: Label, box: Box, turn: float, scale: Scale) -> Element:
    """Margins put the label in its place in `box`, against which it is turned by `turn`."""
    x, y = label.centre[0] - (box[0] + box[2]) / 2, label.centre[1] - (box[1] + box[3]) / 2
    margins = {"lIns": max(2 * x, 0), "tIns": max(2 * y, 0), "rIns": max(-2 * x, 0), "bIns": max(-2 * y, 0)}
    if label.align != "center" and not turn:
        margins |= {"lIns": label.box[0] - box[0], "rIns": box[2] - label.box[2]}
    properties = tag(
        "bodyPr",
        tag("noAutofit"),
        rot=turn * DEGREE if turn and turn not in SIDEWAYS else None,
        vert=SIDEWAYS.get(turn),
        wrap="none",
        anchor="ctr",
        **{name: scale(margin) for name, margin in margins.items()},
    )
    align = "ctr" if turn else ALIGNMENTS[label.align]
    paragraphs = (
        tag(
            "p",
            tag("pPr", _spacing(line, scale), algn=align),
            *(_run(run, label, scale) for run in line.runs),
        )
        for line in label.lines
    )
    return tag("p:txBody", properties, tag("lstStyle"), *paragraphs)


def _spacing(line: Line, scale: Scale) -> Element | None:
    if line.gap > 0:
        return tag("spcBef", tag("spcPts", val=min(100 * line.gap * scale.zoom, 158_400)))
    if line.gap < 0:
        return tag("lnSpc", tag("spcPct", val=max(1 + line.gap / (LEADING * line.size), 0) * WHOLE))
    return None


def _run(run: Run, label: Label, scale: Scale) -> Element:
    is_script = abs(run.rise) > 0.1 * run.size > 0
    size = run.size / SCRIPT if is_script else run.size
    style = tag(
        "rPr",
        solid(run.fill, label.opacity),
        tag("latin", typeface=FONTS[run.family]),
        sz=min(max(round(size * scale.zoom, 1), 1), 4000) * 100,
        b=run.bold,
        i=run.italic,
        baseline=min(max(run.rise / size, -1), 1) * WHOLE if is_script else None,
    )
    text = tag("t")
    text.text = run.text
    return tag("r", style, text)
