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


def report_findings(findings: Iterable[Any], as_json: bool, service: str) -> None:
    failed = False
    for finding in findings:
        failed |= not finding.ok
        show(as_json, finding, [f"{'ok    ' if finding.ok else 'FAILED'} {finding.venue}: {finding.detail}"])
    if failed:
        raise click.ClickException(f"{service} does not answer as expected: see the findings above")


def say_missing(papers: Iterable[Mapping[str, Any]]) -> None:
    for paper in papers:
        say(f"Not recovered: {', '.join(paper['figures'])} ({paper['title']}): {paper['reason']}")
