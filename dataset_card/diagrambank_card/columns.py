"""A column's type, as the card and the Croissant file name it."""

from typing import Any

from datasets import Image, List


def type_name(feature: Any) -> str:
    if isinstance(feature, List):
        return f"list of {type_name(feature.feature)}"
    if isinstance(feature, dict):
        return "struct"
    return "image" if isinstance(feature, Image) else feature.dtype.rstrip("0123456789")
