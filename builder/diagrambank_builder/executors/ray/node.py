"""What runs on a Ray node."""

import os
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from diagrambank_builder.executors.local import Stream
from diagrambank_builder.executors.workers import Failure, Item, Result, guarded_pool, outcome, schedule
from diagrambank_builder.extract.model import VERSION
from diagrambank_common.errors import UserError

_own_pool = cache(partial(guarded_pool, 1))


@cache
def software() -> str:
    """What decides a crop's pixels. A node with other versions would file other results under one key."""
    return f"diagrambank {version('diagrambank')} (extractor {VERSION}) and PyMuPDF {version('pymupdf')}"


@dataclass(frozen=True)
class SharedContext:
    """What every node must share with the one that runs the build."""

    folder: Path
    proof: Path
    """Something new in the work store, which a node's own store at that path would lack."""
    software: str = field(default_factory=software)

    def enter(self) -> None:
        node = f"the Ray node {socket.gethostname()}"
        if software() != self.software:
            raise UserError(f"{node} has {software()}: install {self.software} there, as here")
        for path in (self.folder, self.proof):
            if not (self.folder / path).exists():
                raise UserError(f"{node} cannot see {path}: mount it on every node, at the same path")
        os.chdir(self.folder)

    def run(self, stage: Callable[[Item], Result], item: Item) -> Result:
        self.enter()
        return stage(item)


def run_guarded(stage: Callable[[Item], Result], timeout: float, item: Item) -> tuple[str, Result | Failure]:
    """This node's name, and the result of a child process that has the limits of a local worker."""
    return socket.gethostname(), outcome(schedule(_own_pool(), stage, timeout, item), timeout)


class StageActor:
    """An actor that loads a stage once. Its first call comes alone; later ones may run side by side."""

    def __init__(self, site: SharedContext, load: Callable[[], Stream[Any, Any]]) -> None:
        # Not loaded here, because Ray reports an error in `__init__` as the actor's death.
        self.site, self.stage = site, cache(load)

    def run(self, batch: Sequence[Any]) -> list[Any]:
        self.site.enter()
        return list(self.stage()(batch))
