from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.display import say, show

SHOWN = 20


@click.command()
@options.release_argument
@click.option("--json", "as_json", is_flag=True, help="Print every fault as JSON.")
def verify(release: Path, as_json: bool) -> None:
    """Check a release's hashes, counts, schema, splits and licence gate.

    \b
    Example:
      diagrambank verify ./diagrambank
    """
    from diagrambank_release.reports.verify import verify as find_faults

    faults = find_faults(release)
    show(as_json, {"ok": not faults, "faults": faults}, faults[:SHOWN])
    if faults:
        raise click.ClickException(f"{release} failed verification; faults found: {len(faults):,}")
    if not as_json:
        say(f"{release} is sound.")
