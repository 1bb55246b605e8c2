"""The Python API."""

from collections.abc import Iterator

from benchmarks import calls
from benchmarks.inputs import Inputs, loading_models
from benchmarks.measure import inside, parts
from benchmarks.report import Line

EPOCH = 1_000  # samples of it that are timed


def load(given: Inputs) -> Iterator[Line]:
    choice, rows = (given.release, given.holdout), given.of_rows
    loads = {}
    for state in ("cold", "warm"):
        theirs, loads[state] = inside(calls.load_dataset, *choice), inside(calls.load, *choice)
        yield Line(f"`load_dataset`, {state}", rows, theirs, *given.hashing)
        yield Line(f"`load`, {state}", rows, loads[state], "`load_dataset`", theirs)
    another = inside(calls.load, *choice, "all_clip")
    yield Line("`load`, another view", rows, another, "`load`, cold", loads["cold"])

    ours, theirs = (parts(calls.stream, *choice, plain) for plain in (False, True))
    for step in ours:
        yield Line(f"`load`, streamed: {step}", rows, ours[step], "`load_dataset`", theirs[step])
    yield Line("`declaration`", rows, inside(calls.declaration, *choice), *given.reading_rows)

    epochs = parts(calls.epoch, *choice, EPOCH)
    peer = "`webdataset` over a tar of PNGs", epochs.pop("webdataset")
    for step, ours in epochs.items():
        yield Line(step, f"{EPOCH:,} samples", ours, *peer)


def searcher(given: Inputs) -> Iterator[Line]:
    steps = parts(calls.search, given.indexed, given.holdout)
    yield Line("`Searcher`, until the first hits", given.of_rows, steps.pop("first"), *loading_models())
    staged, deep_fetch, embedding = map(steps.pop, ("staged", "deep fetch", "embedding"))
    for step, ours in steps.items():
        yield Line(f"`Searcher.search`, {step}", given.of_rows, ours, "MiniLM embeds the request", embedding)
    yield Line(
        "the staged search, without embedding", given.of_rows, staged, "the paper's deep fetch", deep_fetch
    )


CASES = {"load": load, "searcher": searcher}
