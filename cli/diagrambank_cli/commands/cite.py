import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from diagrambank_cli import options
from diagrambank_cli.options import PATH


@click.command()
@click.argument("ids", nargs=-1, metavar="[FIGURE_OR_PAPER]...")
@options.selection
@click.option("--credits", is_flag=True, help="Write only figure id, key and credit line, split by tabs.")
@click.option("--out", type=PATH, help="A new file.  [default: standard output]")
@click.option("--json", "as_json", is_flag=True, help="Write each paper's key, entry and credits as JSON.")
def cite(
    ids: tuple[str, ...], release: str, credits: bool, out: Path | None, as_json: bool, **chosen: Any
) -> None:
    """Write BibTeX and credit lines for figures, papers or a whole subset.

    \b
    Examples:
      diagrambank cite aB3xYz_fig2 --out figures.bib
      diagrambank cite --holdout ICML --split test --credits
    """
    from diagrambank_release.exports import citations
    from diagrambank_release.exports.rows import Selection
    from diagrambank_release.hub.remote import opened

    if out and out.exists():
        raise click.ClickException(f"{out} exists already, and is left as it is: name a new file")
    with opened(release) as source:
        found = citations.cite(source, ids, Selection(**chosen))
    if as_json:
        text = json.dumps([asdict(item) for item in found]) + "\n"
    else:
        text = citations.credits_file(found) if credits else citations.bib_file(found)
    if out:
        out.write_bytes(text.encode())
    else:
        click.echo(text.encode(), nl=False)
