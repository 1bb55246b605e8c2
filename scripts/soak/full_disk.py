"""A disk that fills up: a small file system of the command's own, or failing that a limit on file size."""

import mmap
import shutil
import subprocess
from functools import cache
from pathlib import Path
from random import Random

from .commands import Ended, require, run
from .jobs import Build, Extract, Job, Takedown
from .rig import RELEASE, STORE, Rig

# The job, the phase that is to run out of room, and the folder that lies on the small disk.
CASES = [
    (Build, "writing", RELEASE),
    (Build, "extracting", STORE),
    (Build, "judging", STORE),
    (Build, "vectorizing", STORE),
    (Takedown, "writing", RELEASE),
    (Extract, "extracting", Extract.output),
]

_UNSHARE = ("unshare", "--map-root-user", "--mount")
# The mount ends with the command, so what it holds then is copied out.
_ON_SMALL_DISK = """
folder=$1 size=$2; shift 2
mount -t tmpfs -o size=$size small $folder && cp -a outside/. $folder || exit 0
"$@"; code=$?
rm -r outside && cp -a $folder outside && exit $code
"""


def trial(rig: Rig, case: tuple[type[Job], str, str], chance: Random) -> str:
    kind, phase, folder = case
    job = kind.of(rig)
    desk = job.desk(phase)
    if _may_mount():
        room = int(chance.random() * _needed(job, desk, folder))
        ended = _on_small_disk(job, desk, folder, room)
        ended.failed_naming("no room", folder)
        full = "votes.sqlite" if "votes.sqlite" in ended.err else folder
    else:
        limit = 12_288 if phase == "judging" else 2_000
        ended = run(desk, job.arguments, ["prlimit", f"--fsize={limit}"])
        ended.failed_naming("no room")
        full = "only a limit on file size"
    require("move it away" not in ended.err, f"its advice would lose votes: {ended.err}")
    job.recover(desk)
    return f"{job.arguments[0]}, {full}"


@cache
def _may_mount() -> bool:
    command = [*_UNSHARE, "mount", "-t", "tmpfs", "small", Path(__file__).parent]
    return subprocess.run(command, capture_output=True).returncode == 0


def _needed(job: Job, desk: Path, folder: str) -> int:
    """Bytes that the command is sure to need, on top of what the folder holds."""
    if folder == STORE:
        return _size(job.after / STORE) - _size(desk / STORE)
    return sum(len(data) for name, data in job.new.items() if job.old.get(name) != data)


def _size(folder: Path) -> int:
    return mmap.PAGESIZE * sum(
        -(-p.stat().st_size // mmap.PAGESIZE) for p in folder.rglob("*") if p.is_file()
    )


def _on_small_disk(job: Job, desk: Path, folder: str, room: int) -> Ended:
    size = _size(desk / folder) + room - room % mmap.PAGESIZE
    shutil.copytree(desk / folder, desk / "outside")
    ended = run(desk, job.arguments, [*_UNSHARE, "sh", "-c", _ON_SMALL_DISK, "sh", folder, size])
    shutil.rmtree(desk / folder)
    (desk / "outside").rename(desk / folder)
    return ended
