"""PDFs on disk, each with what the files beside it say about it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.pdfs import Pdf, find_pdfs
from diagrambank_builder.sources.incoming import Arrivals, Incoming
from diagrambank_builder.sources.metadata import ALIASES, Metadata, parse_metadata
from diagrambank_builder.sources.sidecars import read_sidecar, sidecars_in
from diagrambank_release.errors import UserError
from diagrambank_release.files import sha256_of
from diagrambank_release.tables import Line

SAMPLE = Path(__file__).parents[1] / "sample"
_KNOWN_COLUMNS = {*Metadata.model_fields, *ALIASES, "file", "pdf_sha256", "guessed"}


def read_folders(paths: Sequence[Path], metadata: Path | None, note: Callable[[str], None]) -> Arrivals:
    """One `Incoming` for each distinct PDF. The `metadata` file outranks those in the folders."""
    pdfs = find_pdfs(paths)
    final = dict(_entries(metadata, {pdf.root for pdf in pdfs}, note)) if metadata else {}
    stated: dict[Path, dict[str, Any]] = {}
    for folder in _folders(pdfs):
        for sidecar in sidecars_in(folder):
            for path, fields in _entries(sidecar, {folder}, note):
                stated[path] = fields | stated.get(path, {})

    distinct: dict[str, Incoming] = {}
    failed = []
    for pdf in pdfs:
        name = str(pdf.path)
        try:
            if not pdf.path.is_file():
                raise OSError(0, "it is not a regular file")
            copy = Incoming(
                pdf.path, pdf.name, sha256_of(pdf.path), stated.get(pdf.path), final.get(pdf.path)
            )
        except OSError as error:
            failed.append((name, Skip("unreadable", str(error.strerror))))
            continue
        if first := distinct.get(copy.sha256):
            note(f"{name} is the same file as {first.path}, so they are one paper.")
        distinct[copy.sha256] = _merged(first, copy) if first else copy
    licenses = {pdf.columns.get("license") for pdf in distinct.values()}
    return Arrivals(list(distinct.values()), len(distinct), licenses, named=set(distinct), failed=failed)


def _folders(pdfs: Sequence[Pdf]) -> list[Path]:
    """Every folder from a PDF up to its root, the deepest first."""
    folders = {pdf.root / parent for pdf in pdfs for parent in Path(pdf.name).parents}
    return sorted(folders, key=lambda folder: (-len(folder.parts), folder))


def _entries(
    sidecar: Path, folders: set[Path], note: Callable[[str], None]
) -> Iterator[tuple[Path, dict[str, Any]]]:
    by_name = defaultdict(list)
    for folder in sorted(folders):
        for pdf in find_pdfs([folder]):
            by_name[_parts(pdf.name)[-1]].append(pdf)
    seen: dict[Path, tuple[str, dict[str, Any]]] = {}
    unknown: set[str] = set()
    unattached = 0
    for line in read_sidecar(sidecar):
        if (key := line.cells.get("bibtex_key")) and not line.cells["file"]:
            if not by_name[_parts(key)[-1]]:
                unattached += 1  # a lab's bibliography lists far more than the folder holds
                continue
            line.cells["file"] = key
        path, fields = _named_pdf(line, by_name), parse_metadata(line.cells, line.where)
        where, earlier = seen.setdefault(path, (line.where, fields))
        if earlier != fields:
            raise UserError(f"{line.where} and {where} disagree about {path.name}: keep one")
        unknown |= line.cells.keys() - _KNOWN_COLUMNS
        yield path, fields
    if unattached and not seen:
        raise UserError(
            f"no entry of {sidecar} matches a PDF: give each a `file` field, or its PDF's name as key"
        )
    if unattached:
        note(f"{sidecar}: entries with no `file` field and no PDF named as their key: {unattached:,}.")
    if unknown and sidecar.suffix.lower() != ".bib":
        note(f"{sidecar}: ignored the columns {', '.join(sorted(unknown))}, which are no paper column.")


def _parts(name: str) -> list[str]:
    """A path as any system spells it: either slash, any letter case, `.pdf` or not."""
    folded = unicodedata.normalize("NFC", name.strip()).casefold().removesuffix(".pdf")
    return [part for part in re.split(r"[\\/]", folded) if part not in ("", ".")] or [""]


def _named_pdf(line: Line, by_name: dict[str, list[Pdf]]) -> Path:
    name = str(line.cells.get("file") or "")
    if not name:
        raise UserError(f"{line.where} has no `file`: name its PDF, or remove the row")
    parts = _parts(name)
    # The row may give more of the path than the folder has (one from another machine), or less.
    alike = [
        pdf for pdf in by_name[parts[-1]] if _overlap(parts, pdf) == min(len(parts), len(_parts(pdf.name)))
    ]
    if len(alike) > 1 and (digest := line.cells.get("pdf_sha256")):
        alike = [pdf for pdf in alike if sha256_of(pdf.path) == digest][:1]
    if not alike:
        raise UserError(f"{line.where} names {name}, which matches no PDF: correct or remove the row")

    def closeness(pdf: Pdf) -> tuple[bool, int, bool]:
        return pdf.name == name, _overlap(parts, pdf), len(parts) >= len(_parts(pdf.name))

    best, *others = sorted(alike, key=closeness, reverse=True)
    if others and closeness(best) == closeness(others[0]):
        raise UserError(
            f"{line.where} names {name}, which could be {best.path} or {others[0].path}: give its folder"
        )
    return best.path


def _overlap(parts: list[str], pdf: Pdf) -> int:
    return sum(a == b for a, b in zip(reversed(parts), reversed(_parts(pdf.name)), strict=False))


def _merged(first: Incoming, copy: Incoming) -> Incoming:
    for name in {"license", "decision"} & first.columns.keys() & copy.columns.keys():
        if first.columns[name] != copy.columns[name]:
            raise UserError(f"{first.path} and {copy.path} are the same PDF, but their rows differ in {name}")

    def either(one: dict[str, Any] | None, other: dict[str, Any] | None) -> dict[str, Any] | None:
        return other if one is None else (other or {}) | one

    return replace(first, stated=either(first.stated, copy.stated), final=either(first.final, copy.final))
