import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from diagrambank_cli import options
from diagrambank_cli.display import say
from diagrambank_cli.options import PATH


@click.command()
@click.argument("predictions", metavar="DIR", type=PATH)
@options.choice
@click.option("--report", type=PATH, help="Write an HTML page of each prediction beside its reference.")
@click.option("--judge", metavar="RECIPE", help="Also send each pair to this recipe's judge.")
@options.work
@options.workers
@options.as_json
def evaluate(predictions: Path, config: str, splits: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Score DIR/<figure_id>.{json,mmd,dot,drawio,svg,png} against the test split.

    A missing or invalid prediction scores zero. Without a protocol, every row of the config is scored.

    \b
    Example:
      diagrambank evaluate ./predictions --holdout ICML --report report.html
    """
    from diagrambank_evaluation.evaluate import evaluate as score

    result = score(predictions, view=config, split=splits, **given)
    if as_json:
        say(json.dumps(asdict(result)))
        return
    for line in result.lines():
        say(line)
    if page := given["report"]:
        say(f"Wrote {page}.{' It shows private figures: do not share it.' * result.private}")
