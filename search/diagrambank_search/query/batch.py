"""A file of requests: plain text, JSON lines or a table."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import Line, column_name, read_table, read_text
from diagrambank_search.query.request import Request

MAX_BYTES = 64 << 20
_FIELDS = {"query": "text", "title": "title", "abstract": "abstract"}


def read_batch(path: Path, base: Request) -> list[Request]:
    """`base` gives what a line leaves unsaid."""
    lines = read_table(path, "query") if path.suffix.lower() in (".csv", ".tsv") else _read_lines(path)
    if not (requests := [_request(line, base) for line in lines]):
        raise UserError(f"{path} holds no request: write one a line")
    return requests


def _read_lines(path: Path) -> Iterator[Line]:
    text = read_text(path, MAX_BYTES)
    if re.match(r'\s*\[\s*["{]', text):
        raise UserError(f"{path} is a JSON array: write one request a line, with no brackets around them")
    # Beside JSON, a line of text is more likely a comment or a code fence than a request.
    is_json = re.search(r"""^[ \t]*{\s*["']""", text, re.MULTILINE)
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            where = f"{path} line {number}"
            yield Line(where, _json_cells(line, where) if is_json else {"query": line})


def _json_cells(line: str, where: str) -> dict:
    try:
        return {column_name(name): value for name, value in json.loads(line).items()}
    except (ValueError, RecursionError, AttributeError):
        raise UserError(f'{where}: it is not a JSON object: write each line as {{"query": "..."}}') from None


def _request(line: Line, base: Request) -> Request:
    given = {field: line.cells[name] for name, field in _FIELDS.items() if line.cells.get(name)}
    if not all(isinstance(value, str) for value in given.values()) or not "".join(given.values()).strip():
        raise UserError(f"{line.where}: it needs a `query`, `title` or `abstract` that is text")
    try:
        return replace(base, **given)
    except UserError as error:
        raise UserError(f"{line.where}: {error}") from None
