"""What every layer needs to know about a figure's image."""

from PIL import Image

MAX_WEBP_SIDE = 16_383


def format_of(image: bytes) -> str:
    """Also the file's suffix. A release holds only these two."""
    return "webp" if image.startswith(b"RIFF") else "png"


def on_white(image: Image.Image) -> Image.Image:
    """RGB, as it would look on a page."""
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
