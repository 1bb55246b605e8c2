"""Put the doubtful figures to the judges, many at a time."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from diagrambank import Row
from diagrambank_builder.cascade.judge import BadRequest, Client, EndpointDown, NoVote, as_data_url
from diagrambank_builder.cascade.rules import decide
from diagrambank_builder.cascade.settings import Endpoint, Settings
from diagrambank_builder.cascade.votes import Votes
from diagrambank_common.progress import Progress

GIVE_UP_AFTER = 8  # failures in a row, each after its own retries


@dataclass
class Panel:
    settings: Settings
    endpoints: Mapping[str, Endpoint]
    votes: Votes
    image_of: Callable[[Row], bytes | None]
    max_calls: int | None = None
    calls: int = 0
    unanswered: Counter[str] = field(default_factory=Counter)
    """The images that still await a vote, by reason."""
    _down: Counter[str] = field(default_factory=Counter)
    _bad_requests: Counter[str] = field(default_factory=Counter)
    _checking: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    def ask(self, figures: Sequence[Row], progress: Progress) -> None:
        """Store each vote as it comes. One figure's judges are asked in turn, since each may settle it."""
        asyncio.run(self._hear_all(figures, progress))

    async def _hear_all(self, figures: Sequence[Row], progress: Progress) -> None:
        clients = {name: Client(judge, self.endpoints[name]) for name, judge in self.settings.judges.items()}
        slots = {name: asyncio.Semaphore(endpoint.concurrency) for name, endpoint in self.endpoints.items()}
        # Copies of one image share its votes, so they must not be heard at the same time.
        copies: dict[str, list[Row]] = {}
        for figure in figures:
            copies.setdefault(figure["pixels_sha256"], []).append(figure)
        waiting, done = iter(copies.values()), 0

        async def work() -> None:
            nonlocal done
            for group in waiting:
                try:
                    for figure in group:
                        await self._hear(figure, clients, slots)
                except NoVote as reason:
                    self.unanswered[str(reason)] += 1
                done += 1
                progress("judge", done, len(copies))

        async with AsyncExitStack() as stack:
            for client in clients.values():
                await stack.enter_async_context(client.api)
            await asyncio.gather(
                *(work() for _ in range(sum(e.concurrency for e in self.endpoints.values())))
            )

    async def _hear(
        self, figure: Row, clients: Mapping[str, Client], slots: Mapping[str, asyncio.Semaphore]
    ) -> None:
        url = ""
        while name := decide(figure, self.settings, self.votes.answers(figure, self.settings)).awaits:
            judge = self.settings.judges[name]
            async with slots[name]:
                await self._check(name, clients[name])
                if self._down[name] >= GIVE_UP_AFTER:
                    raise NoVote(f"{judge.model}: not asked, after {GIVE_UP_AFTER} failures in a row")
                if self._is_capped():
                    raise NoVote(f"not asked, past the cap of {self.max_calls} calls")
                if not (image := self.image_of(figure)):
                    raise NoVote("its image is not in the work store; build with its PDF")
                self.calls += 1
                url = url or await asyncio.to_thread(as_data_url, image)
                try:
                    label = await clients[name].ask(url)
                except NoVote as reason:
                    self._down[name] += isinstance(reason, EndpointDown)
                    self._bad_requests[name] += isinstance(reason, BadRequest)
                    raise NoVote(f"{judge.model}: {reason}") from None
            self._down[name] = self._bad_requests[name] = 0
            self.votes.add(figure["pixels_sha256"], judge, label)

    async def _check(self, name: str, client: Client) -> None:
        """A run of bad requests ends a judge only if a blank image makes one more."""
        async with self._checking[name]:
            is_in_doubt = self._bad_requests[name] >= GIVE_UP_AFTER - 1 and self._down[name] < GIVE_UP_AFTER
            if is_in_doubt and not self._is_capped():
                self.calls += 1
                self._down[name] = 0 if await client.takes_images() else GIVE_UP_AFTER
                self._bad_requests[name] = 0

    def _is_capped(self) -> bool:
        return self.max_calls is not None and self.calls >= self.max_calls
