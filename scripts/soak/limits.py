"""A PDF past each limit of docs/extraction.md, among good ones."""

import os
import shutil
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
    while document.page_count <= LIMITS.max_pages:
        document.new_page()
    document.save(path)


def _poster(path: Path, side: int, drawing: bytes = b"") -> None:
    paper = Paper(path)
    sheet = paper.sheet(width=side + 200, height=side + 400)
    sheet.figure((100, 100, side + 100, side + 100), "Figure 1: A poster.")
    sheet.prose(side + 200, side + 300)
    stream = sheet.page.get_contents()[0]
    paper.document.update_stream(stream, drawing + paper.document.xref_stream(stream))
    paper.save()


def _pixels(good: Path, path: Path) -> None:
    _poster(path, 4000)


def _seconds(good: Path, path: Path) -> None:
    """Quick to parse, and hours of filling."""
    _poster(path, 2900, b"q 0.5 g" + b" 100 300 m 3000 301 l 2999 3200 l 101 3199 l f" * 200_000 + b" Q ")


def _memory(good: Path, path: Path) -> None:
    """Forms that each draw the one before ten times, twelve deep."""
    document = pymupdf.open(good)
    content = b"BT /F 9 Tf 90 90 Td (" + b"words " * 500 + b") Tj ET"
    resources = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for _ in range(12):
        form = document.get_new_xref()
        document.update_object(form, f"<</Subtype/Form/BBox[0 0 612 792]/Resources{resources}>>")
        document.update_stream(form, content)
        content, resources = b"/X Do " * 10, f"<</XObject<</X {form} 0 R>>>>"
    document.xref_set_key(document[0].xref, "Resources", resources)
    document.update_stream(document[0].get_contents()[0], content)
    document.save(path)


_TOO_MUCH = [
    (_bytes, ["too_large"]),
    (_pages, ["too_many_pages"]),
    (_pixels, ["read, but for too_many_pixels"]),
]
_ENDLESS = [(_seconds, ["timeout"]), (_memory, ["crashed", "read, but for bad_page"])]
