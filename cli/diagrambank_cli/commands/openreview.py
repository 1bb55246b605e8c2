from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.display import report_findings
from diagrambank_common.progress import warn


@click.command()
@click.argument("sources", nargs=-1, metavar="[VENUE:YEAR]...")
@click.option("--venues", type=options.FILE, help="A TOML file that describes more venues or years.")
@click.option("--json", "as_json", is_flag=True, help="Print each finding as a line of JSON.")
def openreview(sources: tuple[str, ...], venues: Path | None, as_json: bool) -> None:
    """Check that OpenReview can be harvested from here.

    Logs in, lists a few papers of each venue, fetches two PDFs of each, and keeps nothing. With no venue, it
    tries one of each kind.

    \b
    Example:
      OPENREVIEW_USERNAME=you@example.org OPENREVIEW_PASSWORD=... diagrambank openreview
    """
    from diagrambank_builder.sources.openreview.check import ONE_OF_EACH_KIND, check
    from diagrambank_builder.sources.openreview.venues import venue_years

    report_findings(check(venue_years(sources or ONE_OF_EACH_KIND, venues), warn), as_json, "OpenReview")
