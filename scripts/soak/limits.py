"""A PDF past each limit of docs/extraction.md, among good ones."""

import os
import shutil
import zlib
from pathlib import Path
from random import Random

import pymupdf

from diagrambank_builder.extract.model import Settings
from typeset import Paper

from .accounts import fates
from .commands import require
from .rig import Rig

# An endless PDF takes the whole two minutes to give up on.
CASES = [(command, endless) for endless in (False, True) for command in ("extract", "build")]
LIMITS = Settings()


def trial(rig: Rig, case: tuple[str, bool], chance: Random) -> list[str]:
    command, endless = case
    shutil.rmtree(pdfs := rig.root / "past-limits", ignore_errors=True)
    pdfs.mkdir()
    good = shutil.copy(rig.papers[0], pdfs / "good.pdf")
    due = {"good.pdf": ["read"]}
    for make, reasons in _ENDLESS if endless else _TOO_MUCH:
        make(good, path := pdfs / f"{make.__name__[1:]}.pdf")
        due[path.name] = reasons
    found = fates(rig, command, pdfs)
    require(all(found[name] in reasons for name, reasons in due.items()), f"their fates were {found}")
    return [f"{command}: {name}: {fate}" for name, fate in found.items()]


def _bytes(good: Path, path: Path) -> None:
    os.truncate(shutil.copy(good, path), LIMITS.max_bytes + 1)


def _pages(good: Path, path: Path) -> None:
    document = pymupdf.open(good)
    document.select([0] * (LIMITS.max_pages + 1))
    document.save(path)


def _pixels(good: Path, path: Path) -> None:
    paper = Paper(path)
    sheet = paper.sheet(width=4400, height=4400)
    sheet.figure((100, 100, 4100, 4100), "Figure 1: A poster.")
    sheet.prose(4200, 4300)
    paper.save()


def _memory(good: Path, path: Path) -> None:
    """A figure with a picture of 4 GB, in a file of a few kB."""
    document = pymupdf.open(good)
    picture = document[0].insert_image((200, 120, 300, 200), pixmap=document[0].get_pixmap(dpi=2))
    document.update_stream(picture, zlib.compress(bytes(2**20)), compress=False)
    keys = {"Width": "65000", "Height": "65000", "Filter": "/FlateDecode", "ColorSpace": "/DeviceGray"}
    for key, value in keys.items():
        document.xref_set_key(picture, key, value)
    document.save(path)


def _nested(good: Path, path: Path, innermost: bytes) -> None:
    """Forms that each draw the one before ten times, twelve deep."""
    document = pymupdf.open(good)
    content, resources = innermost, "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for _ in range(12):
        form = document.get_new_xref()
        document.update_object(form, f"<</Subtype/Form/BBox[0 0 612 792]/Resources{resources}>>")
        document.update_stream(form, content)
        content, resources = b"/X Do " * 10, f"<</XObject<</X {form} 0 R>>>>"
    document.xref_set_key(document[0].xref, "Resources", resources)
    document.update_stream(document[0].get_contents()[0], content)
    document.save(path)


def _seconds(good: Path, path: Path) -> None:
    _nested(good, path, b"q Q")


def _inflating(good: Path, path: Path) -> None:
    _nested(good, path, b"BT /F 9 Tf 90 90 Td (" + b"words " * 500 + b") Tj ET")


_TOO_MUCH = [
    (_bytes, ["too_large"]),
    (_pages, ["too_many_pages"]),
    (_pixels, ["read, but for too_many_pixels"]),
    (_memory, ["read, but for not_drawn"]),
]
_ENDLESS = [(_seconds, ["timeout"]), (_inflating, ["crashed", "read, but for bad_page"])]
