"""One-page PDFs written as content streams, and what their SVGs look like."""

import io

import numpy as np
import pymupdf
import resvg_py
from PIL import Image, ImageFilter

from diagrambank_builder.vector.pdf.trace import read_drawing
from diagrambank_graphs.drawing import Picture, Shape, Text

BOX = (0, 0, 200, 100)
_FONTS = {"F": "Helvetica", "B": "Times-Bold", "I": "Times-Italic", "M": "Courier"}


def page_of(content, resources="", streams=None, fonts=""):
    """A page of 200 by 100 points, with y upward. `{name}` stands for a reference to `streams[name]`."""
    document = pymupdf.open()
    page = document.new_page(width=200, height=100)
    links = {}
    for name, (dictionary, data) in {**(streams or {}), "content": ("", content.encode("latin-1"))}.items():
        xref = document.get_new_xref()
        document.update_object(xref, "<<>>")
        document.update_stream(xref, data, compress=False)
        document.update_object(xref, f"<<{dictionary.format(**links)}/Length {len(data)}>>")
        links[name] = f"{xref} 0 R"
    fonts += "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for key, name in _FONTS.items())
    document.xref_set_key(page.xref, "Resources", f"<</Font<<{fonts}>>{resources}>>".format(**links))
    document.xref_set_key(page.xref, "Contents", links["content"])
    return document.reload_page(page)


def image_stream(image, more=""):
    space = "Gray" if image.mode == "L" else "RGB"
    size = f"/Width {image.width}/Height {image.height}"
    return f"/Subtype/Image{size}/BitsPerComponent 8/ColorSpace/Device{space}{more}", image.tobytes()


def say(text, x=20, y=50, size=10, font="F"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET "


def drawn(*args, **kwargs):
    return read_drawing(page_of(*args, **kwargs), BOX)


def texts(drawing):
    return [element.text for element in drawing.elements if isinstance(element, Text)]


def shapes(drawing):
    return [element for element in drawing.elements if isinstance(element, Shape)]


def pictures(drawing):
    return [Image.open(io.BytesIO(e.data)) for e in drawing.elements if isinstance(e, Picture)]


def rendered(svg, width):
    png = resvg_py.svg_to_bytes(svg_string=svg, width=width, background="white", dpi=96)
    return Image.open(io.BytesIO(bytes(png))).convert("RGB")


def difference(one, other):
    """The share of the pixels that differ by more than smoothing does."""
    size = min(one.width, other.width), min(one.height, other.height)  # renderers round a size differently
    a, b = (
        np.asarray(i.crop((0, 0, *size)).filter(ImageFilter.GaussianBlur(1.5)), int) for i in (one, other)
    )
    return (np.abs(a - b).max(2) > 32).mean()
