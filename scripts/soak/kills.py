"""`kill -9` of a command alone, as by a kernel that is out of memory. Its workers must end themselves."""

import os
import signal
from random import Random

from .jobs import Build, Job, Push, Takedown
from .moments import strike
from .rig import Rig

CASES = [
    *((Build, phase) for phase in ("extracting", "loading the model", "scoring", "judging", "vectorizing")),
    *((job, phase) for job in (Build, Takedown) for phase in ("writing", "committing", "clearing up")),
    *((Push, phase) for phase in ("planning", "uploading", "committing", "tagging")),
]


def trial(rig: Rig, case: tuple[type[Job], str], chance: Random) -> str:
    job = case[0].of(rig)
    struck = strike(job, case[1], chance, lambda pid: os.kill(pid, signal.SIGKILL))
    rig.took("from a kill until the last worker was gone", struck.seconds)
    job.recover(struck.desk)
    return f"{job.arguments[0]}, {struck.phase}"
