"""Let downloads run ahead of extraction."""

from collections.abc import Generator, Iterable
from queue import SimpleQueue
from threading import Event, Thread
from typing import TypeVar

from diagrambank_common.progress import Progress

T = TypeVar("T")


def run_ahead(
    at_hand: Iterable[T], downloads: Iterable[T], count: int, stop: Event, progress: Progress
) -> Generator[T, None, None]:
    """What is `at_hand`, and then `count` downloads, which a thread makes meanwhile until `stop` is set."""
    queue = SimpleQueue[T | BaseException]()

    def run() -> None:
        try:
            for done, outcome in enumerate(downloads, 1):
                progress("download", done, count)
                queue.put(outcome)
        except BaseException as error:
            queue.put(error)

    # A daemon, so that Ctrl-C need not wait for a stalled request.
    Thread(target=run, name="downloads", daemon=True).start()
    try:
        yield from at_hand
        for _ in range(count):
            if isinstance(outcome := queue.get(), BaseException):
                raise outcome
            yield outcome
    finally:
        stop.set()
