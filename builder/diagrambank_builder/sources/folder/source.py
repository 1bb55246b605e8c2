"""PDFs on disk, each with what the files beside it say about it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from more_itertools import flatten

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.metadata.fields import ALIASES, Metadata, parse_metadata
from diagrambank_builder.metadata.rights import RIGHTS
from diagrambank_builder.metadata.sidecars import read_sidecar, sidecars_in
from diagrambank_builder.sources.base import Gathered, SourcePdf
from diagrambank_builder.sources.folder.file_names import Listing
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of
from diagrambank_common.files.pdfs import Pdf, find_pdfs
from diagrambank_common.progress import Note
from diagrambank_release.metadata.policy import LicensePolicy

SAMPLE = Path(__file__).parents[2] / "sample"
_KNOWN_COLUMNS = {*Metadata.model_fields, *ALIASES, *RIGHTS, "file", "pdf_sha256", "guessed"}


def read_folders(
    paths: Sequence[Path],
    metadata: Path | None,
    note: Note,
    hash_of: Callable[[Path], str] = sha256_of,
) -> Gathered:
    """One `SourcePdf` for each distinct PDF. The `metadata` file outranks those in the folders."""
    pdfs = find_pdfs(paths)
    stated: dict[Path, dict[str, Any]] = {}
    for folder in _folders(pdfs):
        if sidecars := sidecars_in(folder):
            listing = Listing([folder], hash_of)
            for path, fields, _ in flatten(_entries(sidecar, listing, note) for sidecar in sidecars):
                stated[path] = _outranking(stated.get(path, {}), fields)
    rows = _entries(metadata, Listing({pdf.root for pdf in pdfs}, hash_of), note) if metadata else ()
    final: dict[Path, dict[str, Any]] = {
        path: {"corrections": fields, "is_guesses": is_guesses} for path, fields, is_guesses in rows
    }

    distinct: dict[str, SourcePdf] = {}
    failed = []
    for pdf in pdfs:
        name = str(pdf.path)
        try:
            if not pdf.path.is_file():
                raise OSError(0, "it is not a regular file")
            copy = SourcePdf(
                pdf.path, pdf.name, hash_of(pdf.path), stated.get(pdf.path), **final.get(pdf.path, {})
            )
        except OSError as error:
            failed.append((name, Skip("unreadable", str(error.strerror))))
            continue
        if first := distinct.get(copy.sha256):
            note(f"{name} is the same file as {first.path}, so they are one paper.")
        distinct[copy.sha256] = _merged(first, copy) if first else copy
    licenses = {pdf.columns.get("license") for pdf in distinct.values()}
    return Gathered(list(distinct.values()), len(distinct), licenses, named=set(distinct), failed=failed)


def _outranking(nearer: dict[str, Any], farther: dict[str, Any]) -> dict[str, Any]:
    """Whichever file states it, a licence that withholds the images stands."""
    licenses = [fields["license"] for fields in (nearer, farther) if "license" in fields]
    withholding = [{"license": license} for license in licenses if not LicensePolicy().permits(license)]
    return farther | nearer | next(iter(withholding), {})


def _folders(pdfs: Sequence[Pdf]) -> list[Path]:
    """Every folder from a PDF up to its root, the deepest first."""
    homes = {(pdf.root, pdf.name.rpartition("/")[0]) for pdf in pdfs}
    folders = {root / folder for root, home in homes for folder in (Path(home), *Path(home).parents)}
    return sorted(folders, key=lambda folder: (-len(folder.parts), folder))


def _entries(sidecar: Path, listing: Listing, note: Note) -> Iterator[tuple[Path, dict[str, Any], bool]]:
    seen: dict[Path, tuple[str, dict[str, Any]]] = {}
    unknown: set[str] = set()
    unattached = 0
    for line in read_sidecar(sidecar):
        if "as_written" in line.cells:
            raise UserError(
                f"{sidecar} holds an earlier version's guesses, whose cells may be out of date: keep only "
                "the cells that you corrected, and remove the column as_written"
            )
        if (key := line.cells.get("bibtex_key")) and not line.cells["file"]:
            if not listing.has_a_file_named(key):
                unattached += 1  # a lab's bibliography lists far more than the folder holds
                continue
            line.cells["file"] = key
        path, fields = listing.named_by(line), parse_metadata(line.cells, line.where)
        where, earlier = seen.setdefault(path, (line.where, fields))
        if earlier != fields:
            raise UserError(f"{line.where} and {where} disagree about {path.name}: keep one")
        unknown |= line.cells.keys() - _KNOWN_COLUMNS
        yield path, fields, "guessed" in line.cells
    if unattached and not seen:
        raise UserError(
            f"no entry of {sidecar} matches a PDF: give each a `file` field, or its PDF's name as key"
        )
    if unattached:
        note(f"{sidecar}: entries with no `file` field and no PDF named as their key: {unattached:,}.")
    if unknown and sidecar.suffix.lower() != ".bib":
        note(f"{sidecar}: ignored the columns {', '.join(sorted(unknown))}, which are no paper column.")


def _merged(first: SourcePdf, copy: SourcePdf) -> SourcePdf:
    for name in {"license", "decision"} & first.columns.keys() & copy.columns.keys():
        if first.columns[name] != copy.columns[name]:
            raise UserError(f"{first.path} and {copy.path} are the same PDF, but their rows differ in {name}")

    return replace(
        first,
        listed=copy.listed if first.listed is None else (copy.listed or {}) | first.listed,
        corrections=copy.corrections | first.corrections,
        is_guesses=first.is_guesses or copy.is_guesses,
    )
