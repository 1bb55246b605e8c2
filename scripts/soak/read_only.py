"""A folder that may be read but not written."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from .commands import Arguments, Ended, run
from .jobs import Build, Extract, Job, Push, Takedown, require_same
from .rig import RELEASE, REPO, STORE, Rig, files_in

READERS = [
    ("verify", RELEASE),
    ("stats", RELEASE),
    ("diff", RELEASE, RELEASE),
    ("cite",),
    ("export", "jsonl", "--out", "exported"),
    ("audit", "sample", "--size", "20"),
    ("push", REPO, "--dry-run"),
]
CASES = [
    (Build, RELEASE),
    (Build, STORE),
    (Build, "pdfs"),
    (Takedown, RELEASE),
    (Push, RELEASE),
    (Extract, Extract.output),
    *((reader, RELEASE) for reader in READERS),
]


def trial(rig: Rig, case: tuple[type[Job] | Arguments, str], chance: Random) -> str:
    kind, folder = case
    if not isinstance(kind, type):
        desk = Push.of(rig).desk()
        with _read_only(desk / RELEASE), _read_only(desk / STORE):
            _unprivileged(desk, kind).succeeded()
        return f"{kind[0]} reads a read-only release"
    job = kind.of(rig)
    desk = job.desk("judging")
    if folder == "pdfs":
        shutil.rmtree(desk / STORE / "cache" / "crops")
        with _read_only(rig.pdfs):
            _unprivileged(desk, job.arguments).succeeded()
        require_same(files_in(desk / RELEASE), job.new)
        return "build reads read-only PDFs"
    with _read_only(desk / folder):
        _unprivileged(desk, job.arguments).failed_naming(folder, "permissions")
    job.recover(desk)
    return f"{job.arguments[0]} names a read-only {folder}"


@contextmanager
def _read_only(folder: Path) -> Iterator[None]:
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def _unprivileged(desk: Path, arguments: Arguments) -> Ended:
    """Root is bound by permissions only once it has given up its capabilities."""
    return run(desk, arguments, () if os.geteuid() else ("setpriv", "--bounding-set=-all", "--inh-caps=-all"))
