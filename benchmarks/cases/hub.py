"""Publishing and fetching, against the tests' Hub on loopback."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import peers
from benchmarks.cases.releases import a_paper
from benchmarks.inputs import Inputs, copy
from benchmarks.measure import command, whole
from benchmarks.report import Line
from fake_hub import serving

OURS, THEIRS = "lab/diagrambank", "lab/peer"


def publish(given: Inputs) -> Iterator[Line]:
    paper = a_paper(copy(given.release))
    with serving(Path.cwd()) as hub:
        upload = whole(peers.upload, THEIRS, given.release)
        download, squash = whole(peers.download, THEIRS), whole(peers.squash, THEIRS)
        del hub.repos[THEIRS]  # which it holds in memory

        yield Line("`push`", given.of_rows, command("push", OURS), "`upload_folder`", upload)
        for out, *flags in ("whole",), ("outline", "--metadata-only"):
            ours = command("pull", OURS, "--out", out, *flags)
            yield Line(
                f"`{' '.join(['pull', *flags])}`", given.of_rows, ours, "`snapshot_download`", download
            )
        command("takedown", paper, "--reason", "asked")
        yield Line(
            "`push`, after a takedown", given.of_rows, command("push", OURS), "`upload_folder`", upload
        )
        yield Line(
            "`purge`", given.of_rows, command("purge", OURS, "--yes"), "`super_squash_history`", squash
        )


CASES = dict.fromkeys(("push", "pull", "purge"), publish)
