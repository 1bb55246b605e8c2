"""Leave what was read from the PDFs in a CSV that the user can correct and hand back."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from diagrambank import Row, sha256
from diagrambank_builder.extract.model import Front
from diagrambank_builder.metadata.fields import parse_metadata
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.sources.base import SourcePdf
from diagrambank_common.files.atomic import replacing, sha256_of
from diagrambank_common.files.tables import table_bytes
from diagrambank_release.metadata.addresses import without_addresses
from diagrambank_release.metadata.provenance import guesses_of

_GUESSED = ("title", "authors", "venue", "year", "license", "doi", "arxiv_id", "abstract")


def write_guesses(job: Job, pdfs: Mapping[str, SourcePdf], papers: Mapping[str, Row]) -> Path | None:
    """The file's name carries its hash, so that one which the user has edited is never overwritten."""
    folder, local = job.store.folder, sorted((pdf.path.parts, i) for i, pdf in pdfs.items() if pdf.is_local)
    rows = [_row(pdfs[paper_id], papers[paper_id]) for _, paper_id in local]
    if job.target.sample or not any(row["guessed"] for row in rows):
        return None
    data = table_bytes(["file", "guessed", *_GUESSED, "decision", "source_url", "pdf_sha256"], rows)
    path = folder / _name(sha256(data))
    for earlier in folder.glob("guessed-*.csv"):
        if earlier != path and earlier.name == _name(sha256_of(earlier)):
            earlier.unlink()
    if not path.exists():
        with replacing(path) as out:
            out.write(data)
    return path


def _name(digest: str) -> str:
    return f"guessed-{digest[:8]}.csv"


def edits_of(row: Row, front: Front) -> Row:
    """A row of guesses that came back. A cell that still says what the PDF does is no correction."""
    cells = {name: without_addresses(cell) for name, cell in _cells(asdict(front)).items()}
    written = parse_metadata(cells, "the guesses")
    return {name: value for name, value in row.items() if name not in written or written[name] != value}


def _row(pdf: SourcePdf, paper: Row) -> Row:
    """What was stated is left out, so an old file has nothing to undo a later statement with."""
    cells = _cells(guesses_of(paper))
    return cells | {"file": pdf.name, "guessed": " ".join(cells), "pdf_sha256": pdf.sha256}


def _cells(fields: Row) -> dict[str, str]:
    return {name: _cell(name, fields[name]) for name in _GUESSED if fields.get(name)}


def _cell(name: str, value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return f"arXiv:{value}" if name == "arxiv_id" else str(value)  # or a spreadsheet rounds it as a number
