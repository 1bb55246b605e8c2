"""How long-running work tells its caller how far it has come, and what the user should know at once."""

import builtins
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from tqdm import tqdm

# Called with a stage's name, the items done and the items in all.
Progress = Callable[[str, int, int], None]
Note = Callable[[str], None]


def silent(stage: str, done: int, total: int) -> None:
    """The default `Progress`."""


def quiet(line: str) -> None:
    """The default `Note`."""


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage, shown only on a terminal or in a notebook."""
    bars: dict[str, tqdm] = {}
    disable = False if hasattr(builtins, "__IPYTHON__") else None
    with ExitStack() as stack:

        def report(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                bars[stage] = stack.enter_context(tqdm(desc=stage, total=total, disable=disable, leave=False))
            bars[stage].total = total
            bars[stage].update(done - bars[stage].n)

        yield report


def warn(line: str) -> None:
    """A `Note` that stays clear of the bars and of --json."""
    tqdm.write(printable(line), file=sys.stderr)


def duration(seconds: float) -> str:
    return str(timedelta(seconds=math.ceil(seconds)))


def printable(line: str) -> str:
    """A line may quote a paper or a file name, whose control characters must stay text."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
