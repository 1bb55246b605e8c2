import click

from diagrambank_cli.display import show


@click.command()
@click.argument("a")
@click.argument("b", default="diagrambank")
@click.option("--json", "as_json", is_flag=True, help="Print every id that differs, as JSON.")
def diff(a: str, b: str, as_json: bool) -> None:
    """Show what changed from release A to release B.

    Each is a folder, ORG/NAME or ORG/NAME@REVISION. B defaults to ./diagrambank.

    \b
    Example:
      diagrambank diff my-lab/diagrambank@v3 ./diagrambank
    """
    from diagrambank_release.hub.remote import opened
    from diagrambank_release.reports.diff import diff as compare

    with opened(a) as before, opened(b) as after:
        found = compare(before, after)
    show(as_json, found, found.lines())
