"""Feed the actors that hold a model, while nodes come and go."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any, NamedTuple

import ray
from more_itertools import peekable, take
from ray.exceptions import ActorUnschedulableError, OutOfMemoryError, RayActorError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from diagrambank_builder.executors.local import Stream
from diagrambank_builder.executors.ray.node import SharedContext, StageActor
from diagrambank_builder.executors.ray.slots import Slot
from diagrambank_common.errors import UserError

MAX_DEATHS = 3  # in a row, on one slot
MAX_CALL_SECONDS = 1800  # a batch takes seconds, so by then its actor is stuck in a driver or a file system
_POLL_SECONDS, _RETRY_SECONDS, _QUIET_SECONDS = 1, 30, 120
_LOST = (RayActorError, ActorUnschedulableError, OutOfMemoryError)


class _Call(NamedTuple):
    slot: Slot
    actor: Any
    batch: list[Any]
    started: float


@dataclass
class ActorPool:
    """Ray's own pool has a fixed set of actors, and drops the input of one that dies."""

    context: SharedContext
    load: Callable[[int], Stream[Any, Any]]
    slots: Callable[[], Sequence[Slot]]
    note: Callable[[str], None]
    _actors: dict[Slot, Any] = field(default_factory=dict)
    _calls: dict[Future[list[Any]], _Call] = field(default_factory=dict)
    _loaded: set[Slot] = field(default_factory=set)
    _deaths: Counter[Slot] = field(default_factory=Counter)
    _retry_at: dict[Slot, float] = field(default_factory=dict)
    _last_answer: float = field(default_factory=time.monotonic)

    def stream(self, items: Iterable[Any]) -> Iterator[Any]:
        waiting = peekable(items)
        try:
            while waiting or any(call.batch for call in self._calls.values()):
                if slot := waiting and self._least_busy_slot():
                    # A new actor gets no input until it has loaded, as its GPU may be another job's.
                    self._call(slot, take(slot.batch, waiting) if slot in self._loaded else [])
                elif not self._calls:
                    time.sleep(_POLL_SECONDS)  # until a node joins
                self._check_timeouts()
                for future in wait(self._calls, 0 if slot else _POLL_SECONDS, FIRST_COMPLETED).done:
                    call = self._calls.pop(future)
                    if isinstance(error := future.exception(), _LOST):
                        self._remove_actor(call, error)
                        waiting.prepend(*call.batch)
                    else:
                        yield from future.result()
                        self._record_answer(call)
        finally:
            for actor in self._actors.values():
                ray.kill(actor)

    def _least_busy_slot(self) -> Slot | None:
        """Each has as many calls queued as running, so that it never waits for the next."""
        busy = Counter(call.slot for call in self._calls.values())
        ready = (slot for slot in self.slots() if self._retry_at.get(slot, 0) < time.monotonic())
        free = (slot for slot in ready if busy[slot] < (2 * slot.calls if slot in self._loaded else 1))
        return min(free, key=lambda slot: busy[slot] / slot.calls, default=None)

    def _call(self, slot: Slot, batch: list[Any]) -> None:
        if slot not in self._actors:
            # It reserves no CPU, or extraction would find none. The two share the cores, as they do locally.
            actor_class = ray.remote(StageActor).options(
                num_cpus=0,
                num_gpus=slot.gpus,
                max_concurrency=slot.calls,
                scheduling_strategy=NodeAffinitySchedulingStrategy(slot.node, soft=False),
            )
            self._actors[slot] = actor_class.remote(self.context, partial(self.load, slot.threads))
        actor = self._actors[slot]
        self._calls[actor.run.remote(batch).future()] = _Call(slot, actor, batch, time.monotonic())

    def _check_timeouts(self) -> None:
        now = time.monotonic()
        if not self._loaded and now > self._last_answer + _QUIET_SECONDS:
            self.note("Still waiting for a Ray node to load the model. `ray status` shows if none is free.")
            self._last_answer = inf
        for future, call in self._calls.items():
            if call.batch and now > call.started + MAX_CALL_SECONDS and not future.done():
                ray.kill(call.actor)

    def _record_answer(self, call: _Call) -> None:
        self._last_answer = time.monotonic()
        if self._actors.get(call.slot) is call.actor:
            self._loaded.add(call.slot)
            if call.batch:
                del self._deaths[call.slot]

    def _remove_actor(self, call: _Call, error: BaseException) -> None:
        if self._actors.get(call.slot) is not call.actor:
            return
        ray.kill(self._actors.pop(call.slot))
        self._loaded.discard(call.slot)
        if isinstance(error, ActorUnschedulableError):  # its node is gone, or draining
            self._retry_at[call.slot] = time.monotonic() + _RETRY_SECONDS
            return
        self._deaths[call.slot] += 1
        if self._deaths[call.slot] >= MAX_DEATHS:
            raise UserError(
                f"the model's process on a Ray node keeps dying ({last_line(error)}): check its memory"
            )


def last_line(error: BaseException) -> str:
    return str(error).strip().rpartition("\n")[2]
