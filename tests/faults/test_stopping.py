"""Ways of stopping that the soak's scenarios meet only by chance."""

import subprocess
import sys

import pytest

from diagrambank_builder.cascade.settings import Settings
from diagrambank_builder.cascade.votes import open_votes
from diagrambank_common.errors import UserError
from made_up_rows import paper, release_of
from scripts.soak.commands import run

STUBBORN = """
import multiprocessing, signal, threading
from diagrambank_cli.interrupt import interruptible

signal.signal(signal.SIGINT, signal.default_int_handler)
worker = multiprocessing.get_context("fork").Process(target=threading.Event().wait)
worker.start()
threading.Thread(target=threading.Event().wait).start()
with interruptible():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ImportError("as from a library that was loading")
"""
SETTINGS = Settings(voters=[{"model": "one"}])


def test_ctrl_c_ends_threads_and_workers_that_would_never_stop():
    # The pipes close only when the worker is gone too.
    ended = subprocess.run([sys.executable, "-c", STUBBORN], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stderr.strip()) == (130, "Interrupted.")


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_duckdb_with_no_room_gives_one_line(tmp_path):
    release_of(tmp_path / "diagrambank", [paper("a")])
    ended = run(tmp_path, ["export", "duckdb", "--out", "db"], ["prlimit", "--fsize=10000"])
    ended.failed_naming("no room", "diagrambank.duckdb")


def spoilt_votes(work, old, new):
    with open_votes(work) as votes:
        for image in ("aaaa", "bbbb", "cccc"):
            votes.add(image, SETTINGS.voters[0], "diagram" if image == "aaaa" else "plot")
    path = work / "votes.sqlite"
    path.write_bytes(path.read_bytes().replace(old, new))


def test_a_damaged_label_is_no_vote_and_can_be_replaced(tmp_path):
    spoilt_votes(tmp_path, b"diagram", b"diagral")
    figure = {"pixels_sha256": "aaaa", "votes": []}
    with open_votes(tmp_path) as votes:
        assert votes.answers(figure, SETTINGS) == {}
        votes.add("aaaa", SETTINGS.voters[0], "diagram")
        assert votes.answers(figure, SETTINGS) == {"voter_1": "diagram"}


@pytest.mark.parametrize(
    ("old", "new"), [(b"aaaa", b"zaaa"), (b"CREATE TABLE votes", b"CREATE \xd4ABLE votes")]
)
def test_damage_that_could_hide_votes_is_named(tmp_path, old, new):
    spoilt_votes(tmp_path, old, new)
    with pytest.raises(UserError, match=r"votes\.sqlite is damaged"), open_votes(tmp_path) as votes:
        votes.check()
