"""How commands end."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from diagrambank_cli.display import say

if TYPE_CHECKING:
    from diagrambank_builder.pipeline.summary import Summary


def show(as_json: bool, data: object, lines: Iterable[str]) -> None:
    for line in [json.dumps(data, default=vars)] if as_json else lines:
        say(line)


def close(summary: "Summary", as_json: bool) -> None:
    """For the commands that add papers to a release."""

    show(as_json, summary.as_json(), summary.lines())
