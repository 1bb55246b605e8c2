"""Read lines of text from pixels, on this machine, with the models that come in RapidOCR's wheel."""

import os
from functools import cache
from importlib.resources import files
from typing import Any

from PIL import Image

from diagrambank_graphs.drawing import Word
from diagrambank_graphs.svg.geometry import around

from .indices import unstacked

# Named by path, so that RapidOCR never looks for them on the network.
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_SURE = 0.7
_SURE_OF_A_SIGN = 0.9  # icons and arrows are read as one or two characters


def read_lines(image: Image.Image) -> list[Word]:
    """From the top down, with boxes in pixels."""
    found = _engine()(image, use_det=True, use_cls=True)
    if not found.txts:
        return []
    return [
        Word(text, around(corners.tolist()))
        for text, corners, score in zip(found.txts, found.boxes, found.scores, strict=True)
        if _is_wording(text, score)
    ]


def read_line(image: Image.Image) -> str:
    """What a picture of one line says, or nothing if that is unsure. A tall one may read up or down."""
    readings = [(0.0, "")]
    for angle in (0, 90, 270) if image.height > 1.5 * image.width else (0,):
        turned = unstacked(image.rotate(angle, expand=True))
        found = _engine()(turned, use_det=False, use_cls=False)
        text = found.txts[0].strip() if found.txts else ""
        if len(text) > (1 if angle else 0) and found.scores[0] > _SURE and not _is_stroke(text):
            readings.append((found.scores[0] + 0.02 * len(text), text))
    return max(readings)[1]


def _is_wording(text: str, score: float) -> bool:
    letters = "".join(filter(str.isalnum, text))
    return (
        score > (_SURE if len(letters) > 2 else _SURE_OF_A_SIGN) and bool(letters) and not _is_stroke(letters)
    )


def _is_stroke(text: str) -> bool:
    """A lone Chinese character is nearly always a box or a line: 口, 一."""
    return len(text) == 1 and text >= "\u2e80"


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
    import cv2
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    cv2.setNumThreads(1)
    return RapidOCR(
        params={
            **{
                f"{part}.model_path": str(files("rapidocr") / "models" / name)
                for part, name in _MODELS.items()
            },
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            "Det.limit_side_len": 32,  # or a small image is enlarged, at three times the cost
            "Rec.rec_img_shape": [3, 48, 64],  # or a short line is padded to five times this width
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
        }
    )
