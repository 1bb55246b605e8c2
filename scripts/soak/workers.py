"""A worker that dies or hangs, at work or before it has any."""

import json
import shutil
import signal
from random import Random

import psutil

from .commands import Running, call, require, started
from .jobs import Build, require_same
from .rig import RELEASE, STORE, Rig, files_in

CASES = [("crashes", "at work"), ("hangs", "at work"), ("crashes", "as it starts")]


def trial(rig: Rig, case: tuple[str, str], chance: Random) -> str:
    build, (fault, when) = Build.of(rig), case
    arguments, unbroken = [*build.arguments, "--json"], build.new
    if fault == "hangs":
        # Ample for one PDF on this machine, as busy as it is now. A limit is part of the release's bytes.
        limit = max(3, round(2 * (build.seconds["starting"] + build.seconds["extracting"] / len(rig.papers))))
        arguments += ["--recipe", rig.recipe(f"{build.judges}[extract]\nmax_seconds = {limit}\n")]
        call(desk := build.desk("judging"), arguments).succeeded()
        unbroken = files_in(desk / RELEASE)

    desk = build.desk("judging")
    shutil.rmtree(desk / STORE / "cache" / "crops")
    shutil.copytree(build.before / STORE / "cache" / "crops", desk / STORE / "cache" / "crops")
    with started(desk, arguments) as running:

        def targets() -> list[psutil.Process]:
            return [worker for worker in _workers(running) if when == "as it starts" or _is_writing(worker)]

        found: list[psutil.Process] = []
        require(running.until(lambda: found.extend(targets()) or found), "no worker was seen")
        chance.choice(found).send_signal(signal.SIGKILL if fault == "crashes" else signal.SIGSTOP)
        skipped = json.loads(running.ended().succeeded())["skipped"]
    lost = [skip["reason"] for skip in skipped if skip["reason"] != "not_a_pdf"]
    require(lost in ([], ["crashed" if fault == "crashes" else "timeout"]), f"it cost {skipped}")
    call(desk, arguments).succeeded()
    require_same(files_in(desk / RELEASE), unbroken)
    return f"a worker {fault} {when}: {f'one PDF waits for the rerun ({lost[0]})' if lost else 'no loss'}"


def _workers(running: Running) -> list[psutil.Process]:
    return [process for process in running.family() if "loky.backend.popen_loky_posix" in process.cmdline()]


def _is_writing(worker: psutil.Process) -> bool:
    return any(file.path.endswith(".partial") for file in worker.open_files())
