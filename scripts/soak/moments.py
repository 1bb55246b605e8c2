"""Send a signal at a random moment of one phase of a command."""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from .commands import Broken, Ended, started
from .jobs import Job

TRIES = 8


class Struck(NamedTuple):
    desk: Path
    phase: str
    """Where the command really was."""
    ended: Ended
    seconds: float
    """Until its last process was gone."""


def strike(job: Job, phase: str, chance: Random, send: Callable[[int], None]) -> Struck:
    for attempt in range(TRIES):
        desk = job.desk(phase)
        signs = job.signs(desk)
        with started(desk, job.arguments) as running:
            running.until(signs[phase])
            time.sleep(chance.uniform(0, job.seconds[phase]) / 2**attempt)
            if running.process.poll() is None:
                reached = [name for name, sign in signs.items() if name == phase or sign()][-1]
                sent = time.monotonic()
                send(running.process.pid)
                if (ended := running.ended(patience=60)).code:
                    return Struck(desk, reached, ended, time.monotonic() - sent)
    raise Broken(f"it finished unharmed {TRIES} times")
