"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
IDS_MAY_START_WITH_A_DASH = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


release_argument = click.argument("release", type=PATH, default="diagrambank")
release = click.option(
    "--release", type=PATH, default="diagrambank", show_default=True, help="The release's folder."
)
release_or_hub_id = click.option(
    "--release", default="diagrambank", show_default=True, help="A folder or ORG/NAME[@REV]."
)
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
choice = together(
    release_or_hub_id,
    click.option("--config", default="cascade_release", show_default=True, help="A view or config."),
    click.option("--split", "splits", multiple=True, help="Only this split. May be repeated."),
    click.option("--holdout", metavar="VENUE", multiple=True, help="Make this venue the test split."),
    click.option("--temporal", is_flag=True, help="Split by the release's years."),
    click.option("--min-confidence", type=click.FloatRange(0, 1), help="CLIP's least confidence."),
    click.option("--path", "paths", metavar="PATH", multiple=True, help="Only this cascade path."),
    click.option("--license", "licenses", metavar="SPDX", multiple=True, help="Only this licence."),
    click.option("--require-image", is_flag=True, help="Leave out link-only rows."),
    click.option("--form", multiple=True, help="Only this form: vector, mixed or raster."),
    click.option("--diagram-type", multiple=True, help="Only this type, such as pipeline."),
    click.option("--smallest-text", type=click.FloatRange(0), help="Its least height, in pixels."),
    click.option("--graph-coverage", type=click.FloatRange(0, 1), help="The least share of arrows read."),
)
selection = together(
    choice,
    click.option("--private", is_flag=True, help="Take all of a private release's images. Not for sharing."),
)


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Without those that were left out, so that the library's defaults hold."""
    return {name: value for name, value in values.items() if value is not None}
