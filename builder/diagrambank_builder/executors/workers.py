"""Worker processes that are capped in time and memory, and replaced when they die."""

import faulthandler
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import TypeVar

from pebble import ProcessExpired, ProcessPool
from pebble.pool.process import PoolManager

from diagrambank_common.errors import UserError

MAX_WORKER_BYTES = 8 * 2**30  # a PDF that inflates without end must not take the machine with it
MAX_INPUTS = 100  # to one process, since reading a PDF leaks about 2 MB outside the collector's reach

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    """An input whose worker gave no result."""

    reason: str
    detail: str


def guarded_pool(workers: int) -> ProcessPool:
    # Forking is unsafe once torch or Arrow has started threads.
    spawn = multiprocessing.get_context("spawn")
    pool = ProcessPool(workers, MAX_INPUTS, initializer=_prepare_worker, context=spawn)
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
