from pathlib import Path

import click
from tqdm import tqdm

from diagrambank_cli import options
from diagrambank_cli.display import say


@click.command()
@click.argument("repo", metavar="ORG/NAME")
@options.release
@click.option("--dry-run", is_flag=True, help="Show what would be erased; change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def purge(repo: str, release: Path, dry_run: bool, yes: bool) -> None:
    """Erase a Hub dataset's history for good, after a takedown was pushed.

    Only the current release stays. Old tags and commits, which others may have pinned, stop working.

    \b
    Example:
      diagrambank purge my-lab/diagrambank
    """
    from diagrambank_release.hub.purge import carry_out, plan_purge

    plan = plan_purge(repo, release)
    size = tqdm.format_sizeof(sum(file.size for file in plan.files), "B")
    say(f"A purge erases every earlier commit of {repo}, and {len(plan.files):,} old files ({size}).")
    if plan.old_tags:
        say(f"These tags are deleted: {', '.join(plan.old_tags)}.")
    if plan.other_refs:
        say(f"These lose their old shards but keep their text files: {', '.join(plan.other_refs)}.")
    if dry_run:
        return
    if not yes:
        click.confirm("This cannot be undone. Purge?", abort=True)
    say(f"Purged. {repo} now has one commit, tagged {carry_out(plan, release)}.")
