"""Starting up, and the commands that take in papers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import fake_sources
from benchmarks import peers
from benchmarks.inputs import Inputs
from benchmarks.measure import Timing, command, whole
from benchmarks.report import Line
from fake_openreview import FakeOpenReview

# As multiples of the yardstick. The corpus's README gives them, for its own papers.
PDFFIGURES = {"read": 6.9, "render": 5.8}
PAPERS_PIPELINE = 1.8
ICLR_2025 = 3_704  # accepted papers
ACL_2024 = 2_000  # about as many as it has with its Findings


def start(given: Inputs) -> Iterator[Line]:
    if given.is_large:
        return
    yield Line("`--help`", "", command("--help"), "Python imports `click`", whole(peers.only_import, "click"))
    ours, theirs = (whole(peers.only_import, module) for module in ("diagrambank", "datasets"))
    yield Line("`import diagrambank`", "", ours, "`import datasets`", theirs)


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _beside_yardstick(
    job: str, given: Inputs, ours: Timing, work: str, rival: str = "", its: float = 0
) -> Line:
    theirs = given.yardstick.get(work)
    note = f"{its * theirs.seconds / ours.seconds:.1f} times as fast as {rival}" if rival and theirs else ""
    peer = "the yardstick's " + ("`render` + `clip`" if work == "all" else f"`{work}`")
    return Line(job, given.of_papers, ours, peer, theirs, note)


def extract(given: Inputs) -> Iterator[Line]:
    yield from (lines := _on_one_core(given, "one core"))
    ours = command("extract", given.papers, "--out", "all")
    yield Line("`extract`", given.of_papers, ours, "the same on one core", lines[-1].ours)
    if given.is_large:
        yield from _on_one_core(replace(given, part="wide"), "one core, other templates")


def _on_one_core(given: Inputs, how: str) -> list[Line]:
    words = ("extract", given.papers, "--out")
    with one_core():
        boxes = command(*words, f"{given.part}-boxes", "--no-images")
        images = command(*words, f"{given.part}-images")
    return [
        _beside_yardstick(f"{job}, {how}", given, ours, work, "PDFFigures 2.0", PDFFIGURES[work])
        for job, ours, work in (("`extract --no-images`", boxes, "read"), ("`extract`", images, "render"))
    ]


def build(given: Inputs) -> Iterator[Line]:
    first, again = (command("build", given.papers, "--private") for _ in range(2))
    yield _beside_yardstick("`build`", given, first, "all", "the paper's pipeline", PAPERS_PIPELINE)
    hashing = whole(peers.hash_files, given.papers)
    yield Line("`build`, with nothing new", given.of_papers, again, "SHA-256 of the PDFs", hashing)


def hydrate(given: Inputs) -> Iterator[Line]:
    source = (given.built / "public", "--pdfs", given.papers)
    ours = command("hydrate", *source, "--out", "full", "--work", "work")
    yield _beside_yardstick("`hydrate --pdfs`", given, ours, "render")
    ours = command("build", "--from-manifest", *source, "--out", "again")
    yield _beside_yardstick("`build --from-manifest`", given, ours, "render")
    published = given.published(rows := given.rows_at(0.2))
    command("import", published, "--no-images", "--out", "links")
    ours = command("hydrate", "links", "--tarballs", published, "--out", "filled")
    yield Line("`hydrate --tarballs`", f"{rows:,} rows", ours, *_reading(published))


def _reading(published: Path) -> tuple[str, Timing]:
    return "`json` and `tarfile` read it all", whole(peers.read_published, published, True)


def adopt(given: Inputs) -> Iterator[Line]:
    source = given.published(given.rows_at(1))
    ours = command("import", source, "--no-images", "--out", "links")
    theirs = whole(peers.read_published, source, False)
    yield Line("`import --no-images`", given.of_rows, ours, "`json` parses the lines", theirs)
    yield Line("`import --private`", given.of_rows, command("import", source, "--private"), *_reading(source))


def openreview(given: Inputs) -> Iterator[Line]:
    count, venue_id = ICLR_2025 if given.is_large else 6, "ICLR.cc/2025/Conference"
    listed, peer = f"{count:,} notes", "`openreview-py`"
    with FakeOpenReview(timeout=60) as fake:
        for _ in range(count):
            fake.add("ICLR", 2025)
        ours, theirs = command("openreview", "ICLR:2025"), whole(peers.list_notes, venue_id, 2)
        yield Line("`openreview`", listed, ours, f"{peer} gets two papers", theirs)
        ours, theirs = command("build", "ICLR:2025", "--dry-run"), whole(peers.list_notes, venue_id, 0)
        yield Line("`build ICLR:2025 --dry-run`", listed, ours, f"{peer} lists the venue", theirs)


def check(given: Inputs) -> Iterator[Line]:
    with fake_sources.serving() as fake:
        fake.with_samples()
        floor = "`import datasets`", whole(peers.only_import, "datasets")
        yield Line("`check`, with no pauses", "", command("check"), *floor)
        for number in range(count := ACL_2024 if given.is_large else 6):
            fake.acl(f"2024.acl-long.{number + 1}")
        yield Line(
            "`build ACL:2024 --dry-run`",
            f"{count:,} papers",
            command("build", "ACL:2024", "--dry-run"),
            *floor,
        )


CASES = {
    "help": start,
    "extract": extract,
    "build": build,
    "hydrate": hydrate,
    "import": adopt,
    "openreview": openreview,
    "check": check,
}
