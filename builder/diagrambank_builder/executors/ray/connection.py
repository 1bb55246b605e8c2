"""Start Ray on this machine, or join a cluster."""

import logging
import os
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import psutil
import ray
from ray._private import node, ray_constants

from diagrambank_common.errors import UserError

_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
_OBJECT_STORE_BYTES = 256 * 2**20  # images travel by the work store, so Ray carries only text
_TOKEN = secrets.token_hex(32)  # Ray keeps the first one that a process sees


@contextmanager
def connected(address: str | None, cpus: int) -> Iterator[None]:
    """A connection that the calling program has made already is used, and left open."""
    if ray.is_initialized():
        yield
        return
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints a node's death there, amid --json
        stack.callback(ray.shutdown)
        if address := address or os.environ.get("RAY_ADDRESS"):
            _join(address)
        else:
            stack.enter_context(kept_to_this_machine())
            _start(cpus)
        yield


@contextmanager
def kept_to_this_machine() -> Iterator[None]:
    """Left alone, a new Ray takes code to run from anyone on the network, and calls out."""
    environment = {
        ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",  # on any system, this means loopback only
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,
    }
    with (
        patch.dict(os.environ, environment),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and usage reports off, that server probes the clouds' metadata addresses.
        patch.object(node.Node, "start_api_server"),
    ):
        yield


def _start(cpus: int) -> None:
    older = set(psutil.Process().children(recursive=True))
    try:
        ray.init("local", num_cpus=cpus, object_store_memory=_OBJECT_STORE_BYTES, **_QUIET)
    except BaseException:  # such as Ctrl-C. Ray cannot shut down what it has only half started
        for process in set(psutil.Process().children(recursive=True)) - older:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        raise


def _join(address: str) -> None:
    try:
        if address != "auto":
            head = urlsplit(f"//{address}")
            if head.path or not (head.hostname and head.port):
                raise ValueError("it is neither HOST:PORT nor auto")
            socket.create_connection((head.hostname, head.port), timeout=10).close()  # Ray tries for minutes
        ray.init(address, **_QUIET)
    except (OSError, RuntimeError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise UserError(
            f"cannot join Ray at {address} ({cause}): run this on one of the cluster's nodes, "
            "with the address that `ray start --head` printed"
        ) from None
