"""Worker processes that are capped in time and memory, and replaced when they die."""

import faulthandler
import gc
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from threading import Lock
from typing import TypeVar

from loky.backend.context import LokyContext
from loky.backend.process import LokyProcess
from pebble import ProcessExpired, ProcessPool

from diagrambank_common.errors import UserError

MAX_WORKER_BYTES = 8 * 2**30  # a PDF that inflates without end must not take the machine with it
MAX_INPUTS = 100  # to one process, since reading a PDF leaks about 2 MB outside the collector's reach
_MAX_STARTS = 4  # of the pool, while one input waits
_POLL_SECONDS = 0.2

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    """An input whose worker gave no result."""

    reason: str
    detail: str


class Workers:
    """A pool that threads may share. Pebble ends its own if a worker dies idle, so then another starts."""

    def __init__(self, count: int) -> None:
        self._count, self._lock, self._stopped = count, Lock(), False
        self._pool: ProcessPool | None = None

    def run(self, stage: Callable[[Item], Result], timeout: float, item: Item) -> Result | Failure:
        for _ in range(_MAX_STARTS):
            pool, future = self._schedule(stage, timeout, item)
            while pool.active and not wait([future], _POLL_SECONDS).done:
                pass  # a pool that has ended may never answer
            if future.done() and not isinstance(future.exception(), BrokenProcessPool):
                return _outcome(future, timeout)
        raise UserError("the workers keep dying as they start: free some memory")

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            self._end_pool()

    def _schedule(
        self, stage: Callable[[Item], Result], timeout: float, item: Item
    ) -> tuple[ProcessPool, Future[Result]]:
        with self._lock:
            if self._stopped:
                raise CancelledError
            if self._pool:
                with suppress(RuntimeError):  # it has ended
                    return self._pool, self._pool.schedule(_run, (stage, item, timeout), timeout=timeout)
            self._end_pool()
            self._pool = ProcessPool(self._count, MAX_INPUTS, _prepare_worker, context=_Context())
            return self._pool, self._pool.schedule(_run, (stage, item, timeout), timeout=timeout)

    def _end_pool(self) -> None:
        if self._pool:
            self._pool.stop()
            self._pool.join()


class _Process(LokyProcess):
    """A fresh interpreter: forking is unsafe after torch starts, and `spawn` reruns the user's script."""

    def start(self) -> None:
        if sys.platform == "win32":
            return super().start()
        resource_tracker.ensure_running()  # which clears the mask when it starts
        # The worker inherits the mask, so Ctrl-C cannot reach it before it has set itself to ignore that.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def kill(self) -> None:
        """Loky has only `terminate`, which a worker that is busy in C code does not heed."""
        with suppress(ProcessLookupError):
            os.kill(self.pid, getattr(signal, "SIGKILL", signal.SIGTERM))


class _Context(LokyContext):
    Process = _Process


def _prepare_worker() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or every worker reserves buffers for every core
    gc.set_threshold(50_000)  # a page is read into many small objects, few of them in cycles
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_WORKER_BYTES, hard))


def _run(stage: Callable[[Item], Result], item: Item, timeout: float) -> Result:
    # If the parent is killed, nobody else would end a worker that is stuck in C code.
    faulthandler.dump_traceback_later(timeout + 10, exit=True)
    try:
        return stage(item)
    finally:
        faulthandler.cancel_dump_traceback_later()


def _outcome(future: Future[Result], timeout: float) -> Result | Failure:
    try:
        return future.result()
    except TimeoutError:
        return Failure("timeout", f"still running after {timeout:g} s")
    except ProcessExpired as error:
        return Failure("crashed", f"its worker died with exit code {error.exitcode}")
    except MemoryError:
        return Failure("crashed", "its worker ran out of memory")
    except (OSError, UserError):
        raise  # a full disk is not this input's fault, and would fail every other
    except Exception as error:
        return Failure("crashed", f"{type(error).__name__}: {error}")
