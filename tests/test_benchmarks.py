"""The benchmark's plumbing. Its times are not judged here."""

import inspect
import sys

import click
import pytest

from benchmarks import made_up, peers
from benchmarks.cases import CASES
from benchmarks.inputs import Inputs, copy
from benchmarks.measure import Timing, command, program, whole
from benchmarks.report import Line, markdown
from diagrambank_cli.main import main
from diagrambank_release.reports.verify import verify
from made_up_rows import files_of, paper, release_of


def commands(group=main):
    for name in group.list_commands(None):
        found = group.get_command(None, name)
        yield from ([name, *rest] for rest in (commands(found) if isinstance(found, click.Group) else [[]]))


@pytest.mark.parametrize("words", list(commands()), ids=" ".join)
def test_every_command_has_a_case_that_runs_it(words):
    source = inspect.getsource(CASES.get(words[-1]) or CASES[words[0]])
    assert all(f'"{word}' in source for word in words)


def test_the_memory_of_a_jobs_workers_is_counted():
    worker = "import time; held = b'x' * 100_000_000; time.sleep(0.5)"
    run = program(sys.executable, "-c", f"import subprocess as s; s.run({[sys.executable, '-c', worker]})")
    assert 100e6 < run.peak_bytes < 200e6


def test_a_command_that_fails_gives_no_time(tmp_path):
    with pytest.raises(RuntimeError, match="No such command"):
        command("nothing")
    with pytest.raises(RuntimeError, match="FileNotFoundError"):
        whole(peers.read_published, tmp_path, False)


def test_the_made_up_release_is_sound_and_a_copy_of_it_stands_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"/>'
    drawn = {"form": "vector", "svg": svg, "svg_size": len(svg)}
    source = release_of(tmp_path / "source", [paper("real", drawn, drawn)]).folder
    made_up.write(str(source), "release-8", 8)
    original = Inputs("large", tmp_path, tmp_path, 8).release
    before = files_of(original)
    made_up.write(str(source), str(copy(original, "later")), 2, 8, 2027)
    assert files_of(original) == before != files_of(tmp_path / "later")
    assert verify(original) == verify(tmp_path / "later") == []


def test_the_table_puts_a_jobs_sizes_side_by_side():
    small = [
        Line("a", "6 papers", Timing(0.05, 20e6), "peer", Timing(0.1)),
        Line("b", "", Timing(1), "", None),
    ]
    large = [Line("a", "82 papers", Timing(30, 1.5e9), "peer", Timing(12), "noted")]
    assert markdown(small, large).splitlines()[2:] == [
        "| a | peer | 50.0 ms | 0.50 × 0.10 s | 20 MB | 82 papers | 30.0 s | 2.5 × 12.0 s | 1,500 MB |",
        "| b |  | 1.0 s |  | 0 MB |  |  |  |  |",
        "",
        "- a, 82 papers: noted.",
    ]
