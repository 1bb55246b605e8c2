import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from diagrambank_cli import options
from diagrambank_cli.display import say, say_missing, show
from diagrambank_cli.options import FILE, PATH
from diagrambank_common.progress import progress_bars, warn

if TYPE_CHECKING:
    from diagrambank_builder.pipeline.options import Options


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@options.out
@options.work
@options.private
@click.option("--license", metavar="SPDX", help="The licence of those of these PDFs that state none.")
@click.option("--metadata", type=FILE, help="A table or Zotero export about these PDFs or released papers.")
@click.option("--recipe", metavar="FILE|NAME", help="Settings: a TOML file, or `default` or `paper`.")
@click.option("--overrule", type=FILE, help="A CSV of figure_id and verdict (keep, drop or undo).")
@click.option("--prune", is_flag=True, help="Remove the released papers that these sources do not name.")
@click.option("--rescore", is_flag=True, help="Redo released papers under this recipe, and retry skips.")
@click.option("--dry-run", is_flag=True, help="Count downloads and judges' calls, and make none.")
@click.option("--max-calls", type=click.IntRange(min=0), help="Ask the judges at most this many times.")
@click.option("--rejected", is_flag=True, help="OpenReview: also harvest rejected papers.")
@click.option("--limit", type=click.IntRange(min=1), help="Take only the first N papers of each service.")
@click.option("--workshops", is_flag=True, help="ACL Anthology: also take a conference's workshops.")
@click.option("--all-licenses", is_flag=True, help="arXiv: also take papers whose rows will be link-only.")
@click.option("--venues", type=FILE, help="OpenReview: a TOML file of more venues.")
@options.pdfs
@click.option("--from-manifest", type=PATH, metavar="RELEASE", help="Regenerate this release, and compare.")
@options.tarballs
@options.workers
@click.option("--executor", type=click.Choice(["local", "ray"]), help="What runs the work.  [default: local]")
@click.option("--address", metavar="HOST:PORT|auto", help="The Ray cluster to join.  [default: start one]")
@options.as_json
def build(from_manifest: Path | None, tarballs: str | None, as_json: bool, **values: Any) -> None:
    """Build a release from papers, or add them to one.

    SOURCE is a PDF, a folder of PDFs, or papers of the ACL Anthology, PMLR, arXiv or OpenReview, which alone
    needs a login. With none, the bundled sample is built.

    \b
    Examples:
      diagrambank build ./pdfs --private
      diagrambank build --metadata fixes.csv
      diagrambank build ACL:2024 --limit 50
      diagrambank build pmlr:ICML:2019 pmlr:v235 arxiv:2401.01234 arxiv:cs.CL:2025-03 --dry-run
      diagrambank build ICLR:2025 TMLR:2022-2026 --limit 20
      diagrambank build ./pdfs --executor ray --address auto
    """
    from diagrambank_builder import build as job

    if from_manifest:
        _regenerate(from_manifest, job.Options(**options.given(values)), tarballs, as_json)
        return
    if tarballs:
        raise click.UsageError("--tarballs goes with --from-manifest; `diagrambank import` adopts them")
    summary = job.build_release(**options.given(values))
    show(as_json, summary.as_json(), summary.lines())


def _regenerate(release: Path, asked: "Options", tarballs: str | None, as_json: bool) -> None:
    from diagrambank_builder.hydrate.regenerate import regenerate

    with progress_bars() as progress:
        comparison = regenerate(release, asked, tarballs, progress, warn)
    if as_json:
        say(json.dumps(vars(comparison)))
    else:
        for path, difference in comparison.shards.items():
            say(f"{path}: {f'differs: {difference}' if difference else 'identical'}")
        say_missing(comparison.missing)
    if differing := sum(map(bool, comparison.shards.values())):
        raise click.ClickException(f"{differing:,} of {len(comparison.shards):,} shards came out differently")
