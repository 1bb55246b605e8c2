"""Results that show themselves in a notebook."""

import io
from base64 import b64encode
from html import escape
from typing import Any, TypeVar

from PIL import Image

from diagrambank_common.images import on_white

T = TypeVar("T")
SHOWN = 24


def figure_html(image: Image.Image | None, title: str, *texts: str) -> str:
    parts = [f"<b>{escape(title)}</b>", *(escape(text[:400]) for text in texts)]
    if image:
        (small := on_white(image)).thumbnail((720, 540))
        small.save(png := io.BytesIO(), "PNG")
        parts.insert(
            0,
            f'<img style="max-width:100%" src="data:image/png;base64,{b64encode(png.getvalue()).decode()}">',
        )
    return f'<div class="mathjax_ignore" style="width:360px;margin:8px">{"<br>".join(parts)}</div>'


class Gallery(list[T]):
    """A list of results, each with its own `_repr_html_`."""

    def __getitem__(self, at: Any) -> Any:
        return Gallery(super().__getitem__(at)) if isinstance(at, slice) else super().__getitem__(at)

    def _repr_html_(self) -> str:
        more = f"<p>and {len(self) - SHOWN:,} more</p>" * (len(self) > SHOWN)
        shown = "".join(item._repr_html_() for item in self[:SHOWN])
        return f'<div style="display:flex;flex-wrap:wrap">{shown}</div>{more}'
