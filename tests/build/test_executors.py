import multiprocessing
import os
import subprocess
import sys
import time
from collections import Counter
from functools import partial

import pytest

from diagrambank_builder.executors.local import LocalExecutor
from diagrambank_builder.executors.workers import MAX_INPUTS, MAX_WORKER_BYTES, Failure
from diagrambank_common.errors import UserError

# The paper is cropped anew, which takes a worker, and its scores are in the work store already.
BUILD = """
import shutil
from diagrambank_builder.build import Options, build

shutil.rmtree(".diagrambank/cache/crops")
print(build(Options(["pdfs/gated-memory.pdf"], workers=1)).papers["added"], "added")
"""


def test_an_endless_input_is_killed_and_the_rest_finish():
    results = dict(LocalExecutor(1).run(time.sleep, [0, 600, 0.01], timeout=1))
    assert results == {0: None, 600: Failure("timeout", "still running after 1 s"), 0.01: None}


def test_a_worker_that_dies_costs_only_its_input():
    results = dict(LocalExecutor(1).run(os._exit, [3, 4], timeout=30))
    assert results == {code: Failure("crashed", f"its worker died with exit code {code}") for code in (3, 4)}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_an_input_that_asks_for_too_much_memory_is_refused():
    results = dict(LocalExecutor(1).run(bytearray, [MAX_WORKER_BYTES, 1], timeout=30))
    assert results[1] == b"\0" and results[MAX_WORKER_BYTES].detail == "its worker ran out of memory"


def test_a_worker_is_replaced_before_its_leaks_add_up():
    results = LocalExecutor(1).run(eval, ["__import__('os').getpid()"] * (2 * MAX_INPUTS + 1), timeout=30)
    assert sorted(Counter(pid for _, pid in results).values()) == [1, MAX_INPUTS, MAX_INPUTS]


def test_a_bug_that_one_input_meets_costs_only_that_input():
    results = dict(LocalExecutor(1).run(int, ["x", "1"], timeout=30))
    assert results["1"] == 1 and results["x"].detail.startswith("ValueError")


def test_an_error_that_is_not_the_inputs_fault_is_raised(tmp_path):
    with pytest.raises(FileNotFoundError):
        list(LocalExecutor(1).run(os.rmdir, [tmp_path / "nowhere"], timeout=30))


def test_a_worker_that_dies_idle_costs_nothing():
    def items():
        yield -1
        time.sleep(1)
        for worker in multiprocessing.active_children():
            worker.kill()
        yield from range(-9, -1)

    results = dict(LocalExecutor(1).run(abs, items(), timeout=30))
    assert results == {number: -number for number in range(-9, 0)}
    assert not multiprocessing.active_children()


def test_workers_that_cannot_start_end_the_run(monkeypatch):
    monkeypatch.setattr("diagrambank_builder.executors.workers._prepare_worker", partial(os._exit, 1))
    with pytest.raises(UserError, match="keep dying as they start"):
        list(LocalExecutor(1).run(abs, [1], timeout=30))


def test_a_script_needs_no_main_guard(desk):
    (desk / "script.py").write_text(BUILD)
    ended = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=120)
    assert (ended.stdout, ended.stderr) == ("1 added\n", "")
