"""The files that describe a folder's PDFs: `papers.csv`, `papers.jsonl` and `papers.bib`."""

import json
from collections.abc import Iterator
from pathlib import Path

from diagrambank_builder.metadata.bib import read_bib
from diagrambank_builder.metadata.fields import ALIASES
from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import Line, column_name, read_table, read_text

# Where two of them state the same field, the earlier one wins.
NAMES = ("papers.csv", "papers.tsv", "papers.jsonl", "papers.bib")


def sidecars_in(folder: Path) -> list[Path]:
    present = {path.name.lower(): path for path in folder.iterdir()}
    return [present[name] for name in NAMES if name in present]


def read_sidecar(path: Path) -> Iterator[Line]:
    match path.suffix.lower():
        case ".bib":
            return map(_with_our_names, read_bib(path))
        case ".jsonl":
            return map(_with_our_names, _read_jsonl(path))
        case _:
            return read_table(path, "file", ALIASES)


def _read_jsonl(path: Path) -> Iterator[Line]:
    for number, text in enumerate(read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if not text.strip():
            continue
        where = f"{path} line {number}"
        try:
            # Numbers stay as written, or the arXiv id 2401.10000 would lose its zeros.
            record = json.loads(text, parse_float=str)
        except (ValueError, RecursionError) as error:
            raise UserError(f"{where} is not JSON ({error}): write one object on each line") from None
        if not isinstance(record, dict):
            raise UserError(f"{where} is not an object: write one object on each line")
        yield Line(where, record)


def _with_our_names(line: Line) -> Line:
    cells = {column_name(name): value for name, value in line.cells.items()}
    return Line(line.where, {ALIASES[name]: cells[name] for name in cells if name in ALIASES} | cells)
