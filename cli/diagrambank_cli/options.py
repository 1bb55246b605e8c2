"""Options that several commands share."""

from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

out = click.option(
    "--out", type=PATH, default="diagrambank", show_default=True, help="The release to add to."
)
work = click.option("--work", type=PATH, default=".diagrambank", show_default=True, help="The work store.")
private = click.option(
    "--private", is_flag=True, help="Keep every image, whatever its licence. Not for sharing."
)
pdfs = click.option(
    "--pdfs", type=PATH, multiple=True, help="PDFs that you have, to use in place of downloads."
)
tarballs = click.option(
    "--tarballs", metavar="PATH_OR_HUB_ID", help="Take images from the published tarballs."
)
workers = click.option(
    "--workers", type=click.IntRange(1, 1024), help="Processes to use.  [default: all cores]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Without those that were left out, so that the library's defaults hold."""
    return {name: value for name, value in values.items() if value is not None}
