"""Tables for a terminal."""

from collections.abc import Iterable, Sequence


def aligned(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Names in the first column, to the left, and numbers in the others, to the right."""
    table = [list(header), *([_text(cell) for cell in row] for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in table]


def _text(cell: object) -> str:
    if isinstance(cell, int | float):
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.2f}"
    return "-" if cell is None else str(cell)
