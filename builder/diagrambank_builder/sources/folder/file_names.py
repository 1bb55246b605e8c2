"""Find the PDF that a row of a user's file names, as any system spells its path."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from more_itertools import map_reduce

from diagrambank_common.errors import UserError
from diagrambank_common.files.pdfs import Pdf, find_pdfs
from diagrambank_common.files.tables import Line

Parts = tuple[str, ...]


class PdfIndex:
    """The PDFs in or below some folders. A thousand of them may be called `paper.pdf`."""

    def __init__(
        self, folders: Iterable[Path], hash_of: Callable[[Path], str], named: Sequence[Pdf] = ()
    ) -> None:
        """Those that are `named` keep their paths, though these folders may be spelt in another way."""
        self._hash_of = cache(hash_of)
        self._by_path: dict[Parts, list[Pdf]] = defaultdict(list)
        self._by_ending: dict[Parts, list[Pdf]] = defaultdict(list)
        self.pdfs = [pdf for folder in sorted(folders) for pdf in find_pdfs([folder])]
        if paths := {_place(pdf): pdf.path for pdf in named}:
            self.pdfs = [replace(pdf, path=paths.get(_place(pdf), pdf.path)) for pdf in self.pdfs]
        for pdf in self.pdfs:
            self._by_path[parts := path_parts(pdf.name)].append(pdf)
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append(pdf)

    def named_by(self, line: Line) -> Path:
        name = str(line.cells.get("file") or "")
        if not name:
            raise UserError(f"{line.where} has no `file`: name its PDF, or remove the row")
        parts = path_parts(name)
        # The row may give less of the path than the folder has, or more (one from another machine).
        alike = [*self._by_ending.get(parts, ())]
        alike += [pdf for start in range(1, len(parts)) for pdf in self._by_path.get(parts[start:], ())]
        if digest := str(line.cells.get("pdf_sha256") or "").lower():
            same = [pdf for pdf in alike if self._hash(pdf) in (digest, None)]
            same = same or self._by_hash.get(digest, [])
            if alike and not same:
                raise UserError(
                    f"{line.where} describes an earlier {name}, by its pdf_sha256: "
                    "empty that cell if this is the same paper, or else remove the row"
                )
            alike = same[:1]
        if not alike:
            raise UserError(f"{line.where} names {name}, which matches no PDF: correct or remove the row")

        def closeness(pdf: Pdf) -> tuple[bool, int, bool]:
            depth = len(path_parts(pdf.name))
            return pdf.name == name, min(len(parts), depth), len(parts) >= depth

        best, *others = sorted(alike, key=closeness, reverse=True)
        if others and closeness(best) == closeness(others[0]):
            raise UserError(
                f"{line.where} names {name}, which could be {best.path} or {others[0].path}: give its folder"
            )
        return best.path

    @cached_property
    def _by_hash(self) -> dict[str | None, list[Pdf]]:
        """For a PDF that has been renamed, or whose name is not text."""
        return map_reduce(self.pdfs, self._hash)

    def _hash(self, pdf: Pdf) -> str | None:
        with suppress(OSError):  # it is reported as unreadable later
            return self._hash_of(pdf.path) if pdf.path.is_file() else None
        return None


def _place(pdf: Pdf) -> Path:
    return pdf.path.parent.resolve() / pdf.path.name


def path_parts(name: str) -> Parts:
    """Either slash, any letter case, `.pdf` or not."""
    folded = unicodedata.normalize("NFC", name.strip()).casefold().removesuffix(".pdf")
    return tuple(part for part in re.split(r"[\\/]", folded) if part not in ("", ".")) or ("",)
