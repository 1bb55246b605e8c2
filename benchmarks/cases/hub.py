"""Publishing and fetching, against the tests' Hub on loopback."""

import sys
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
        hub.most_files = sys.maxsize  # the peer sends all in one commit
        upload = "`upload_folder`, all files", whole(peers.upload, THEIRS, given.release)
        download = "`snapshot_download`, all files", whole(peers.download, THEIRS)
        squash = "`super_squash_history`", whole(peers.squash, THEIRS)
        del hub.repos[THEIRS]  # which it holds in memory

        rows = given.of_rows
        yield Line("`push`", rows, command("push", OURS), *upload)
        yield Line("`pull`", rows, command("pull", OURS, "--out", "whole"), *download)
        ours = command("pull", OURS, "--metadata-only", "--out", "outline")
        yield Line("`pull --metadata-only`", rows, ours, *download)
        command("takedown", paper, "--reason", "asked")
        yield Line("`push`, after a takedown", rows, command("push", OURS), *upload)
        yield Line("`purge`", rows, command("purge", OURS, "--yes"), *squash)


CASES = dict.fromkeys(("push", "pull", "purge"), publish)
