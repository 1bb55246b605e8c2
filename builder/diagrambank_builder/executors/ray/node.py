"""What runs on a Ray node."""

import os
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from diagrambank_builder.executors.local import Stream
from diagrambank_builder.executors.workers import Failure, Item, Result, Workers
from diagrambank_common.errors import UserError

_worker = Workers(1)


@dataclass(frozen=True)
class SharedContext:
    """What every node must share with the one that runs the build."""

    folder: Path
    marker: Path
    """Something new in the work store, which a node's own store at that path would lack."""
    software: Callable[[], str]
    """Describes the versions that are installed where it is called."""
    required: str

    def enter(self) -> None:
        node = f"the Ray node {socket.gethostname()}"
        if (installed := self.software()) != self.required:
            raise UserError(f"{node} has {installed}: install {self.required} there, as here")
        for path in (self.folder, self.marker):
            if not (self.folder / path).exists():
                raise UserError(f"{node} cannot see {path}: mount it on every node, at the same path")
        os.chdir(self.folder)

    def run(self, stage: Callable[[Item], Result], item: Item) -> Result:
        self.enter()
        return stage(item)


def run_guarded(stage: Callable[[Item], Result], timeout: float, item: Item) -> tuple[str, Result | Failure]:
    """This node's name, and the result of a child process that has the limits of a local worker."""
    return socket.gethostname(), _worker.run(stage, timeout, item)


class StageActor:
    """An actor that loads a stage once. Its first call comes alone; later ones may run side by side."""

    def __init__(self, context: SharedContext, load: Callable[[], Stream[Any, Any]]) -> None:
        # Not loaded here, because Ray reports an error in `__init__` as the actor's death.
        self.context, self.stage = context, cache(load)

    def run(self, batch: Sequence[Any]) -> list[Any]:
        self.context.enter()
        return list(self.stage()(batch))
