"""Spoil a PDF. Most changes are made inside its streams and objects, so that the file still parses."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random

import pymupdf

from diagrambank_builder.extract.pdf.page import PDF_ERRORS

from .damage import damaged

_NUMBER = rb"(?<![\w/#])-?\d*\.?\d+(?![\w>]| 0 R)"
_EXTREMES = [b"0", b"-1", b"0.00001", b"-40000", b"14400", b"99999", b"2147483648", b"1" + b"0" * 40]
_VALUES = [b"null", b"true", b"[]", b"<<>>", b"()", b"/Unknown", b"[0 0 0 0]", b"[9 9 -9 -9]", *_EXTREMES]
_PAGE_KEYS = {
    "Rotate": ["90", "180", "270", "45", "-90"],
    "UserUnit": ["0", "0.01", "10", "75000"],
    "CropBox": ["[0 0 1 1]", "[300 300 100 100]", "[-900 -900 9000 9000]", "[0 400 612 792]"],
    "MediaBox": ["[0 0 0 0]", "[0 0 14400 14400]", "[0 0 612 1000000]", "[100 100 400 900]"],
}


def mutated(pdf: Path, chance: Random) -> bytes:
    if chance.random() < 0.85:
        with suppress(*PDF_ERRORS):  # MuPDF may refuse to save it
            return _edited(pdf, chance)
    data = pdf.read_bytes()
    for harm in chance.choice([["truncated"], ["zeroed"], ["bit-flipped"] * 5, ["bit-flipped"] * 50]):
        data = damaged(data, harm, chance)
    return data


def _edited(pdf: Path, chance: Random) -> bytes:
    pymupdf.TOOLS.mupdf_display_errors(False)
    with pymupdf.open(pdf) as document:
        pages = [(page.xref, page.get_contents()) for page in document]
        for _ in range(chance.choice([1, 2, 5, 20])):
            page, contents = chance.choice(pages)
            anything = chance.randrange(1, document.xref_length())
            with suppress(*PDF_ERRORS):  # MuPDF refuses some changes
                match chance.randrange(6):
                    case 0 | 1:
                        _spoil_stream(document, chance.choice(contents), chance)
                    case 2:
                        _spoil_stream(document, anything, chance)
                    case 3 | 4:
                        _spoil_object(document, chance.choice([page, anything, anything]), chance)
                    case 5:
                        key = chance.choice(list(_PAGE_KEYS))
                        document.xref_set_key(page, key, chance.choice(_PAGE_KEYS[key]))
        return document.tobytes(no_new_id=True)


def _spoil_stream(document: pymupdf.Document, xref: int, chance: Random) -> None:
    if not document.xref_is_stream(xref):
        _spoil_object(document, xref, chance)
        return
    data, times = document.xref_stream(xref), chance.choice([1, 5, 100])
    start, end = sorted(chance.randrange(len(data) + 1) for _ in range(2))
    match chance.randrange(5):
        case 0 | 1:
            data = _swapped(data, _NUMBER, lambda: chance.choice(_EXTREMES), times, chance)
        case 2:
            data = _swapped(data, rb"(?s).", lambda: chance.randbytes(1), times, chance)
        case 3:
            data = data[:start] + data[end:]
        case 4:
            data = data[:start] + data[start:end] * min(times + 1, 20) + data[end:]
    document.update_stream(xref, data)


def _spoil_object(document: pymupdf.Document, xref: int, chance: Random) -> None:
    """Give one key an absurd value, or point it at another object, itself included."""
    key = chance.choice(document.xref_get_keys(xref))
    target = chance.choice([xref, chance.randrange(document.xref_length() + 9)])
    numbers = _swapped(
        document.xref_get_key(xref, key)[1].encode(), _NUMBER, lambda: chance.choice(_EXTREMES), 1, chance
    )
    document.xref_set_key(
        xref, key, chance.choice([chance.choice(_VALUES), b"%d 0 R" % target, numbers]).decode()
    )


def _swapped(data: bytes, pattern: bytes, other: Callable[[], bytes], times: int, chance: Random) -> bytes:
    spans = [match.span() for match in re.finditer(pattern, data[:200_000])]
    spoilt = bytearray(data)
    for start, end in sorted(chance.sample(spans, min(times, len(spans))), reverse=True):
        spoilt[start:end] = other()
    return bytes(spoilt)
