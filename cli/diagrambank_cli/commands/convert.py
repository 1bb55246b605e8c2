import re
from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.display import say, show
from diagrambank_cli.options import PATH
from diagrambank_common.errors import UserError

FORMAT = click.Choice(["svg", "pdf", "png", "drawio", "pptx", "mermaid", "dot", "json"], case_sensitive=False)


@click.command(context_settings=options.IDS_MAY_START_WITH_A_DASH)
@click.argument("figures", nargs=-1, required=True, metavar="FIGURE...")
@click.option("--to", type=FORMAT, required=True, help="The format.")
@click.option("--out", type=PATH, default=".", metavar="DIR", help="The folder to write to.  [default: here]")
@click.option("--dpi", type=click.IntRange(min=1), default=150, show_default=True, help="Of a PNG.")
@options.release_or_hub_id
@options.as_json
def convert(figures: tuple[str, ...], to: str, out: Path, dpi: int, release: str, as_json: bool) -> None:
    """Write figures in a format that you can edit, with their credit inside.

    FIGURE is a figure_id of the release, paper.pdf:3 for a paper's figure 3, or a one-figure PDF or SVG.

    \b
    Example:
      diagrambank convert paper.pdf:3 --to drawio --out ./editable
    """
    for figure in figures:  # an id may start with a dash, so click lets a mistyped option through
        if re.fullmatch(r"--?[a-z-]+(=.*)?", figure):
            raise click.NoSuchOption(figure)

    from diagrambank_builder.convert import figures as job

    out = job.folder_to_write(out)
    written, failed = {}, {}
    for figure in figures:
        try:
            written[figure] = str(job.convert(figure, to, dpi=dpi, release=release).save(out))
        except (UserError, FileNotFoundError) as error:
            if len(figures) == 1:
                raise
            failed[figure] = str(error)
            say(f"Not converted: {figure}: {error}", err=True)
    show(as_json, {"written": written, "failed": failed}, (f"Wrote {path}" for path in written.values()))
    if failed:
        raise click.ClickException(f"{len(failed):,} of {len(figures):,} figures could not be converted")
