from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.display import show


@click.command(context_settings=options.IDS_MAY_START_WITH_A_DASH)
@click.argument("figures", nargs=-1, required=True, metavar="FIGURE...")
@options.release
@options.work
@options.as_json
def restore(figures: tuple[str, ...], release: Path, work: Path, as_json: bool) -> None:
    """Give back the image of an original that was withheld as a copy.

    It comes from the work store, or else with the next build that has its PDF.

    \b
    Example:
      diagrambank restore aB3xYz_fig2
    """
    from diagrambank_builder.build import build_release

    summary = build_release(out=release, work=work, restore=figures)
    show(as_json, summary.as_json(), summary.lines())
