import json
from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.display import say


@click.command(context_settings=options.IDS_MAY_START_WITH_A_DASH)
@click.argument("target", metavar="PAPER_OR_FIGURE")
@click.option("--reason", default="", help="Why. It is published in the manifest. Only a dry run needs none.")
@click.option("--rows", is_flag=True, help="Remove the whole rows, and not only their images.")
@options.release
@options.work
@click.option("--dry-run", is_flag=True, help="Show what would go, and change nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def takedown(
    target: str, reason: str, rows: bool, release: Path, work: Path, dry_run: bool, as_json: bool
) -> None:
    """Remove a paper's or a figure's images for good.

    No later build, import or hydrate brings them back, under another id or from a revised PDF.

    \b
    Example:
      diagrambank takedown aB3xYz --reason "at the authors' request"
    """
    from diagrambank_release.maintain.removal import take_down

    removed = take_down(release, target, reason, "rows" if rows else "images", dry_run, work)
    if as_json:
        found = {name: value for name, value in vars(removed).items() if name != "release"}
        say(json.dumps(found | {"dry_run": dry_run}))
        return
    verb = "Would remove" if dry_run else "Removed"
    say(f"{verb} the {'rows' if rows else 'images'} of: {', '.join(removed.figures) or target}")
    if removed.copies:
        say(f"{verb} its copies and other versions too: {', '.join(removed.copies)}")
    for paper_id, title in removed.titles.items():
        say(f"  {paper_id}: {title or 'no title'}")
    if removed.copies:
        say("If a copy is the original, `diagrambank restore FIGURE` gives its image back.")
    if removed.lost_configs:
        say(
            f"Configs that {'would go' if dry_run else 'are gone'}, for want of rows or of both a train and "
            f"a test side: {', '.join(removed.lost_configs)}"
        )
    if not rows:
        say("Captions and credit stay, as link-only rows. --rows removes those too.")
    if not dry_run:
        say("If it is on the Hub: `diagrambank push`, then `diagrambank purge` to clear the history there.")
