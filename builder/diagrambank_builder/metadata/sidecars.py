"""The files that describe a folder's PDFs: the user's own tables, and reference managers' exports."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from diagrambank_builder.metadata.exports import is_export
from diagrambank_builder.metadata.fields import ALIASES
from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import Line, column_name, read_table, read_text

# Where two of them state the same field, the earlier one wins. Exports under other names come last.
NAMES = ("papers.csv", "papers.tsv", "papers.jsonl", "papers.bib")
UNREAD = "is in a format that is not read: export the library as CSV or BibTeX"
_OTHER_EXPORTS = (".ris", ".rdf", ".enw")
_RIGHTS_FIELD = re.compile(rb"(copyright|rights|licen[cs]e)\s*=|item.?type", re.IGNORECASE)


def sidecars_in(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    ours = {path.name.lower(): path for path in paths if path.name.lower() in NAMES}
    others = (path for path in paths if path.name.lower() not in NAMES and path.suffix.lower() != ".pdf")
    exports = [path for path in others if path.is_file() and os.access(path, os.R_OK) and is_export(path)]
    return [ours[name] for name in NAMES if name in ours] + exports


def unread_exports_in(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if p.suffix.lower() in _OTHER_EXPORTS and p.name[0] != ".")


def may_be_passed_over(broken: Path) -> bool:
    """A manuscript's bibliography may just happen to lie there. One that states rights must be mended."""
    return broken.name.lower() not in NAMES and not _RIGHTS_FIELD.search(
        broken.read_bytes().replace(b"\0", b"")
    )


def read_rows(path: Path) -> Iterator[Line]:
    """Those of a table that the user wrote."""
    if path.suffix.lower() == ".jsonl":
        return map(_with_our_names, _read_jsonl(path))
    if path.suffix.lower() in (*_OTHER_EXPORTS, ".json", ".xml"):
        raise UserError(f"{path} {UNREAD}")
    return read_table(path, ("file", "paper_id"), ALIASES)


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
