"""Run a stage over many inputs, so that one input that crashes or hangs costs only itself."""

import faulthandler
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Protocol, TypeVar

from pebble import ProcessExpired, ProcessPool
from pebble.pool.process import PoolManager

from diagrambank_release.errors import UserError

MAX_WORKER_BYTES = 8 * 2**30  # a PDF that inflates without end must not take the machine with it
AHEAD = 32  # inputs in flight for each worker: enough to keep them busy while a model loads

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    """An input whose worker gave no result."""

    reason: str
    detail: str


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
        pool = guarded_pool(self.workers)
        try:
            submit = partial(schedule, pool, stage, timeout)
            for item, future in as_finished(submit, items, lambda: AHEAD * self.workers):
                yield item, outcome(future, timeout)
        finally:
            pool.stop()
            pool.join()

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


def guarded_pool(workers: int) -> ProcessPool:
    # Forking is unsafe once torch or Arrow has started threads.
    spawn = multiprocessing.get_context("spawn")
    pool = ProcessPool(workers, initializer=_prepare_worker, context=spawn)
    pool._pool_manager = _Forgiving(pool._context, spawn)
    return pool


class _Forgiving(PoolManager):
    """Pebble ends the pool, and may never answer what is queued, if a worker dies while all are idle."""

    idle_deaths = 0

    def handle_worker_expiration(self, expiration: tuple) -> None:
        try:
            super().handle_worker_expiration(expiration)
        except BrokenProcessPool:
            self.idle_deaths += 1
            if self.idle_deaths > 4 * self.context.workers:  # they cannot start at all
                raise


def schedule(
    pool: ProcessPool, stage: Callable[[Item], Result], timeout: float, item: Item
) -> Future[Result]:
    # Workers inherit the mask, so Ctrl-C cannot reach one that has yet to ignore it.
    mask = getattr(signal, "pthread_sigmask", lambda how, signals: ())  # Windows has none
    before = mask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        return pool.schedule(_run_orphan_safe, (stage, item, timeout), timeout=timeout)
    finally:
        mask(signal.SIG_SETMASK, before)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or every worker reserves buffers for every core
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_WORKER_BYTES, hard))


def _run_orphan_safe(stage: Callable[[Item], Result], item: Item, timeout: float) -> Result:
    # If the parent is killed, nobody else would end a worker that is stuck in C code.
    faulthandler.dump_traceback_later(timeout + 10, exit=True)
    try:
        return stage(item)
    finally:
        faulthandler.cancel_dump_traceback_later()


def outcome(future: Future[Result], timeout: float) -> Result | Failure:
    try:
        return future.result()
    except TimeoutError:
        return Failure("timeout", f"still running after {timeout:g} s")
    except ProcessExpired as error:
        return Failure("crashed", f"its worker died with exit code {error.exitcode}")
    except BrokenProcessPool:
        raise UserError(
            "the workers keep dying as they start: free some memory, or from Python "
            'call this under `if __name__ == "__main__":`'
        ) from None
    except MemoryError:
        return Failure("crashed", "its worker ran out of memory")
    except (OSError, UserError):
        raise  # a full disk is not this input's fault, and would fail every other
    except Exception as error:
        return Failure("crashed", f"{type(error).__name__}: {error}")
