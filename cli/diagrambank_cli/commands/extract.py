from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.display import say, show
from diagrambank_cli.options import PATH
from diagrambank_common.progress import progress_bars


@click.command()
@click.argument("paths", metavar="PDF_OR_DIR...", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, metavar="DIR", type=PATH, help="Folder for the results.")
@click.option(
    "--dpi", default=150, show_default=True, type=click.IntRange(36, 600), help="Resolution of the images."
)
@click.option("--no-images", is_flag=True, help="Find boxes and text, but draw nothing.")
@click.option("--vector", is_flag=True, help="Also give each figure its SVG, words and graph.")
@options.workers
@click.option("--debug", is_flag=True, help="Draw what was found, graphs too, in DIR/debug.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def extract(
    paths: tuple[Path, ...],
    out: Path,
    dpi: int,
    no_images: bool,
    vector: bool,
    workers: int | None,
    debug: bool,
    as_json: bool,
) -> None:
    """Extract every figure, with its caption and citing paragraphs.

    Writes DIR/figures.jsonl, DIR/papers.jsonl and DIR/images, in place of an earlier run's.

    \b
    Example:
      diagrambank extract ./pdfs --out ./figures
    """
    from diagrambank_builder.api.extract import extract_folder
    from diagrambank_builder.executors.local import LocalExecutor, cores
    from diagrambank_builder.extract.model import Settings

    with progress_bars() as progress:
        executor = LocalExecutor(workers or cores())
        report = extract_folder(
            paths,
            out,
            Settings(dpi=dpi),
            executor,
            images=not no_images,
            vector=vector,
            debug=debug,
            progress=progress,
        )
    show(as_json, report.as_json(), report.lines())
    if not report.papers:
        raise click.ClickException("No PDF could be read, so nothing was written: see the reasons above.")
    if not as_json:
        total = report.papers + len(report.skipped)
        say(f"Figures: {report.figures}. PDFs read: {report.papers} of {total}. See {out / 'figures.jsonl'}")
