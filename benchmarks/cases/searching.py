"""The commands of the `search` extra, and the two servers."""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from unittest import mock

import requests
from mcp import Client, StdioServerParameters

import fake_model_apis
from benchmarks import made_up, peers
from benchmarks.inputs import Inputs, copy, loading_models
from benchmarks.made_up import REQUESTS
from benchmarks.measure import DIAGRAMBANK, Timing, Watch, command, medians, serving, whole
from benchmarks.report import Line


def index(given: Inputs) -> Iterator[Line]:
    ours = command("index", copy(given.built / "private", "fresh"))
    yield Line("`index`, the first time", given.of_papers, ours, *loading_models())
    whole(made_up.write, given.built / "private", copy(given.indexed), 2, 2 * given.rows)
    yield Line("`index`, after one new paper", given.of_rows, command("index"), *given.reading_rows)
    yield Line("`index`, with nothing new", given.of_rows, command("index"), *given.reading_rows)


def search(given: Inputs) -> Iterator[Line]:
    ours = command("search", REQUESTS[0], "--release", given.indexed)
    yield Line("`search`", given.of_rows, ours, "`import torch`", whole(peers.only_import, "torch"))


def paperbanana(given: Inputs) -> Iterator[Line]:
    ours = command(
        "export", "paperbanana", given.indexed, "--request", REQUESTS[0], "--limit", 200, "--out", "out"
    )
    yield Line("`export paperbanana --limit 200`", given.of_rows, ours, *loading_models())


def generate(given: Inputs) -> Iterator[Line]:
    words = ("generate", REQUESTS[0], "--release", given.indexed, "--provider", "openai")
    with (
        fake_model_apis.serving() as apis,
        mock.patch.dict(os.environ, OPENAI_BASE_URL=apis.url, OPENAI_API_KEY="made-up"),
    ):
        ours = command(*words)
    yield Line("`generate`, with a model that answers at once", given.of_rows, ours, *loading_models())


def serve(given: Inputs) -> Iterator[Line]:
    release = given.indexed
    with Watch() as watch, serving("serve", release, "--port", 0) as url, requests.Session() as browser:

        def get(path: str, **asked: str) -> requests.Response:
            (answer := browser.get(url + path, params=asked)).raise_for_status()
            return answer

        hits = get("api/search").json()["hits"]
        ready = watch.so_far()
        ids = [hit["figure_id"] for hit in hits if hit["has_image"]]
        steps = {
            "floor": lambda n: get("gallery.js"),
            "search, 60 hits": lambda n: get("api/search", q=REQUESTS[n]),
            "a thumbnail": lambda n: get("api/thumbnail", id=ids[n % len(ids)]),
            "open a figure": lambda n: [
                get(f"api/{part}", id=ids[n % len(ids)]) for part in ("figure", "image")
            ],
        }
        seconds = medians(steps, range(len(REQUESTS)))
    run, floor = watch.so_far(), Timing(seconds.pop("floor"))
    yield Line(
        "`serve`: until the first page",
        given.of_rows,
        run._replace(seconds=ready.seconds),
        *loading_models(),
    )
    for step, taken in seconds.items():
        yield Line(
            f"`serve`: {step}", given.of_rows, run._replace(seconds=taken), "its own static file", floor
        )


def mcp(given: Inputs) -> Iterator[Line]:
    release = given.indexed
    with Watch() as watch:
        hello, first, later, listing = asyncio.run(_converse(release, watch))
    run = watch.so_far()
    yield Line(
        "`mcp`: until it says hello",
        given.of_rows,
        hello,
        "`import mcp`",
        whole(peers.only_import, "mcp.server"),
    )
    yield Line("`mcp`: until the first hits", given.of_rows, run._replace(seconds=first), *loading_models())
    yield Line(
        "`mcp`: `search`", given.of_rows, run._replace(seconds=later), "listing its tools", Timing(listing)
    )


async def _converse(release: Path, watch: Watch) -> tuple[Timing, float, float, float]:
    server = StdioServerParameters(command=str(DIAGRAMBANK), args=["mcp", str(release)], env=dict(os.environ))
    async with Client(server) as client:
        hello, rounds = watch.so_far(), []
        for request in REQUESTS:
            start = watch.so_far().seconds
            if (answer := await client.call_tool("search", {"query": request})).is_error:
                raise RuntimeError(answer.content)
            answered = watch.so_far().seconds
            await client.list_tools()
            rounds.append((answered, answered - start, watch.so_far().seconds - answered))
    moments, searches, listings = zip(*rounds, strict=True)
    return hello, moments[0], median(searches), median(listings)


CASES = {
    "index": index,
    "search": search,
    "paperbanana": paperbanana,
    "generate": generate,
    "serve": serve,
    "mcp": mcp,
}
