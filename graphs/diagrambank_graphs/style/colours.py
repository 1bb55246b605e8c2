"""Colours as a reader sees them."""

import math

WHITE, BLACK = "#ffffff", "#1a1a1a"
LEGIBLE = 4.5  # the contrast that WCAG asks of text


def channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def mixed(colour: str, other: str, share: float) -> str:
    """`share` is that of the other."""
    pairs = zip(channels(colour), channels(other), strict=True)
    return "#" + bytes(round(one + share * (two - one)) for one, two in pairs).hex()


def distance(colour: str, other: str) -> float:
    return math.dist(channels(colour), channels(other))


def chroma(colour: str) -> int:
    return max(channels(colour)) - min(channels(colour))


def contrast(colour: str, other: str) -> float:
    dark, light = sorted(map(_luminance, (colour, other)))
    return (light + 0.05) / (dark + 0.05)


def legible(wanted: str, ground: str) -> str:
    if contrast(wanted, ground) >= LEGIBLE:
        return wanted
    return max(("#000000", WHITE), key=lambda colour: contrast(colour, ground))


def _luminance(colour: str) -> float:
    red, green, blue = (c / 3294 if c < 11 else ((c + 14.025) / 269.025) ** 2.4 for c in channels(colour))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
