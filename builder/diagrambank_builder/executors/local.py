"""Run a stage over many inputs, so that one input that crashes or hangs costs only itself."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Protocol

from diagrambank_builder.executors.workers import Failure, Item, Result, Workers

AHEAD = 32  # inputs in flight for each worker: enough to keep them busy while a model loads


Stream = Callable[[Iterable[Item]], Iterator[Result]]


class Executor(Protocol):
    def run(
        self, stage: Callable[[Item], Result], items: Iterable[Item], timeout: float
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Yield each item with its result, as they finish. An OSError or UserError ends the run."""

    def stream(self, load: Callable[[int], Stream[Item, Result]], items: Iterable[Item]) -> Iterator[Result]:
        """Run a stage that holds a model. `load` makes it once per process, given the threads to use."""


def cores() -> int:
    """The cores that this process may use, which in a container or under `taskset` is not all."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class LocalExecutor:
    """Worker processes on this machine. A worker that overruns is killed and replaced."""

    workers: int

    def run(
        self, stage: Callable[[Item], Result], items: Iterable[Item], timeout: float
    ) -> Iterator[tuple[Item, Result | Failure]]:
        # Each thread waits on one input: two to a worker, so that its next one is always queued.
        workers, threads = Workers(self.workers), ThreadPoolExecutor(2 * self.workers)
        try:
            submit: Callable[[Item], Future[Result | Failure]]
            submit = partial(threads.submit, partial(workers.run, stage, timeout))
            for item, future in as_finished(submit, items, lambda: AHEAD * self.workers):
                yield item, future.result()
        finally:
            workers.stop()
            threads.shutdown(cancel_futures=True)

    def stream(self, load: Callable[[int], Stream[Item, Result]], items: Iterable[Item]) -> Iterator[Result]:
        return load(self.workers)(items)


def as_finished(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], most: Callable[[], int]
) -> Iterator[tuple[Item, Future[Result]]]:
    """Each item once its work is done, with at `most` so many under way."""
    running: dict[Future[Result], Item] = {}
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    for item in items:
        running[future := submit(item)] = item
        future.add_done_callback(finished.put)
        # What is done goes on at once, since the next item may be a slow download.
        for _ in range(max(len(running) + 1 - most(), not finished.empty())):
            yield running.pop(future := finished.get()), future
    while running:
        yield running.pop(future := finished.get()), future
