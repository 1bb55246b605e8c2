import json
from pathlib import Path
from typing import Any

import click

from diagrambank_cli import options
from diagrambank_cli.display import say
from diagrambank_cli.options import PATH
from diagrambank_common.progress import progress_bars


@click.command()
@click.argument("name", type=click.Choice(["nearest", "chain"]))
@click.option("--out", type=PATH, required=True, help="A new or empty folder.")
@options.selection
@options.as_json
def baseline(name: str, release: str, out: Path, as_json: bool, **chosen: Any) -> None:
    """Write a baseline's predictions for the test split, for `evaluate` to score.

    `nearest` copies the training diagram whose caption is most alike. `chain` joins the caption's phrases.

    \b
    Example:
      diagrambank baseline nearest --holdout ICML --out ./nearest
    """
    from diagrambank_evaluation.baselines import write_baseline
    from diagrambank_release.exports.rows import Selection

    with progress_bars() as progress:
        written = write_baseline(name, release, out, Selection(**chosen), progress)
    say(json.dumps({"predictions": written}) if as_json else f"Wrote {out}: predictions {written:,}.")
    if chosen["private"] and not as_json:
        say("They may copy private figures: do not share them.")
