"""The commands that get harmed: where each starts, how far it has come, and what it must leave."""

import copy
import shutil
import time
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from diagrambank import STAGED
from diagrambank_release.reports.verify import verify

from .commands import Arguments, call, require, started
from .rig import CALLS_AT_ONCE, RELEASE, REPO, STORE, Rig, files_in

Signs = dict[str, Callable[[], object]]
AnyJob = TypeVar("AnyJob", bound="Job")


class Job:
    """Making one runs the command unbroken, to learn its bytes and how long each phase lasts."""

    output = RELEASE
    arguments: Arguments

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.before, self.after = (rig.root / f"{when}-{type(self).__name__}" for when in ("before", "after"))
        self.before.mkdir()
        self.prepare()
        desk, began = self.desk(), {}
        with started(desk, self.arguments) as running:
            for phase, sign in self.signs(desk).items():
                running.until(sign)
                began[phase] = time.monotonic()
            running.ended().succeeded()
        self.seconds = {a: t - s for (a, s), (_, t) in pairwise([*began.items(), ("", time.monotonic())])}
        self.calls = self.asked()
        desk.rename(self.after)
        self.old, self.new = files_in(self.before / self.output), files_in(self.after / self.output)

    @classmethod
    def of(cls: type[AnyJob], rig: Rig) -> AnyJob:
        if cls not in rig.jobs:
            rig.jobs[cls] = cls(rig)
        return rig.jobs[cls]

    def prepare(self) -> None:
        """Set `arguments`, and fill the folder `before`."""
        raise NotImplementedError

    def signs(self, desk: Path) -> Signs:
        """Each phase, with a sign that it has begun which can be seen from outside."""
        raise NotImplementedError

    def desk(self, phase: str | None = None) -> Path:
        """A working folder from which the command will reach `phase`."""
        self.rig.judges.calls.clear()
        self.rig.hub.forget_traffic()
        return self.rig.desk(self.before)

    def asked(self) -> Counter[tuple[str, str]]:
        return Counter((call.model, call.image) for call in self.rig.judges.calls)

    def require_whole(self, desk: Path) -> None:
        require(not (faults := verify(desk / RELEASE)), f"the release does not verify: {faults}")
        card = (desk / RELEASE / "README.md").read_bytes()
        require(card in (self.old["README.md"], self.new["README.md"]), "the release is neither old nor new")

    def rerun(self, desk: Path) -> None:
        call(desk, self.arguments).succeeded()
        require_same(files_in(desk / self.output), self.new)

    def recover(self, desk: Path) -> None:
        """Nothing was lost, and the same command gives the bytes of an unbroken run."""
        self.require_whole(desk)
        self.rerun(desk)
        again = Counter(model for model, _ in (self.asked() - self.calls).elements())
        require(max(again.values(), default=0) <= CALLS_AT_ONCE, f"judges were asked again: {again}")

    def writing_signs(self, desk: Path) -> Signs:
        release = desk / RELEASE
        card = (release / "README.md").stat().st_ino

        def committed() -> bool:
            return (release / "README.md").stat().st_ino != card

        return {
            "writing": lambda: (release / STAGED).exists() or committed(),
            "committing": lambda: (release / STAGED / "manifest.json").exists() or committed(),
            "clearing up": committed,
            "ending": lambda: committed() and not (release / STAGED).exists(),
        }


class Build(Job):
    """Add papers to a release that holds one."""

    def prepare(self) -> None:
        rig = self.rig
        self.judges = (rig.root / "judges.toml").read_text()
        flags = ["--recipe", rig.recipe(self.judges), "--workers", rig.workers]
        self.arguments = ["build", rig.pdfs, *flags]
        call(self.before, ["build", rig.papers[0], *flags]).succeeded()

    def desk(self, phase: str | None = None) -> Path:
        desk = super().desk()
        if phase not in (None, "starting", "extracting", "loading the model", "scoring"):
            undone = shutil.ignore_patterns("vectors") if phase == "vectorizing" else None
            shutil.copytree(
                self.after / STORE / "cache", desk / STORE / "cache", ignore=undone, dirs_exist_ok=True
            )
        if phase == "vectorizing":
            shutil.copy(self.after / STORE / "votes.sqlite", desk / STORE)
        return desk

    def rerun(self, desk: Path) -> None:
        super().rerun(desk)
        require(not (left := [*(desk / STORE).glob("cache/tmp/*")]), f"the work store still has {left}")

    def signs(self, desk: Path) -> Signs:
        def stored(stage: str) -> int:
            return len([*(desk / STORE / "cache" / stage).glob("*/*.zip")])

        writing, vectorized = self.writing_signs(desk), stored("vectors")
        return {
            "starting": lambda: True,
            "extracting": lambda: stored("crops") > 1 or any((desk / STORE).glob("cache/tmp/*.partial")),
            "loading the model": lambda: stored("crops") == len(self.rig.papers),
            "scoring": lambda: stored("scores") > 1,
            "judging": lambda: self.rig.judges.calls or writing["writing"](),
            "vectorizing": lambda: stored("vectors") > vectorized or writing["writing"](),
            **writing,
        }


class Takedown(Job):
    def prepare(self) -> None:
        self.arguments = ["takedown", "p1", "--reason", "at the author's request"]
        shutil.copytree(Build.of(self.rig).after / RELEASE, self.before / RELEASE)

    def signs(self, desk: Path) -> Signs:
        return {"starting": lambda: True, **self.writing_signs(desk)}


class Push(Job):
    """Push the built release over the one that it was built on."""

    def prepare(self) -> None:
        self.arguments, build = ["push", REPO], Build.of(self.rig)
        shutil.copytree(build.before, self.before, dirs_exist_ok=True)
        call(self.before, self.arguments).succeeded()
        shutil.copytree(build.after / STORE, self.before / STORE, dirs_exist_ok=True)
        call(self.before, build.arguments).succeeded()
        self.repo = copy.deepcopy(self.rig.hub.repos[REPO])

    def desk(self, phase: str | None = None) -> Path:
        self.rig.hub.repos[REPO] = copy.deepcopy(self.repo)
        return super().desk()

    def signs(self, desk: Path) -> Signs:
        hub = self.rig.hub
        return {
            "starting": lambda: True,
            "planning": lambda: hub.requests,
            "uploading": lambda: hub.uploaded,
            "committing": lambda: any("/commit/" in path for _, path in hub.requests),
            "tagging": lambda: hub.head(REPO) != self.repo.branches["main"],
            "ending": lambda: "v2" in hub.repos[REPO].tags,
        }

    def published(self) -> dict[str, bytes]:
        return {name: data for name, data in self.rig.hub.files(REPO).items() if name != ".gitattributes"}

    def require_whole(self, desk: Path) -> None:
        super().require_whole(desk)
        with TemporaryDirectory() as folder:
            for name, data in self.published().items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
            require(not (faults := verify(folder)), f"the Hub's release does not verify: {faults}")

    def rerun(self, desk: Path) -> None:
        super().rerun(desk)
        require_same(self.published(), self.new)
        repo = self.rig.hub.repos[REPO]
        require(len(repo.commits) == len(self.repo.commits) + 1, "the push took several commits")
        require(repo.tags == self.repo.tags | {"v2": repo.branches["main"]}, f"the tags are {repo.tags}")


class Extract(Job):
    """Replace one paper's figures with those of all."""

    output = "figures"

    def prepare(self) -> None:
        flags = ["--out", self.output, "--workers", self.rig.workers]
        self.arguments = ["extract", self.rig.pdfs, *flags]
        call(self.before, ["extract", self.rig.papers[0], *flags]).succeeded()

    def signs(self, desk: Path) -> Signs:
        staging = desk / self.output / ".unfinished"
        return {
            "starting": lambda: True,
            "spawning": staging.exists,
            "extracting": (staging / "images").exists,
        }

    def require_whole(self, desk: Path) -> None:
        require(files_in(desk / self.output) in (self.old, self.new), "the figures are neither old nor new")


def require_same(found: dict[str, bytes], unbroken: dict[str, bytes]) -> None:
    differing = sorted(name for name in found | unbroken if found.get(name) != unbroken.get(name))
    require(not differing, f"these are not as an unbroken run leaves them: {differing}")
