"""Tables that people edit: read as spreadsheets really save them, and written safe to open in one."""

import csv
import io
import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer

from diagrambank_common.errors import UserError

MAX_BYTES = 512 * 2**20
MAX_TOML_BYTES = 2**20
_HEADER_WITHIN_LINES = 30
_FORMULA = r"(?='*[=+\-@\t\r])"


class Line(NamedTuple):
    """One record of a user's file, with its place there for error messages."""

    where: str
    cells: dict[str, Any]


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    if path.stat().st_size > max_bytes:
        raise UserError(f"{path} is over the limit of {max_bytes >> 20} MB for such a file")
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=encodings, threshold=math.inf)
    if not matches or "\0" in str(matches[0])[:2]:  # UTF-16 without its mark
        raise UserError(f"{path} is not text: save it as UTF-8")
    # Its ranking is for prose: symbols and mixed names look messier to it than their mojibake.
    return str(min(matches, key=lambda match: match.encoding != "utf_8"))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None


def column_name(heading: str) -> str:
    """`Figure ID`, `figure-id` and `FigureId` are all `figure_id`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=I[dD]|U[rR])", " ", heading).lower()))


def read_table(path: Path, key: str | Sequence[str], aliases: Mapping[str, str] = {}) -> Iterator[Line]:
    """The filled cells of each row below the header, which is the first row to name a `key` column."""
    csv.field_size_limit(MAX_BYTES)  # the notes on one item of a library may run to megabytes
    lines = list(io.StringIO(read_text(path), newline=None))
    start, separator, header = _find_header(path, lines, [key] if isinstance(key, str) else key, aliases)
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise UserError(f"{path} has two {repeated[0]} columns: keep one")
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    where = f"{path} line {start + 1}"
    try:
        for row in reader:
            cells = [re.sub("^'" + _FORMULA, "", cell.strip()) for cell in row]
            if any(cells[len(header) :]):
                raise UserError(
                    f"{where} has more cells than the header: quote cells that hold {separator!r}"
                )
            if any(cells) and not (_names(row[:1], aliases) == header[:1] and _names(row, aliases) == header):
                yield Line(
                    where, {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
                )
            where = f"{path} line {start + reader.line_num + 1}"
    except csv.Error as error:
        raise UserError(f"{where} is not valid CSV ({error}): check its quotes") from None


def _find_header(
    path: Path, lines: list[str], keys: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], 1):
        separator = max(",;\t|", key=line.count)
        header = _names(next(csv.reader([line[:10_000]], delimiter=separator), []), aliases)
        if any(key in header for key in keys):
            return number, separator, header
    wanted = " or ".join(f"a `{key}` column" for key in keys)
    raise UserError(f"{path} has no header row with {wanted}: add one")


def _names(row: list[str], aliases: Mapping[str, str]) -> list[str]:
    return [aliases.get(name, name) for name in map(column_name, row)]


def table_bytes(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> bytes:
    """CSV that Excel reads as UTF-8, with no cell that it would run as a formula."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(columns)
    for row in rows:
        cells = ("" if row.get(name) is None else str(row[name]) for name in columns)
        writer.writerow(re.sub("^" + _FORMULA, "'", cell) for cell in cells)
    return out.getvalue().encode("utf-8-sig", "backslashreplace")  # a file's name need not be UTF-8
