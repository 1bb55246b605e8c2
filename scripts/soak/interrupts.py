"""Ctrl-C, which a terminal sends to a command and its workers alike."""

import os
import signal
from random import Random

from .commands import require
from .jobs import Build, Extract, Job, Push, Takedown
from .moments import strike
from .rig import Rig

SECONDS = 2
CASES = [
    *((Build, phase) for phase in ("starting", "extracting", "loading the model", "scoring")),
    *((Build, phase) for phase in ("judging", "vectorizing")),
    *((job, phase) for job in (Build, Takedown) for phase in ("writing", "committing")),
    *((Push, phase) for phase in ("starting", "planning", "uploading", "committing")),
    *((Extract, phase) for phase in ("spawning", "extracting")),
]


def trial(rig: Rig, case: tuple[type[Job], str], chance: Random) -> str:
    job = case[0].of(rig)
    struck = strike(job, case[1], chance, lambda pid: os.killpg(pid, signal.SIGINT))
    rig.took("from Ctrl-C until the last process was gone", struck.seconds)
    require(struck.seconds < SECONDS or not rig.timed, f"it took {struck.seconds:.1f} s to stop")
    # In its first and last moments, Python itself answers.
    if struck.phase not in ("starting", "ending") or "in invoke" in struck.ended.err:
        struck.ended.failed_naming("Interrupted")
    job.recover(struck.desk)
    return f"{job.arguments[0]}, {struck.phase}"
