"""Mend what fonts misreport: which letters they show, and how large those are."""

import re
from statistics import median

from diagrambank_builder.extract.pdf.vocabulary import WIDE_LETTER

_ODD = re.compile("[\xa0\u2002-\u200a\u202f\u3000\uf639-\uf7ff\uff10-\uff5a]")
_PLAIN = {
    # Adobe keeps small capitals and old-style digits in the private use area.
    **{code: chr(code - 0xF700) for code in (*range(0xF721, 0xF77B), *range(0xF7E0, 0xF800))},
    **{0xF643 + digit: str(digit) for digit in range(10)},
    **{code: chr(code - 0xFEE0) for code in range(0xFF10, 0xFF5B) if chr(code).isalnum()},  # full-width
    **dict.fromkeys((0xA0, *range(0x2002, 0x200B), 0x202F, 0x3000), " "),
}


def plain_letters(text: str) -> str:
    return text if text.isascii() or not _ODD.search(text) else text.translate(_PLAIN)


def breadth(text: str) -> int:
    """How many Latin letters would take as much room."""
    return len(text) if text.isascii() else len(text) + len(WIDE_LETTER.findall(text))


def true_scale(lines: list[tuple[str, float, float]]) -> float:
    """The real size of a page's type over the size that it claims, from each line's text, width and size.

    Some Chinese typesetters claim twice the size. Square letters give that away, as each is one size wide.
    """
    scales = [
        (width - size) / (len(text) - 1) / size
        for text, width, size in lines
        if len(text) > 8 and breadth(text) == 2 * len(text)
    ]
    return scale if len(scales) > 2 and 0.2 < (scale := median(scales)) < 0.7 else 1.0
