"""A harvest from a fake ACL Anthology, PMLR or arXiv that fails at random, or a kill while it downloads."""

import os
import shutil
import signal
from collections import Counter
from pathlib import Path
from random import Random

import fake_sources
from diagrambank_release.format.release import Release

from .commands import Arguments, call, require, started
from .jobs import require_same
from .rig import RELEASE, STORE, Rig, files_in

SOURCES = ("ACL:2024", "pmlr:ICML:2019", "arxiv:cs.CL:2025-03")
CASES = [(source, harm) for harm in ("lists", "PDFs", "PDFs", "kill") for source in SOURCES]
FAULTS = (*fake_sources.PASSING, "403", "404", "429 for a day", "huge", "entities")
OF_LISTS = ("empty page", "empty end", "badResumptionToken")


def trial(rig: Rig, case: tuple[str, str], chance: Random) -> str:
    source, harm = case
    arguments = ["build", source, "--recipe", rig.recipe(""), "--workers", rig.workers]
    with fake_sources.serving() as fake:
        for n, pdf in enumerate(rig.papers, 1):
            (
                fake.acl(f"2024.acl-long.{n}", pdf),
                fake.pmlr("v97", f"a{n}", pdf),
                fake.arxiv(f"2503.{n:05}", pdf),
            )
        calm = _calm(rig, source, arguments)
        desk = rig.desk()
        shutil.copytree(calm / STORE, desk / STORE, ignore=shutil.ignore_patterns("pdfs", "decisions.json"))
        fake.requests.clear()
        if harm == "kill":
            outcome = _killed(fake, desk, arguments, chance.randrange(len(rig.papers)))
        else:
            where, faults = ("pdf", FAULTS) if harm == "PDFs" else ("/", FAULTS + OF_LISTS)
            for _ in range(chance.randint(1, 4)):
                fake.script(
                    where, *[None] * chance.randrange(3), *[chance.choice(faults)] * chance.choice((1, 5))
                )
            outcome = _harmed(desk, arguments, calm)
        fake.faults.clear()
        require(call(desk, arguments).code == 0, "the rerun failed")
        require_same(files_in(desk / RELEASE), files_in(calm / RELEASE))
        sent = Counter(r.path for r in fake.requests if "pdf" in r.path and r.fault in (None, *OF_LISTS))
        require(sent.total() - len(sent) <= (harm == "kill"), f"PDFs were sent again: {sent}")
    return f"{source}, {outcome}"


def _calm(rig: Rig, source: str, arguments: Arguments) -> Path:
    if not (folder := rig.root / f"calm-{SOURCES.index(source)}").exists():
        folder.mkdir()
        require(call(folder, arguments).code == 0, "the unbroken run failed")
    return folder


def _harmed(desk: Path, arguments: Arguments, calm: Path) -> str:
    ended = call(desk, arguments)
    if ended.code:
        require(ended.err.count("Error: ") == 1 and not (desk / RELEASE).exists(), f"it said: {ended.err}")
        return "stopped with a line, and nothing changed"
    release, whole = Release.open(desk / RELEASE), Release.open(calm / RELEASE)
    if not (lacking := whole.papers.keys() - release.papers.keys()):
        return "whole at once"
    named = "Incomplete" in ended.out and all(f"skipped {paper}:" in ended.out for paper in lacking)
    require(named and len(release.manifest.skipped) == len(lacking), f"it lacks {lacking}, but looks whole")
    return "shorter, and said so"


def _killed(fake: fake_sources.FakeSources, desk: Path, arguments: Arguments, after: int) -> str:
    with started(desk, arguments) as running:
        fake.on_request = lambda _: (
            len(fake.downloads()) == after + 1 and os.kill(running.process.pid, signal.SIGKILL)
        )
        require(running.ended().code == -signal.SIGKILL, "it was not killed")
    fake.on_request = lambda _: None
    return "killed during a download"
