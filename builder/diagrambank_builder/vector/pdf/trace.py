"""Read the drawing in one box of a page."""

import math

import pymupdf

from diagrambank_graphs.drawing import Drawing, Picture, Run, Shape, Subpath, Text


def read_drawing(page: pymupdf.Page, bbox) -> Drawing:
    box = pymupdf.Rect(bbox)
    m = page.rotation_matrix * pymupdf.Matrix(1, 0, 0, 1, -box.x0, -box.y0)
    frame = pymupdf.Rect(0, 0, box.width, box.height)
    color = lambda c: c and "#" + bytes(round(255 * min(1, max(0, v))) for v in c).hex()
    at = lambda p: tuple(pymupdf.Point(p) * m)
    elements = []
    for image in page.get_image_info():
        if (r := pymupdf.Rect(image["bbox"]) * m & frame).get_area() > 1:
            elements.append(
                Picture(tuple(r), page.get_pixmap(clip=r + (*box.tl, *box.tl), dpi=100).tobytes())
            )
    for path in page.get_cdrawings():
        r = pymupdf.Rect(path["rect"]) * m
        if not (frame + (-3, -3, 3, 3)).contains(r):
            continue
        runs = []
        for kind, *points in path["items"]:
            if kind in ("re", "qu"):
                q = pymupdf.Rect(points[0]).quad if kind == "re" else pymupdf.Quad(points[0])
                runs.append([at(q.ul), (at(q.ur),), (at(q.lr),), (at(q.ll),), (at(q.ul),)])
                continue
            if not runs or runs[-1][-1][-1] != at(points[0]):
                runs.append([at(points[0])])
            runs[-1].append(tuple(map(at, points[1:])))
        subpaths = tuple(
            Subpath(s, tuple(rest), bool(path.get("closePath")) or s == rest[-1][-1]) for s, *rest in runs
        )
        dashes = tuple(map(float, (path.get("dashes") or "[]").split("]")[0][1:].split()))
        elements.append(
            Shape(
                subpaths,
                tuple(r),
                color(path.get("fill")),
                color(path.get("color")),
                path.get("width") or 1,
                dashes,
                path.get("fill_opacity") or 1,
            )
        )
    for block in page.get_text("dict", flags=0)["blocks"]:
        for line in block["lines"]:
            span, r = line["spans"][0], pymupdf.Rect(line["bbox"]) * m
            words = "".join(s["text"] for s in line["spans"]).strip()
            if words and span["size"] > 0.5 and frame.contains((r.tl + r.br) / 2):
                angle = math.degrees(math.atan2(line["dir"][1], line["dir"][0])) + page.rotation
                run = Run(words, 0, r.height if abs(angle) % 180 == 90 else r.width, span["size"])
                elements.append(Text.from_runs([run], at(span["origin"]), angle))
    return Drawing(box.width, box.height, tuple(elements))
