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
_OWN = "!"  # ends the mark of an earlier correction, which neither the PDF nor its folder would give again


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
    copied = {name for name, value in (pdf.stated or {}).items() if name in cells and paper[name] == value}
    marks = (
        _mark(name, cell) + _OWN * (name not in copied and name not in guessed)
        for name, cell in cells.items()
    )
    return cells | {
        "file": pdf.name,
        "guessed": " ".join(guessed),
        "pdf_sha256": pdf.sha256,
        "as_written": " ".join(marks),
    }


def handed_back(pdf: Incoming, earlier: Row | None) -> Row:
    """What is stated of a paper whose row of guesses came back. Its untouched cells may be out of date.

    `earlier` is what the release remembers, or None if the paper is new to it.
    """
    row, marks = pdf.final or {}, set(pdf.as_written.split())
    now = {name: _mark(name, _cell(name, value)) for name, value in row.items()}
    if earlier is None:
        own = {name: value for name, value in row.items() if now[name] not in marks}
        return row if pdf.stated is None else pdf.stated | own
    changed = {mark.removesuffix(_OWN) for mark in marks} ^ set(now.values())
    edited = {mark.partition(":")[0] for mark in changed}
    kept = {name: value for name, value in earlier.items() if name not in edited}
    return (pdf.stated or {}) | kept | {name: row[name] for name in edited & row.keys()}


def _mark(name: str, cell: str) -> str:
    return f"{name}:{crc32(cell.encode(errors='replace')):x}"


def _cell(name: str, value: object) -> str:
    if value is None:
        return UNKNOWN
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return f"arXiv:{value}" if name == "arxiv_id" else str(value)  # or a spreadsheet rounds it as a number
