import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from diagrambank_cli import options
from diagrambank_cli.display import say
from diagrambank_cli.options import PATH
from diagrambank_cli.paperbanana import paperbanana
from diagrambank_common.progress import progress_bars

if TYPE_CHECKING:
    from diagrambank_release.exports.formats import Format


TASKS = ["text-to-mermaid", "text-to-drawio", "text-to-svg", "image-to-graph", "image-to-svg"]
_rows = options.together(
    click.option("--out", type=PATH, required=True, help="A new or empty folder."),
    options.selection,
    click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON."),
)
_options = options.together(
    _rows, click.option("--vector", is_flag=True, help="Add each figure's `svg` to its row.")
)
_no_images = click.option("--images/--no-images", default=True, help="Write the images too.  [default: yes]")


@click.group(commands=[paperbanana])
def export() -> None:
    """Write a config or subset in another format, with credit beside each sample.

    Only images that may be redistributed are written, unless you add --private.

    \b
    Example:
      diagrambank export webdataset --holdout ICML --out ./tars
    """


@export.command()
@_options
@click.option("--image-format", type=click.Choice(["webp", "png"]), default="webp", help="Both are lossless.")
@click.option("--shard-mb", type=click.IntRange(min=1), default=1024, show_default=True, help="A tar's size.")
def webdataset(image_format: str, shard_mb: int, **given: Any) -> None:
    """Tars of an image, a caption and a JSON row for each figure.

    \b
    Example:
      diagrambank export webdataset --holdout ICML --out ./tars
    """
    from diagrambank_release.exports.formats import WebDataset

    _export(WebDataset(image_format, shard_mb * 2**20), **given)


@export.command()
@_options
def imagefolder(**given: Any) -> None:
    """A folder of images for each split, with their rows in metadata.parquet.

    \b
    Example:
      diagrambank export imagefolder --config high_confidence --out ./images
    """
    from diagrambank_release.exports.formats import ImageFolder

    _export(ImageFolder(), **given)


@export.command()
@_options
@_no_images
def jsonl(**given: Any) -> None:
    """A file of JSON lines for each split, beside a folder of images.

    \b
    Example:
      diagrambank export jsonl --no-images --out ./rows
    """
    from diagrambank_release.exports.formats import JsonLines

    _export(JsonLines(), **given)


@export.command()
@_options
@_no_images
def duckdb(**given: Any) -> None:
    """A database, diagrambank.duckdb, with the table `figures`.

    \b
    Example:
      diagrambank export duckdb --config candidates --out ./db
    """
    from diagrambank_release.exports.formats import DuckDB

    _export(DuckDB(), **given)


@export.command()
@click.option("--task", type=click.Choice(TASKS), required=True, help="What the model is to learn.")
@_rows
@click.option(
    "--text",
    type=click.Choice(["section", "paragraphs", "caption"]),
    default="section",
    show_default=True,
    help="How much of the paper a prompt holds.",
)
@click.option(
    "--max-characters", type=click.IntRange(1), default=50_000, show_default=True, help="Of a completion."
)
@click.option("--prompts-only", is_flag=True, help="A prompt for every row that `evaluate` scores.")
def sft(task: str, text: str, max_characters: int, prompts_only: bool, **given: Any) -> None:
    """Prompts and completions as chat messages, which TRL's SFTTrainer takes as they are.

    \b
    Example:
      diagrambank export sft --task text-to-mermaid --holdout ICML --out ./sft
    """
    from diagrambank_release.exports.sft import Sft

    format = Sft(task, text, max_characters, prompts_only)
    _export(format, images=format.is_from_image, vector=format.needs_svg, example=format.example, **given)


def _export(
    format: "Format",
    release: str,
    out: Path,
    as_json: bool,
    images: bool = True,
    example: Callable[[Any], Any] | None = None,
    **chosen: Any,
) -> None:
    from diagrambank_release.exports.export import export as write
    from diagrambank_release.exports.rows import Selection

    with progress_bars() as progress:
        done = write(
            release, out, format, Selection(**chosen), images=images, example=example, progress=progress
        )
    if as_json:
        say(json.dumps(asdict(done)))
        return
    rows = ", ".join(f"{split} {count:,}" for split, count in done.rows.items())
    say(f"Wrote {out}: rows in {rows}; images {done.images:,}.")
    if done.left_out:
        say(f"Left out: {'; '.join(f'{rows:,} ({reason})' for reason, rows in done.left_out.items())}.")
    elif done.link_only and images:
        fate = "left out" if format.needs_images else "written without one"
        say(f"Link-only rows, which have no image that may be shared, were {fate}: {done.link_only:,}.")
    if done.private:
        say("This export is private: do not share it.")
