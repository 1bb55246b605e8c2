"""How the commands that add papers to a release end."""

import json
from typing import TYPE_CHECKING

from diagrambank_cli.display import say

if TYPE_CHECKING:
    from diagrambank_builder.summary import Summary


def close(summary: "Summary", as_json: bool) -> None:
    from diagrambank_search.forget import forget

    if summary.release and summary.changed:
        forget(summary.release)  # a paper may have left, or lost its licence
    for line in [json.dumps(summary.as_json())] if as_json else summary.lines():
        say(line)
