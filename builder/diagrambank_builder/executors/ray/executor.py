"""The executor that runs a build's stages on Ray."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from diagrambank_builder.executors.local import AHEAD, LocalExecutor, Stream, as_finished
from diagrambank_builder.executors.ray.actors import ActorPool, last_line
from diagrambank_builder.executors.ray.connection import connected
from diagrambank_builder.executors.ray.node import SharedContext, run_guarded
from diagrambank_builder.executors.ray.slots import slots_on
from diagrambank_builder.executors.workers import Failure, Item, Result
from diagrambank_common.errors import UserError

MAX_FAILURES = 10  # in a row, on one node
_REFRESH_SECONDS = 1
# Only the loss of a node or of its Ray worker is retried: the input itself runs in a child of that worker.
_guarded: Any = ray.remote(num_cpus=1, max_retries=10, scheduling_strategy="SPREAD")(run_guarded)


@dataclass
class RayExecutor:
    connect: Callable[[], SharedContext]
    """Called when there is work, so that a rerun with none starts nothing."""
    note: Callable[[str], None]
    _failures: Counter[str] = field(default_factory=Counter)
    _nodes: dict[str, dict[str, float]] = field(default_factory=dict)
    _refreshed: float = 0

    def run(
        self, stage: Callable[[Item], Result], items: Iterable[Item], timeout: float
    ) -> Iterator[tuple[Item, Result | Failure]]:
        def submit(item: Item) -> Future[tuple[str, Result | Failure]]:
            return _guarded.remote(partial(self._context.run, stage), timeout, item).future()

        def most() -> int:
            return AHEAD * max(1, int(sum(has.get("CPU", 0) for has in self._live_nodes().values())))

        for item, future in as_finished(submit, items, most):
            node, result = future.result()
            if isinstance(result, Failure) and result.reason != "timeout":
                # The node may be broken, or shutting down. Only a failure here too is the input's.
                [(_, here)] = LocalExecutor(1).run(stage, [item], timeout)
                self._failures[node] += not isinstance(here, Failure)
                if self._failures[node] >= MAX_FAILURES:
                    raise UserError(
                        f"the Ray node {node} fails on what works here ({result.reason}: {result.detail}): "
                        "mend or remove it. It must be able to read the PDFs, at the same paths"
                    )
                result = here
            elif not isinstance(result, Failure):
                del self._failures[node]
            yield item, result

    def stream(self, load: Callable[[int], Stream[Item, Result]], items: Iterable[Item]) -> Iterator[Result]:
        return ActorPool(self._context, load, lambda: slots_on(self._live_nodes()), self.note).stream(items)

    @cached_property
    def _context(self) -> SharedContext:
        return self.connect()

    def _live_nodes(self) -> dict[str, dict[str, float]]:
        if time.monotonic() > self._refreshed + _REFRESH_SECONDS:
            self._nodes = {node["NodeID"]: node["Resources"] for node in ray.nodes() if node["Alive"]}
            self._refreshed = time.monotonic()
        return self._nodes


@contextmanager
def ray_executor(
    address: str | None, workers: int, scratch: Path, note: Callable[[str], None], software: Callable[[], str]
) -> Iterator[RayExecutor]:
    """Every node must see `scratch`, and get the same answer from `software`, which must be picklable."""

    def connect() -> SharedContext:
        stack.enter_context(connected(address, workers))
        has = ray.cluster_resources()
        note(f"Ray has {has.get('CPU', 0):,.0f} CPUs and {has.get('GPU', 0):,.0f} GPUs.")
        marker = Path(stack.enter_context(TemporaryDirectory(dir=scratch)))
        return SharedContext(Path.cwd(), marker, software, software())

    with ExitStack() as stack:
        try:
            yield RayExecutor(connect, note)
        except RayError as error:
            if isinstance(error, RayTaskError) and isinstance(error.cause, (OSError, UserError)):
                raise error.cause from None
            raise UserError(
                f"Ray could not run the work ({last_line(error)}): check that every node is up, with "
                "DiagramBank installed. What was finished is kept"
            ) from error
