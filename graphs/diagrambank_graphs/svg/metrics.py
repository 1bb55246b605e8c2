"""How wide text is in the common fonts."""

import unicodedata

from ..drawing import Family

# Hundredths of an em, from the space to the tilde, by family and by whether it is bold or italic.
_TABLES = {
    "sans-serif": """
        28 28 35 56 56 89 67 19 33 33 39 58 28 33 28 28 56 56 56 56 56 56 56 56 56 56 28 28 58 58 58 56
        101 67 67 72 72 67 61 78 72 28 50 67 56 83 72 78 67 78 72 67 61 72 67 94 67 67 61 28 28 28 47 56
        33 56 56 50 56 56 28 56 56 22 22 50 22 83 56 56 56 56 33 50 28 56 50 72 50 50 50 33 26 33 58""",
    "sans-serif bold": """
        28 33 47 56 56 89 72 24 33 33 39 58 28 33 28 28 56 56 56 56 56 56 56 56 56 56 33 33 58 58 58 61 98
        72 72 72 72 67 61 78 72 28 56 72 61 83 72 78 67 78 72 67 61 72 67 94 67 67 61 33 28 33 58 56 33 56
        61 56 61 56 33 61 61 28 28 56 28 89 61 61 61 61 39 56 33 61 56 78 56 56 50 39 28 39 58""",
    "serif": """
        25 33 41 50 50 83 78 18 33 33 50 56 25 33 25 28 50 50 50 50 50 50 50 50 50 50 28 28 56 56 56 44 92
        72 67 67 72 61 56 72 72 33 39 72 61 89 72 72 56 72 67 56 61 72 72 94 72 72 61 33 28 33 47 50 33 44
        50 44 50 44 33 50 50 28 28 50 28 78 50 50 50 50 33 39 28 50 50 72 50 50 44 48 20 48 54""",
    "serif bold": """
        25 33 56 50 50 100 83 28 33 33 50 57 25 33 25 28 50 50 50 50 50 50 50 50 50 50 33 33 57 57 57 50
        93 72 67 72 72 67 61 78 78 39 50 78 67 94 72 78 61 78 72 56 67 72 72 100 72 72 67 33 28 33 58 50
        33 50 56 44 56 44 33 50 56 28 33 56 28 83 56 50 56 56 44 39 33 56 50 72 50 50 44 39 22 39 52""",
    "serif italic": """
        25 33 42 50 50 83 78 21 33 33 50 68 25 33 25 28 50 50 50 50 50 50 50 50 50 50 33 33 68 68 68 50 92
        61 61 67 72 61 61 72 72 33 44 67 56 83 67 72 61 72 61 50 56 72 61 83 61 56 56 39 28 39 42 50 33 50
        50 44 50 44 28 50 50 28 28 44 28 72 50 50 50 50 39 39 28 50 44 67 44 44 39 40 28 40 54""",
}
_WIDTHS = {
    face: dict(zip(map(chr, range(32, 127)), map(int, row.split()), strict=True))
    for face, row in _TABLES.items()
}


def natural_width(text: str, size: float, family: Family, bold: bool = False, italic: bool = False) -> float:
    """Right to about 1% for ASCII, and a guess for the rest."""
    face = f"{family} bold" if bold else "serif italic" if italic and family == "serif" else family
    widths = _WIDTHS.get(face, {})
    return size * sum(widths.get(character) or _guess(character) for character in text) / 100


def _guess(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 100 if unicodedata.east_asian_width(character) in "WF" else 60
