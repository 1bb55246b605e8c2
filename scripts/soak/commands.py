"""Run `diagrambank`: as a process of its own when it is to be harmed, and in this one when it is not."""

import os
import signal
import subprocess
import sysconfig
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import psutil
from click.testing import CliRunner

from diagrambank_cli.main import main

DIAGRAMBANK = Path(sysconfig.get_path("scripts"), "diagrambank")
PATIENCE = 120  # seconds, after which a command counts as hung

Arguments = Sequence[object]


class Broken(Exception):
    """A promise was not kept."""


def require(kept: object, otherwise: str) -> None:
    if not kept:
        raise Broken(otherwise)


class Ended(NamedTuple):
    code: int
    out: str
    err: str

    def succeeded(self) -> str:
        require(self.code == 0 and not self.err, f"it ended with code {self.code} and said: {self.err}")
        return self.out

    def failed_naming(self, *causes: str) -> None:
        lines = self.err.strip().splitlines()
        require(self.code > 0 and len(lines) == 1, f"it ended with code {self.code} and said: {self.err}")
        require(all(cause in lines[0] for cause in causes), f"its line does not name {causes}: {lines[0]}")


def call(desk: Path, arguments: Arguments) -> Ended:
    """In this process, which has paid for the imports already."""
    with chdir(desk):
        result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    return Ended(result.exit_code, result.stdout, result.stderr)


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen[bytes]
    out: IO[str]
    err: IO[str]

    def family(self) -> list[psutil.Process]:
        """The command and all that it started, orphans too."""
        found = []
        for pid in psutil.pids():
            with suppress(ProcessLookupError, psutil.NoSuchProcess):
                if os.getsid(pid) == self.process.pid and psutil.Process(pid).status() != "zombie":
                    found.append(psutil.Process(pid))
        return found

    def until(self, sign: Callable[[], object]) -> bool:
        """Whether the sign showed before the command ended."""
        deadline = time.monotonic() + PATIENCE
        while not sign():
            if self.process.poll() is not None:
                return False
            require(time.monotonic() < deadline, f"it still runs after {PATIENCE} s")
            time.sleep(0.001)
        return True

    def ended(self, patience: float = PATIENCE) -> Ended:
        """Wait for the command, and for every process that it started."""
        deadline = time.monotonic() + patience
        while self.process.poll() is None or self.family():
            require(time.monotonic() < deadline, f"still running after {patience} s: {self.family()}")
            time.sleep(0.01)
        self.out.seek(0)
        self.err.seek(0)
        return Ended(self.process.returncode, self.out.read(), self.err.read())


@contextmanager
def started(desk: Path, arguments: Arguments, wrapper: Arguments = ()) -> Iterator[Running]:
    # It yields to this process, which must be awake to catch a phase that lasts milliseconds.
    command = [*map(str, ["nice", "-n", 3, *wrapper, DIAGRAMBANK, *arguments])]
    with TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        process = subprocess.Popen(command, cwd=desk, stdout=out, stderr=err, start_new_session=True)
        running = Running(process, out, err)
        try:
            yield running
        finally:
            if running.family():
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def run(desk: Path, arguments: Arguments, wrapper: Arguments = (), patience: float = PATIENCE) -> Ended:
    with started(desk, arguments, wrapper) as running:
        return running.ended(patience)
