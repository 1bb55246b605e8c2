"""PDFs on disk, each with what the files beside it say about it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from diagrambank import Row
from diagrambank_builder.extract.model import Skip
from diagrambank_builder.metadata.exports import is_export
from diagrambank_builder.metadata.rights import outranking
from diagrambank_builder.sources.base import Gathered, SourcePdf
from diagrambank_builder.sources.folder.file_names import PdfIndex
from diagrambank_builder.sources.folder.lookup import LibraryLookup
from diagrambank_builder.sources.folder.statements import Statements
from diagrambank_builder.sources.folder.stores import folders_above
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of
from diagrambank_common.files.pdfs import Pdf, find_pdfs
from diagrambank_common.progress import Note

SAMPLE = Path(__file__).parents[2] / "sample"


def read_folders(
    paths: Sequence[Path],
    metadata: Path | None,
    note: Note,
    hash_of: Callable[[Path], str] = sha256_of,
    released: Mapping[str, Row] = {},
) -> Gathered:
    """One `SourcePdf` for each distinct PDF. The `metadata` file outranks those in the folders."""
    pdfs = find_pdfs(paths)
    if paths and all(path.is_file() and is_export(path) for path in paths):
        raise UserError(f"{paths[0]} only describes papers: name the PDFs' folder, and give it as --metadata")
    listed, final = Statements(note), Statements(note, released)
    for folder in _deepest_first(_folders(pdfs)):
        listed.read_folder(folder, hash_of)
    for folder in _deepest_first(folders_above(pdfs)):
        listed.read_folder(folder, hash_of, below=pdfs)
    if metadata:
        final.read(metadata, PdfIndex({pdf.root for pdf in pdfs}, hash_of))
    corrected = {about: fields for about, fields in final.fields.items() if isinstance(about, str)}
    for library in () if pdfs else final.libraries:  # with no PDF, a library is about the released papers
        corrected = {i: found for i, paper in released.items() if (found := library.about(paper))} | corrected

    distinct: dict[str, SourcePdf] = {}
    copies, failed = defaultdict(list), []
    for pdf in pdfs:
        try:
            if not pdf.path.is_file():
                raise OSError(0, "it is not a regular file")
            copy = _described(pdf, hash_of(pdf.path), listed, final)
        except OSError as error:
            failed.append((str(pdf.path), Skip("unreadable", str(error.strerror))))
            continue
        if first := distinct.get(copy.sha256):
            note(f"{pdf.path} is the same file as {first.path}, so they are one paper.")
        distinct[copy.sha256] = _merged(first, copy) if first else copy
        copies[copy.sha256].append(pdf.path)

    libraries = (*listed.libraries, *final.libraries)
    stated = [pdf.columns for pdf in distinct.values()] + [i.rights for one in libraries for i in one.items]
    return Gathered(
        list(distinct.values()),
        len(distinct),
        {fields.get("license") for fields in stated},
        corrected=corrected,
        named={*distinct, *corrected},
        failed=failed,
        lookup=LibraryLookup(listed.libraries, final.libraries, copies),
    )


def _folders(pdfs: Sequence[Pdf]) -> set[Path]:
    """Every folder from a PDF up to its root."""
    homes = {(pdf.root, pdf.name.rpartition("/")[0]) for pdf in pdfs}
    return {root / folder for root, home in homes for folder in (Path(home), *Path(home).parents)}


def _deepest_first(folders: set[Path]) -> list[Path]:
    return sorted(folders, key=lambda folder: (-len(folder.parts), folder))


def _described(pdf: Pdf, digest: str, listed: Statements, final: Statements) -> SourcePdf:
    return SourcePdf(
        pdf.path,
        pdf.name,
        digest,
        listed.fields.get(pdf.path),
        final.fields.get(pdf.path, {}),
        is_guesses=pdf.path in final.guesses,
        id_claim=final.claims.get(pdf.path) or listed.claims.get(pdf.path, "sole"),
    )


def _merged(first: SourcePdf, copy: SourcePdf) -> SourcePdf:
    for name in {"license", "decision"} & first.columns.keys() & copy.columns.keys():
        if first.columns[name] != copy.columns[name]:
            raise UserError(f"{first.path} and {copy.path} are the same PDF, but their rows differ in {name}")

    return replace(
        first,
        listed=copy.listed if first.listed is None else outranking(first.listed, copy.listed or {}),
        corrections=copy.corrections | first.corrections,
        is_guesses=first.is_guesses or copy.is_guesses,
    )
