from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.display import show
from diagrambank_cli.options import PATH


@click.command()
@options.release_argument
@click.option("--out", type=PATH, required=True, help="A new folder, or the public release to update.")
@options.work
@options.as_json
def share(release: Path, out: Path, work: Path, as_json: bool) -> None:
    """Make the public release of a private one, with its takedowns, overrules and corrections.

    \b
    Example:
      diagrambank share ./diagrambank --out ./public
    """
    from diagrambank_release.maintain import sharing
    from diagrambank_release.reports.gains import gain_lines
    from diagrambank_release.reports.overview import release_lines

    done = sharing.share(release, out, work)
    lines = [*gain_lines(done.gains), f"Release: {out} (public, {done.release.sha256[:12]})."]
    show(
        as_json, {"release": done.release.sha256, "gains": done.gains}, [*lines, *release_lines(done.release)]
    )
