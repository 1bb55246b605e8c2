import json
from typing import Any

import click

from diagrambank_cli import options
from diagrambank_cli.display import say, say_missing
from diagrambank_cli.options import PATH
from diagrambank_common.progress import progress_bars, warn


@click.command()
@click.argument("release", type=PATH)
@click.option("--out", type=PATH, required=True, help="The folder for the private copy.")
@click.option("--config", help="Fill in only this config.  [default: all]")
@options.pdfs
@options.tarballs
@click.option("--dry-run", is_flag=True, help="Say what would be downloaded and how long that takes.")
@options.work
@options.workers
@options.as_json
def hydrate(as_json: bool, **values: Any) -> None:
    """Make a private copy of a release, with its link-only images filled in.

    \b
    Example:
      diagrambank hydrate ./diagrambank --out ./full --config cascade_release
    """
    from diagrambank_builder.hydrate import hydrate as job

    with progress_bars() as progress:
        result = job.hydrate(job.Options(**options.given(values)), progress, warn)
    if as_json:
        say(json.dumps(result and vars(result)))
    elif result:
        say(f"Images filled in: {result.filled:,}. {values['out']} is private: do not share it.")
        if changed := result.from_changed_pdfs:
            say(
                f"These PDFs have changed, so figures were sought by number and caption: {', '.join(changed)}"
            )
        say_missing(result.missing)
