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

MAX_DEATHS = 3  # in a row, on one seat
MAX_CALL_SECONDS = 1800  # a batch takes seconds, so by then its actor is stuck in a driver or a file system
_POLL_SECONDS, _REST_SECONDS, _QUIET_SECONDS = 1, 30, 120
_LOST = (RayActorError, ActorUnschedulableError, OutOfMemoryError)


class _Call(NamedTuple):
    seat: Slot
    actor: Any
    batch: list[Any]
    made: float


@dataclass
class ActorPool:
    site: SharedContext
    load: Callable[[int], Stream[Any, Any]]
    seats: Callable[[], Sequence[Slot]]
    note: Callable[[str], None]
    _actors: dict[Slot, Any] = field(default_factory=dict)
    _calls: dict[Future[list[Any]], _Call] = field(default_factory=dict)
    _loaded: set[Slot] = field(default_factory=set)
    _deaths: Counter[Slot] = field(default_factory=Counter)
    _resting_until: dict[Slot, float] = field(default_factory=dict)
    _heard: float = field(default_factory=time.monotonic)

    def stream(self, items: Iterable[Any]) -> Iterator[Any]:
        waiting = peekable(items)
        try:
            while waiting or any(call.batch for call in self._calls.values()):
                if seat := waiting and self._freest_seat():
                    # A new actor gets no input until it has loaded, as its GPU may be another job's.
                    self._call(seat, take(seat.batch, waiting) if seat in self._loaded else [])
                elif not self._calls:
                    time.sleep(_POLL_SECONDS)  # until a node joins
                self._mind_the_clock()
                for future in wait(self._calls, 0 if seat else _POLL_SECONDS, FIRST_COMPLETED).done:
                    call = self._calls.pop(future)
                    if isinstance(error := future.exception(), _LOST):
                        self._bury(call, error)
                        waiting.prepend(*call.batch)
                    else:
                        yield from future.result()
                        self._answered(call)
        finally:
            for actor in self._actors.values():
                ray.kill(actor)

    def _freest_seat(self) -> Slot | None:
        """Each has as many calls queued as running, so that it never waits for the next."""
        busy = Counter(call.seat for call in self._calls.values())
        ready = (seat for seat in self.seats() if self._resting_until.get(seat, 0) < time.monotonic())
        free = (seat for seat in ready if busy[seat] < (2 * seat.calls if seat in self._loaded else 1))
        return min(free, key=lambda seat: busy[seat] / seat.calls, default=None)

    def _call(self, seat: Slot, batch: list[Any]) -> None:
        if seat not in self._actors:
            # It reserves no CPU, or extraction would find none. The two share the cores, as they do locally.
            holder = ray.remote(StageActor).options(
                num_cpus=0,
                num_gpus=seat.gpus,
                max_concurrency=seat.calls,
                scheduling_strategy=NodeAffinitySchedulingStrategy(seat.node, soft=False),
            )
            self._actors[seat] = holder.remote(self.site, partial(self.load, seat.threads))
        actor = self._actors[seat]
        self._calls[actor.run.remote(batch).future()] = _Call(seat, actor, batch, time.monotonic())

    def _mind_the_clock(self) -> None:
        now = time.monotonic()
        if not self._loaded and now > self._heard + _QUIET_SECONDS:
            self.note("Still waiting for a Ray node to load the model. `ray status` shows if none is free.")
            self._heard = inf
        for future, call in self._calls.items():
            if call.batch and now > call.made + MAX_CALL_SECONDS and not future.done():
                ray.kill(call.actor)

    def _answered(self, call: _Call) -> None:
        self._heard = time.monotonic()
        if self._actors.get(call.seat) is call.actor:
            self._loaded.add(call.seat)
            if call.batch:
                del self._deaths[call.seat]

    def _bury(self, call: _Call, error: BaseException) -> None:
        if self._actors.get(call.seat) is not call.actor:
            return
        ray.kill(self._actors.pop(call.seat))
        self._loaded.discard(call.seat)
        if isinstance(error, ActorUnschedulableError):  # its node is gone, or draining
            self._resting_until[call.seat] = time.monotonic() + _REST_SECONDS
            return
        self._deaths[call.seat] += 1
        if self._deaths[call.seat] >= MAX_DEATHS:
            raise UserError(
                f"the model's process on a Ray node keeps dying ({last_line(error)}): check its memory"
            )


def last_line(error: BaseException) -> str:
    return str(error).strip().rpartition("\n")[2]
