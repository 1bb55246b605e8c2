"""One trial of some cases of each of the soak's scenarios, on two papers."""

import sys
from collections import Counter
from random import Random

import pytest

from diagrambank_builder.sources.folder.source import SAMPLE
from scripts.soak import damage, full_disk, interrupts, kills, limits, mutants, read_only, workers
from scripts.soak.commands import Broken
from scripts.soak.jobs import Build, Extract, Push, Takedown
from scripts.soak.rig import RELEASE, REPO, STORE, rigged

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the soak uses Linux's tools")

TRIALS = [
    *((kills, (Build, phase)) for phase in ("extracting", "judging", "committing")),
    (kills, (Takedown, "clearing up")),
    (kills, (Push, "uploading")),
    (interrupts, (Build, "judging")),
    (interrupts, (Extract, "spawning")),
    (full_disk, (Build, "writing", RELEASE)),
    (full_disk, (Build, "judging", STORE)),
    (workers, ("crashes", "as it starts")),
    (workers, ("hangs", "at work")),
    *((damage, case) for case in damage.CASES if case[0] in ("skips", "votes", "guesses")),
    (damage, ("crops", "bit-flipped")),
    (damage, ("scores", "zeroed")),
    (damage, ("vectors", "bit-flipped")),
    (read_only, (Build, STORE)),
    (read_only, (Takedown, RELEASE)),
    (read_only, (("push", REPO, "--dry-run"), RELEASE)),
    (limits, ("extract", False)),
]


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    root, originals = tmp_path_factory.mktemp("soak"), sorted(SAMPLE.glob("*.pdf"))
    with rigged(root, papers=2, workers=1, mutants=30, timed=False, originals=originals) as rig:
        yield rig


def name_of(value):
    return (
        "-".join(map(name_of, value)) if isinstance(value, tuple) else getattr(value, "__name__", str(value))
    )


@pytest.mark.parametrize(("scenario", "case"), TRIALS, ids=name_of)
def test_the_promises_hold(rig, scenario, case):
    assert scenario.trial(rig, case, Random(0))  # or it raises `Broken`


def test_each_mutated_pdf_is_read_or_skipped_with_a_reason(rig):
    fates = Counter(mutants.trial(rig, ("extract",), Random(0)))
    assert fates.total() == 30 and 15 < sum(fates[fate] for fate in fates if ": read" in fate) < 30


def test_the_soak_notices_a_release_that_lost_a_shard(rig):
    build = Build.of(rig)
    desk = build.desk()
    next((desk / RELEASE).rglob("*.parquet")).unlink()
    with pytest.raises(Broken, match="does not verify"):
        build.recover(desk)
