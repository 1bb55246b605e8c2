"""A run's figures as the Markdown that docs/performance.md holds."""

from typing import NamedTuple

from benchmarks.measure import Timing


class Line(NamedTuple):
    job: str
    input: str
    ours: Timing
    peer: str
    theirs: Timing | None
    note: str = ""


_HEADER = ("job", "peer or floor", "small", "ratio", "memory", "large input", "large", "ratio", "memory")


def markdown(small: list[Line], large: list[Line]) -> str:
    """A row for each job, with both sizes side by side, and then what the large runs noted."""
    smalls, larges = ({line.job: line for line in lines} for lines in (small, large))
    rows = [_HEADER, ("---", "---", *["--:"] * 3, "---", *["--:"] * 3)]
    for job, line in (smalls | larges).items():
        large_input = larges[job].input if job in larges else ""
        rows.append((job, line.peer, *_cells(smalls.get(job)), large_input, *_cells(larges.get(job))))
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    notes = "\n".join(f"- {line.job}, {line.input}: {line.note}." for line in large if line.note)
    return f"{table}\n\n{notes}".strip()


def progress(size: str, line: Line) -> str:
    figures = ", ".join(filter(None, _cells(line)))
    return f"{size}: {line.job}: {figures}, {line.ours.cpu_seconds:.1f} CPU s"


def _cells(line: Line | None) -> tuple[str, str, str]:
    if not line:
        return "", "", ""
    ours, theirs = line.ours, line.theirs
    ratio = f"{_rounded(ours.seconds / theirs.seconds)} × {_duration(theirs.seconds)}" if theirs else ""
    return _duration(ours.seconds), ratio, megabytes(ours.peak_bytes)


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def _duration(seconds: float) -> str:
    return f"{_rounded(seconds)} s" if seconds >= 0.1 else f"{_rounded(seconds * 1000)} ms"


def _rounded(number: float) -> str:
    return f"{number:.{2 if number < 1 else 1 if number < 100 else 0}f}"
