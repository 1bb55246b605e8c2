from typing import Any

import click

from diagrambank_cli import options
from diagrambank_cli.display import show
from diagrambank_common.progress import progress_bars, warn


@click.command("import")
@click.argument("source", metavar="PATH_OR_HUB_ID")
@options.out
@options.work
@options.private
@click.option("--venue", multiple=True, help="Only this venue. May be repeated.")
@click.option("--year", type=int, multiple=True, help="Only this year. May be repeated.")
@click.option("--no-images", is_flag=True, help="Read no tarball, and give link-only rows.")
@click.option("--recipe", metavar="FILE", help="A recipe, for its [licenses] and [temporal] tables.")
@options.workers
@options.as_json
def import_(as_json: bool, **values: Any) -> None:
    """Adopt the dataset that the DiagramBank paper published.

    \b
    Example:
      diagrambank import ghzlmc/DiagramBank --venue ICLR --year 2025 --private
    """
    from diagrambank_builder.importer import Options, import_published

    with progress_bars() as progress:
        summary = import_published(Options(**options.given(values)), progress, warn)
    show(as_json, summary.as_json(), summary.lines())
