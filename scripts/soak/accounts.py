"""Put a folder of bad PDFs through `build` or `extract`, under a memory cap, and account for each."""

import json
from pathlib import Path

from diagrambank import Row
from diagrambank_common.files.atomic import sha256_of
from diagrambank_release.format.release import Release
from diagrambank_release.reports.verify import verify

from .commands import PATIENCE, require, started
from .rig import RELEASE, Rig


def fates(rig: Rig, command: str, pdfs: Path, limits: str = "") -> dict[str, str]:
    """Each file's reason for being skipped, else what was lost from it, else `read`."""
    desk, files = rig.desk(), sorted(pdfs.iterdir())
    flags = ["--out", "figures"] if command == "extract" else ["--private", "--recipe", rig.recipe(limits)]
    capped = ("prlimit", f"--data={rig.memory_cap}")
    with started(desk, [command, pdfs, *flags, "--workers", rig.workers, "--json"], capped) as running:
        ended = running.ended(2 * PATIENCE + 10 * len(files))
    require(ended.code == 0 and "Traceback" not in ended.err, f"the run was stopped: {ended.err}")
    report = json.loads(ended.out)
    if command == "extract":
        read = {json.loads(line)["file"]: "read" for line in (desk / "figures" / "papers.jsonl").open()}
    else:
        require(not (faults := verify(desk / RELEASE)), f"the release does not verify: {faults}")
        released = {paper["pdf_sha256"]: paper for paper in Release.open(desk / RELEASE).papers.values()}
        read = {file.name: _fate(paper) for file in files if (paper := released.get(sha256_of(file)))}
    skipped = {Path(skip["file"]).name: skip for skip in report["skipped"]}
    lost = {Path(problem["file"]).name: problem["reason"] for problem in reversed(report["problems"])}
    unclear = [file.name for file in files if (file.name in read) == (file.name in skipped)]
    require(not unclear, f"these were not either read or skipped: {unclear}")
    bugs = [skip for skip in skipped.values() if skip["reason"] == "crashed" and "Error:" in skip["detail"]]
    require(not bugs, f"these met a bug: {bugs}")
    return (
        read
        | {name: f"read, but for {reason}" for name, reason in lost.items()}
        | {name: skip["reason"] for name, skip in skipped.items()}
    )


def _fate(paper: Row) -> str:
    problems = paper["vector_problems"]
    return f"read, but for a vector form ({problems[0]['reason']})" if problems else "read"
