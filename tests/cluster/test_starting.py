import os
import socket
import subprocess
import sys
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest
import ray
from hypothesis import given
from hypothesis import strategies as st

from diagrambank_builder.build import Options, build
from diagrambank_builder.executors.ray.connection import connected
from diagrambank_builder.executors.ray.slots import MAX_CORES, slots_on
from diagrambank_common.errors import UserError
from diagrambank_release.format.release import Release

COMMAND = [Path(sys.executable).with_name("diagrambank"), "build", "--executor", "ray", "--workers", "2"]


def is_loopback(host):
    return ip_address(host.removeprefix("::ffff:")).is_loopback


def test_with_no_address_ray_is_started_on_loopback_alone_and_stopped(built_sample, tmp_path):
    # Any HTTP request would land here, and no further.
    with socket.create_server(("127.0.0.1", 0)) as trap:
        proxy = f"http://127.0.0.1:{trap.getsockname()[1]}"
        environment = os.environ | {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ""}
        run = psutil.Popen(COMMAND, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True)
        assert run.stderr.readline() == "Ray has 2 CPUs and 0 GPUs.\n"
        family = run.children(recursive=True)
        listening = [c.laddr.ip for process in (run, *family) for c in process.net_connections("tcp")]
        assert run.wait() == 0
        trap.setblocking(False)
        with pytest.raises(BlockingIOError):
            trap.accept()
    assert listening and all(map(is_loopback, listening))
    assert not psutil.wait_procs(family, timeout=30)[1]
    assert Release.open(tmp_path / "diagrambank").sha256 == Release.open(built_sample / "diagrambank").sha256


def test_one_process_can_start_ray_again():
    for _ in range(2):
        with connected(None, cpus=1):
            assert ray.cluster_resources()["CPU"] == 1


def test_a_build_with_nothing_to_compute_needs_no_cluster(desk):
    assert build(Options(["pdfs"], executor="ray", address="127.0.0.1:1")).papers == {"added": 6}


@pytest.mark.parametrize(
    ("executor", "address", "message"),
    [
        ("ray", "127.0.0.1:1", r"cannot join Ray at 127.0.0.1:1 \(.*refused"),
        ("ray", "localhost", "neither HOST:PORT nor auto"),
        ("ray", "ray://localhost:10001", "neither HOST:PORT nor auto"),
        ("local", "auto", "add --executor ray"),
    ],
)
def test_a_bad_address_is_refused_at_once(tmp_path, executor, address, message):
    with pytest.raises(UserError, match=message):
        build(Options(out=tmp_path / "out", work=tmp_path / "work", executor=executor, address=address))


@given(st.lists(st.tuples(st.integers(0, 200), st.sampled_from([0, 0, 0, 1, 8])), max_size=5))
def test_every_gpu_has_a_slot_or_else_every_core(nodes):
    slots = slots_on({str(n): {"CPU": cpus, "GPU": gpus} for n, (cpus, gpus) in enumerate(nodes)})
    assert len(set(slots)) == len(slots) and all(slot.calls and slot.threads for slot in slots)
    if gpus := sum(gpus for _, gpus in nodes):
        assert [slot.gpus for slot in slots] == [1] * gpus
    else:
        assert sum(slot.calls for slot in slots) == sum(cpus for cpus, _ in nodes)
        assert all(slot.calls <= MAX_CORES for slot in slots)
