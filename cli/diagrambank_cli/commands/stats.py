from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.display import show


@click.command()
@options.release_argument
@click.option(
    "--by",
    type=click.Choice(["venue", "year", "venue-and-year"]),
    multiple=True,
    default=["venue", "year"],
    show_default=True,
    help="The tables to print.",
)
@options.as_json
def stats(release: Path, by: tuple[str, ...], as_json: bool) -> None:
    """Describe a release by venue and year, with the funnel from papers to rows.

    \b
    Example:
      diagrambank stats ./diagrambank --by venue-and-year
    """
    from diagrambank_release.reports.stats import describe, lines

    described = describe(release)
    tables = [name.replace("-", "_") for name in by]
    show(as_json, described, lines(described, tables))
