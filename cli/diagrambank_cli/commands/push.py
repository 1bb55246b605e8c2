import json
import sys
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from diagrambank_cli import options
from diagrambank_cli.display import say


@click.command()
@click.argument("repo", metavar="ORG/NAME")
@options.release
@click.option("--dry-run", is_flag=True, help="Show what would be uploaded and deleted; change nothing.")
@click.option("--prune", is_flag=True, help="Allow papers to leave the Hub without a takedown.")
@click.option("--reopen", metavar="PAPER", multiple=True, help="Allow a withdrawn licence to be given back.")
@options.work
@click.option("--json", "as_json", is_flag=True, help="Print the plan or the outcome as JSON.")
def push(repo: str, release: Path, dry_run: bool, as_json: bool, **choices: Any) -> None:
    """Publish a release on the Hugging Face Hub, as one tagged version.

    It is verified first, and only new files are uploaded. Log in with `hf auth login`, or set HF_TOKEN.

    \b
    Example:
      diagrambank push my-lab/diagrambank --dry-run
    """
    from huggingface_hub.utils import disable_progress_bars

    from diagrambank_release.hub.push import push as publish
    from diagrambank_release.reports.gains import gain_lines

    with nullcontext() if sys.stderr.isatty() else disable_progress_bars():
        done = publish(release, repo, dry_run=dry_run, **choices)
    if as_json:
        say(json.dumps(asdict(done)))
        return
    if done.withholds:
        verb = "A push would first withhold" if dry_run else "Withheld first"
        say(f"{verb} what is withheld in a later revision or another release: {', '.join(done.withholds)}.")
    for line in gain_lines(done.gains):
        say(line)
    if not (done.uploads or done.deletions):
        say(f"{repo} has this release already, as {done.tag}.")
        return
    if dry_run:
        for path, size in done.uploads.items():
            say(f"upload  {path}  {tqdm.format_sizeof(size, 'B')}")
        for path in done.deletions:
            say(f"delete  {path}")
    say(
        f"{'Would push' if dry_run else 'Pushed'} {done.tag} to {repo}: {len(done.uploads):,} files up "
        f"({tqdm.format_sizeof(sum(done.uploads.values()), 'B')}), {len(done.deletions):,} deleted, "
        f"{done.unchanged:,} unchanged."
    )
    if done.lost_configs:
        verb = "would leave" if dry_run else "have left"
        say(f"Configs that {verb} {repo}: {', '.join(done.lost_configs)}.")
    if done.creates:
        why = ", as this folder came from another" if done.creates == "private" else ""
        say(f"{repo} {'would be' if dry_run else 'is'} a new, {done.creates} dataset{why}.")
    if done.new_takedowns and not dry_run:
        say(f"Old revisions still hold what was taken down: `diagrambank purge {repo}` erases them.")
