"""Run a job in a fresh process, and take its time and the peak memory of all its processes."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from threading import Event, Thread
from typing import Any, NamedTuple

import psutil

DIAGRAMBANK = Path(sys.executable).with_name("diagrambank")
_CALL = """\
import json, sys
from {0.__module__} import {0.__name__} as job
print(json.dumps(job(*json.loads(sys.argv[1]))))
"""


class Timing(NamedTuple):
    seconds: float
    peak_bytes: int = 0
    cpu_seconds: float = 0
    """Of the whole process and its workers. On a busy machine it is the steadier figure."""
    output: str = ""


class Watch:
    """While it is open, adds up the resident memory of the processes that are started."""

    def __enter__(self) -> "Watch":
        self._older, self._closed = set(psutil.Process().children(recursive=True)), Event()
        self._peak, self._start, self._cpu = 0, time.perf_counter(), _cpu_of_children()
        Thread(target=self._sample, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def so_far(self) -> Timing:
        return Timing(time.perf_counter() - self._start, self._peak, _cpu_of_children() - self._cpu)

    def _sample(self) -> None:
        # Often at first, so that short jobs are seen; seldom later, so that long ones lose no time to it.
        while not self._closed.wait(min(0.005 + self.so_far().seconds / 20, 0.2)):
            with suppress(psutil.Error):
                started = set(psutil.Process().children(recursive=True)) - self._older
                self._peak = max(self._peak, sum(process.memory_info().rss for process in started))


def _cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system


def program(*words: object) -> Timing:
    with Watch() as watch:
        done = subprocess.run([*map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return watch.so_far()._replace(output=done.stdout)


def command(*words: object) -> Timing:
    return program(DIAGRAMBANK, *words)


def whole(job: Callable, *arguments: object) -> Timing:
    """A function as a program of its own, which pays for Python's start and its imports as a command does."""
    return program(sys.executable, "-c", _CALL.format(job), json.dumps(arguments, default=str))


def returned(run: Timing) -> Any:
    """The JSON that a program printed last."""
    return json.loads(run.output.splitlines()[-1])


def parts(job: Callable[..., Mapping[str, float]], *arguments: object) -> dict[str, Timing]:
    """For a function that gives the seconds of its own steps, by name."""
    run = whole(job, *arguments)
    return {name: run._replace(seconds=seconds) for name, seconds in returned(run).items()}


def inside(job: Callable[..., float], *arguments: object) -> Timing:
    """For a function that gives its own seconds, which leave out its imports and set-up."""
    run = whole(job, *arguments)
    return run._replace(seconds=returned(run))


def timed(step: Callable, *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    step(*arguments, **options)
    return time.perf_counter() - start


def medians(steps: Mapping[str, Callable[[Any], object]], items: Sequence[object]) -> dict[str, float]:
    """Each step's median seconds for an item. The steps take turns, so that they meet the same load."""
    rounds = [{name: timed(step, item) for name, step in steps.items()} for item in items]
    return {name: median(seconds[name] for seconds in rounds) for name in steps}


@contextmanager
def serving(*words: object) -> Iterator[str]:
    """A command that runs until the block ends. Gives the address in the first line that it prints."""
    with subprocess.Popen([DIAGRAMBANK, *map(str, words)], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            (address,) = (word for word in server.stdout.readline().split() if word.startswith("http://"))
            yield address
        finally:
            server.terminate()
