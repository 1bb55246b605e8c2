import click

from diagrambank_cli.display import report_findings
from diagrambank_common.progress import warn


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--json", "as_json", is_flag=True, help="Print each finding as a line of JSON.")
def check(sources: tuple[str, ...], as_json: bool) -> None:
    """Check that the ACL Anthology, PMLR and arXiv can be harvested from here.

    Reads one list and one PDF of each, and keeps nothing. SOURCE is acl, pmlr or arxiv, or anything of theirs
    that `build` takes.

    \b
    Examples:
      diagrambank check
      diagrambank check arxiv pmlr:ICML:2019
    """
    from diagrambank_builder.sources.check import check

    report_findings(check(sources, warn), as_json, "a service")
