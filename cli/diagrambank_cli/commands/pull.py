import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from diagrambank_cli.display import say
from diagrambank_cli.options import PATH
from diagrambank_common.progress import progress_bars


@click.command()
@click.argument("repo", metavar="ORG/NAME[@REVISION]")
@click.option("--out", type=PATH, default="diagrambank", show_default=True)
@click.option(
    "--config", "configs", multiple=True, help="Fetch only what this config needs. May be repeated."
)
@click.option("--metadata-only", is_flag=True, help="Fetch no image shard. Enough to build onto and push.")
@click.option("--revision", help="A tag, branch or commit.  [default: main]")
@click.option("--force", is_flag=True, help="Replace unpushed or private work, bar your decisions.")
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON.")
def pull(repo: str, out: Path, as_json: bool, **options: Any) -> None:
    """Fetch a release from the Hugging Face Hub, and verify it.

    \b
    Example:
      diagrambank pull my-lab/diagrambank --metadata-only
    """
    from diagrambank_release.hub.pull import pull as fetch

    with progress_bars() as progress:
        done = fetch(repo, out, progress=progress, **options)
    if as_json:
        say(json.dumps(asdict(done)))
        return
    left = f", {done.absent:,} left on the Hub" if done.absent else ""
    say(
        f"Pulled {done.repo} at {done.commit[:12]} into {out}: {done.fetched:,} files fetched "
        f"({tqdm.format_sizeof(done.bytes, 'B')}){left}."
    )
    if done.withheld_since:
        say(
            "Figures of this revision that were withheld since, by a takedown or a withdrawn licence: "
            f"{done.withheld_since:,}. `export`, `share` and `push` leave them out, but {out} still holds "
            "them, so do not pass the folder on."
        )
    if done.unpushed:
        say(f"{out} keeps changes of its own: `diagrambank diff {done.repo} {out}` shows them.")
    if removed := done.papers_removed:
        say(
            f"Papers that this revision lacks have left {out} ({len(removed):,}, such as {removed[0]}): "
            "if they are yours, build them again before you push."
        )
