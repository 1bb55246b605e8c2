import json
from functools import partial
from pathlib import Path
from typing import Any

import click

from diagrambank_cli.display import progress_bars, say

PATH = click.Path(path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--out", type=PATH, default="diagrambank", show_default=True, help="The release to add to.")
@click.option("--work", type=PATH, default=".diagrambank", show_default=True, help="The work store.")
@click.option("--private", is_flag=True, help="Keep every image, whatever its licence. Not for sharing.")
@click.option("--license", metavar="SPDX", help="The licence of those of these PDFs that state none.")
@click.option("--metadata", type=FILE, help="A CSV, JSONL or BibTeX file that describes these PDFs.")
@click.option("--recipe", metavar="FILE|NAME", help="Settings: a TOML file, or `default` or `paper`.")
@click.option("--overrule", type=FILE, help="A CSV of figure_id and verdict (keep, drop or undo).")
@click.option("--prune", is_flag=True, help="Remove the released papers that are not among these PDFs.")
@click.option("--rescore", is_flag=True, help="Redo released papers under this recipe, and retry skips.")
@click.option("--dry-run", is_flag=True, help="Count downloads and judges' calls, and make none.")
@click.option("--max-calls", type=click.IntRange(min=0), help="Ask the judges at most this many times.")
@click.option("--rejected", is_flag=True, help="OpenReview: also harvest rejected papers.")
@click.option("--limit", type=click.IntRange(min=1), help="OpenReview: take only this many papers.")
@click.option("--pdfs", type=PATH, multiple=True, help="PDFs that you have, to use in place of downloads.")
@click.option("--venues", type=FILE, help="OpenReview: a TOML file of more venues.")
@click.option("--workers", type=click.IntRange(1, 1024), help="PDFs to read at once.  [default: all cores]")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def build(as_json: bool, **given: Any) -> None:
    """Build a release from PDFs, or add them to one.

    SOURCE is a PDF, a folder of PDFs, or VENUE:YEAR on OpenReview. With none, the bundled sample is built.

    \b
    Example:
      diagrambank build ./pdfs --private
      diagrambank build ICLR:2025 TMLR:2022-2026 --limit 20
    """
    from diagrambank_builder import build as job

    options = job.Options(**{name: value for name, value in given.items() if value is not None})
    with progress_bars() as progress:
        summary = job.build(options, progress, partial(say, err=True))
    for line in [json.dumps(summary.as_json())] if as_json else summary.lines():
        say(line)
