import os
import sys
import time
from collections import Counter

import pytest

from diagrambank_builder.executors.local import LocalExecutor
from diagrambank_builder.executors.workers import MAX_INPUTS, MAX_WORKER_BYTES, Failure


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
