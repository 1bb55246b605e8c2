import json
from pathlib import Path

import click

from diagrambank_cli.display import say
from diagrambank_cli.options import PATH

SHOWN = 20


@click.command()
@click.argument("release", type=PATH, default="diagrambank")
@click.option("--json", "as_json", is_flag=True, help="Print every fault as JSON.")
def verify(release: Path, as_json: bool) -> None:
    """Check a release's hashes, counts, schema, splits and licence gate.

    \b
    Example:
      diagrambank verify ./diagrambank
    """
    from diagrambank_release.verify import verify as find_faults

    faults = find_faults(release)
    for line in [json.dumps({"ok": not faults, "faults": faults})] if as_json else faults[:SHOWN]:
        say(line)
    if faults:
        raise click.ClickException(f"{release} failed verification; faults found: {len(faults):,}")
    if not as_json:
        say(f"{release} is sound.")
