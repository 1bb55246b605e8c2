"""Progress bars and lines for a terminal."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import click
from tqdm import tqdm

from diagrambank_common.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage, shown only on a terminal."""
    bars: dict[str, tqdm] = {}
    with ExitStack() as stack:

        def report(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                bars[stage] = stack.enter_context(tqdm(desc=stage, total=total, disable=None, leave=False))
            bars[stage].total = total
            bars[stage].update(done - bars[stage].n)

        yield report


def say(line: str, *, err: bool = False) -> None:
    click.echo(printable(line), err=err)


def warn(line: str) -> None:
    """For what the user should know while the work runs. It stays clear of the bars and of --json."""
    tqdm.write(printable(line), file=sys.stderr)


def say_missing(papers: Iterable[Mapping[str, Any]]) -> None:
    for paper in papers:
        say(f"Not recovered: {', '.join(paper['figures'])} ({paper['title']}): {paper['reason']}")


def printable(line: str) -> str:
    """A line may quote a paper or a file name, whose control characters must stay text."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
