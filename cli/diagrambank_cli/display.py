"""What commands print."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import click

from diagrambank_common.progress import printable


def say(line: str, *, err: bool = False) -> None:
    click.echo(printable(line), err=err)


def show(as_json: bool, data: object, lines: Iterable[str]) -> None:
    for line in [json.dumps(data, default=vars)] if as_json else lines:
        say(line)


def say_missing(papers: Iterable[Mapping[str, Any]]) -> None:
    for paper in papers:
        say(f"Not recovered: {', '.join(paper['figures'])} ({paper['title']}): {paper['reason']}")
