"""Leave what was read from the PDFs in a CSV that the user can correct and hand back."""

from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

from diagrambank import Row, sha256
from diagrambank_builder.sources.incoming import Incoming
from diagrambank_builder.sources.metadata import UNKNOWN, Metadata
from diagrambank_release.files import replacing, sha256_of
from diagrambank_release.tables import table_bytes

_FIRST = (
    "title",
    "authors",
    "venue",
    "year",
    "license",
    "decision",
    "source_url",
    "doi",
    "arxiv_id",
    "abstract",
)
_READ_FROM_PDF = ("title", "authors", "venue", "year", "license", "doi", "arxiv_id", "abstract")


def write_guesses(folder: Path, papers: Iterable[tuple[Incoming, Row]]) -> Path | None:
    """The file's name carries its hash, so that one which the user has edited is never overwritten."""
    rows = [_row(pdf, paper) for pdf, paper in papers]
    if not any(row["guessed"] for row in rows):
        return None
    more = [name for name in Metadata.model_fields if name not in _FIRST and any(name in row for row in rows)]
    data = table_bytes(["file", "guessed", *_FIRST, *more, "pdf_sha256", "as_written"], rows)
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


def _row(pdf: Incoming, paper: Row) -> Row:
    guessed = [name for name in _READ_FROM_PDF if name not in paper["stated"] and paper[name]]
    if paper["license_source"] == "command":
        guessed.remove("license")
    cells = {name: _cell(name, paper[name]) for name in (*paper["stated"], *guessed)}
    copied = [name for name, value in (pdf.stated or {}).items() if name in cells and paper[name] == value]
    return cells | {
        "file": pdf.name,
        "guessed": " ".join(guessed),
        "pdf_sha256": pdf.sha256,
        "as_written": " ".join(_mark(name, cells[name]) for name in (*guessed, *copied)),
    }


def corrections(fields: Row, as_written: str) -> Row:
    """A row that was handed back, less its untouched guesses and copies, which may be out of date by now."""
    marks = as_written.split()
    return {name: value for name, value in fields.items() if _mark(name, _cell(name, value)) not in marks}


def _mark(name: str, cell: str) -> str:
    return f"{name}:{crc32(cell.encode(errors='replace')):x}"


def _cell(name: str, value: object) -> str:
    if value is None:
        return UNKNOWN
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return f"arXiv:{value}" if name == "arxiv_id" else str(value)  # or a spreadsheet rounds it as a number
