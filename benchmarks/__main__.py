"""Time every command and the Python API, each beside its peer or floor, and print a Markdown table.

With no CASE, all are run. docs/performance.md gives the method.

\b
Example:
  python -m benchmarks verify export --size small --keep /tmp/inputs
"""

import os
import traceback
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import ROOT, report
from benchmarks.cases import CASES
from benchmarks.inputs import SIZES, Inputs

ENVIRONMENT = {
    "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)])),
    "HF_DATASETS_CACHE": "datasets-cache",  # in each case's own folder, so that each starts cold
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "no_proxy": "127.0.0.1",
    # The user's own login would send `import` to the real OpenReview.
    **dict.fromkeys(("OPENREVIEW_USERNAME", "OPENREVIEW_PASSWORD", "OPENREVIEW_TOKEN"), ""),
}
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__, epilog=f"Cases: {', '.join(CASES)}.")
@click.argument("names", nargs=-1, metavar="[CASE]...", type=click.Choice(list(CASES)))
@click.option("--size", "sizes", type=click.Choice(SIZES), multiple=True, default=SIZES, help="Only this.")
@click.option("--keep", type=FOLDER, help="Keep the inputs here for the next run. The large ones take 9 GB.")
@click.option(
    "--corpus",
    type=FOLDER,
    default=ROOT.parent / "shared" / "bench",
    help="The folder with papers/, wide/ and yardstick.py.  [default: ../shared/bench]",
)
@click.option("--rows", type=click.IntRange(100), default=57_100, help="In the large made-up inputs.")
def main(names: tuple[str, ...], sizes: tuple[str, ...], keep: Path | None, corpus: Path, rows: int) -> None:
    if "large" in sizes and not (corpus / "papers").is_dir():
        raise click.UsageError(f"{corpus} has no papers/: name the corpus, or add --size small")
    os.environ.update(ENVIRONMENT)
    lines: dict[str, list[report.Line]] = {size: [] for size in SIZES}
    failed = []
    with TemporaryDirectory(prefix="benchmarks-") as scratch:
        for size in sizes:
            given = Inputs(size, (keep or Path(scratch)) / size, corpus, rows)
            for case in dict.fromkeys(CASES[name] for name in names or CASES):
                with TemporaryDirectory(dir=scratch) as folder, chdir(folder):
                    try:
                        for line in case(given):
                            click.echo(report.progress(size, line), err=True)
                            lines[size].append(line)
                    except Exception:  # a long run keeps its other figures
                        traceback.print_exc()
                        failed.append(f"{case.__name__} ({size})")
    click.echo(report.markdown(**lines))
    if failed:
        raise click.ClickException(f"these cases failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
