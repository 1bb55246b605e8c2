import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from diagrambank_cli import options
from diagrambank_cli.display import show
from diagrambank_cli.options import PATH

if TYPE_CHECKING:
    from diagrambank_release.maintain.sharing import Shared


@click.command()
@options.release_argument
@click.option("--out", type=PATH, required=True, help="A new folder, or the public release to update.")
@options.work
@options.as_json
def share(release: Path, out: Path, work: Path, as_json: bool) -> None:
    """Make the public release of a private one, with its takedowns, overrules and corrections.

    \b
    Example:
      diagrambank share ./diagrambank --out ./public
    """
    from diagrambank_release.maintain import sharing
    from diagrambank_release.reports.gains import gain_lines
    from diagrambank_release.reports.overview import release_lines

    done = sharing.share(release, out, work)
    data = {"release": done.release.sha256, "gains": done.gains}
    lines = [
        *gain_lines(done.gains),
        *_withheld_lines(done, release, out, work),
        f"Release: {out} (public, {done.release.sha256[:12]}), images: {done.images:,}.",
        *release_lines(done.release),
    ]
    show(as_json, data | {"images": done.images, "still_withheld": done.still_withheld}, lines)


def _withheld_lines(done: "Shared", private: Path, out: Path, work: Path) -> Iterator[str]:
    from diagrambank_release.licensing.decisions import WORK

    if not done.still_withheld:
        return
    yield f"Papers that stay withheld in {out}, as `share` gives back no withdrawn licence:"
    for paper_id, license in done.still_withheld.items():
        yield f"  {paper_id} ({done.release.papers[paper_id]['title']}), which is {license} in {private}"
    places = ["--out", str(out), *(["--work", str(work)] if work != WORK else [])]
    yield "  To publish their images, give each `paper_id` and `license` in a file such as fixes.csv, and run"
    yield f"    diagrambank build --metadata fixes.csv {shlex.join(places)}"
