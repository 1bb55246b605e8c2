import os
import socket
import time
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
import ray

from diagrambank_builder.build import Options, build
from diagrambank_builder.executors.local import AHEAD
from diagrambank_builder.executors.ray.executor import RayExecutor
from diagrambank_builder.executors.ray.node import SharedContext
from diagrambank_builder.executors.workers import Failure
from diagrambank_common.errors import UserError
from diagrambank_release.format.release import Release
from ray_cluster import ray_cluster


@pytest.fixture(scope="module")
def cluster():
    with ray_cluster() as cluster:
        yield cluster


@pytest.fixture
def second(cluster):
    """A second node, and a way to kill it."""
    node = cluster.add_node()
    kill = partial(cluster.remove_node, node, allow_graceful=False)
    yield kill
    if node in cluster.worker_nodes:
        kill()


@pytest.fixture
def executor(cluster, tmp_path):
    with ray.init(cluster.address):
        yield RayExecutor(lambda: SharedContext(tmp_path, tmp_path, str, ""), print)


def witness(seconds=0.0):
    """A stage that says, for each item, which loading of it did the work and where."""

    def load(threads):
        place = (ray.get_runtime_context().get_node_id(), os.environ.get("CUDA_VISIBLE_DEVICES"))
        loading = os.urandom(8)
        return lambda items: [time.sleep(seconds) or (item, loading, place) for item in items]

    return load


def test_a_build_that_loses_a_node_has_the_bytes_of_a_local_one(
    cluster, second, built_sample, tmp_path, capsys
):
    def progress(stage, done, total):
        if (stage, done) == ("extract", 2):
            second()

    notes = []
    options = Options(out=tmp_path / "out", work=tmp_path / "work", executor="ray", address=cluster.address)
    summary = build(options, progress, notes.append)
    assert notes == ["Ray has 2 CPUs and 0 GPUs."] and not cluster.worker_nodes
    assert summary.release.sha256 == Release.open(built_sample / "diagrambank").sha256
    assert not ray.is_initialized() and not capsys.readouterr().out


def test_each_node_loads_the_model_once_and_a_dead_ones_work_is_redone(second, executor):
    results = []
    for result in executor.stream(witness(0.03), range(300)):
        results.append(result)
        if len({place for *_, place in results}) == 2 and second:
            second = second()
    assert not second and sorted(item for item, *_ in results) == list(range(300))
    assert len({loading for _, loading, _ in results}) == 2


def test_models_go_to_gpus_alone_once_a_node_has_them(cluster, executor):
    node = cluster.add_node(num_gpus=2)  # Ray takes a node's word for it
    try:
        places = Counter(place for *_, place in executor.stream(witness(0.002), range(1500)))
    finally:
        cluster.remove_node(node, allow_graceful=False)
    assert places.keys() == {(node.node_id, "0"), (node.node_id, "1")} and places.total() == 1500


def test_a_gpu_that_another_job_holds_stalls_nothing(cluster, executor):
    node = cluster.add_node(num_gpus=2)
    try:
        other_job = ray.remote(num_gpus=1)(type("Other", (), {})).remote()
        ray.get(other_job.__ray_ready__.remote())
        assert len(list(executor.stream(witness(), range(500)))) == 500
    finally:
        cluster.remove_node(node, allow_graceful=False)


def test_a_hang_or_a_crash_costs_only_its_input(executor):
    slept = dict(executor.run(time.sleep, [600, 0], timeout=1))
    assert slept == {600: Failure("timeout", "still running after 1 s"), 0: None}
    assert dict(executor.run(os._exit, [3], timeout=30)) == {
        3: Failure("crashed", "its worker died with exit code 3")
    }


def test_a_node_that_fails_on_good_inputs_loses_none_and_is_named(executor, monkeypatch):
    monkeypatch.setattr("diagrambank_builder.executors.ray.executor.MAX_FAILURES", 2)
    monkeypatch.setenv("ONLY_HERE", "yes")
    results = executor.run(eval, ["__import__('os').environ['ONLY_HERE']"] * 5, timeout=30)
    assert next(results)[1] == "yes"
    with pytest.raises(UserError, match=f"node {socket.gethostname()} fails on what works here .*KeyError"):
        next(results)


def test_a_worker_follows_its_build_to_another_folder(executor, tmp_path):
    for folder in (tmp_path, tmp_path.parent):
        moved = RayExecutor(partial(SharedContext, folder, folder, str, ""), print)
        assert dict(moved.run(os.path.abspath, ["x"], timeout=30)) == {"x": str(folder / "x")}


def test_a_model_that_hangs_is_replaced(executor, tmp_path, monkeypatch):
    monkeypatch.setattr("diagrambank_builder.executors.ray.actors.MAX_CALL_SECONDS", 1)

    def load(threads):
        first = not (tmp_path / "loaded").exists()
        (tmp_path / "loaded").touch()
        return lambda items: [time.sleep(600 * first) or item for item in items]

    assert list(executor.stream(load, [1])) == [1]


def test_work_in_flight_is_bounded(executor):
    items = iter(range(10_000))
    next(executor.run(abs, items, timeout=30))
    assert next(items) <= AHEAD
    next(executor.stream(witness(), items))
    assert next(items) < AHEAD + 10


def test_a_model_that_keeps_dying_ends_the_run(executor):
    with pytest.raises(UserError, match="keeps dying"):
        list(executor.stream(os._exit, [1]))


def test_a_nodes_error_reaches_the_user_as_it_is(cluster, desk):
    Path("recipe.toml").write_text('[classify]\nmodel = "pdfs"\nrevision = "1"\n')
    with pytest.raises(UserError, match=r"^pdfs is not an open_clip model"):
        build(Options(["pdfs"], recipe="recipe.toml", executor="ray", address=cluster.address))
    assert not Path("diagrambank").exists()


def test_a_node_must_share_the_files_and_the_software(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="cannot see pdfs: mount it"):
        SharedContext(tmp_path, Path("pdfs"), str, "").enter()
    with pytest.raises(UserError, match="has diagrambank 8: install diagrambank 9 there"):
        SharedContext(tmp_path, tmp_path, lambda: "diagrambank 8", "diagrambank 9").enter()
