from pathlib import Path
from typing import Any

import click

from diagrambank_cli.display import say
from diagrambank_cli.options import PATH
from diagrambank_cli.search_options import asked, folder_argument, opened, request_options
from diagrambank_common.extras import require_extra
from diagrambank_common.progress import progress_bars


@click.command()
@folder_argument
@click.option("--out", type=PATH, required=True, help="A new or empty folder.")
@click.option("--request", "text", default="", help="What your diagram should show.")
@request_options
@click.option("--limit", type=click.IntRange(min=1), help="Write only this many. PaperBanana reads 200.")
@click.option("--private", is_flag=True, help="Take all of a private release's images. Not for sharing.")
def paperbanana(
    folder: Path | None, release: Path, out: Path, limit: int | None, private: bool, **given: Any
) -> None:
    """Write PaperBanana's reference set, the best 200 for your paper first.

    The folder's contents go in PaperBanana's data/PaperBananaBench/diagram/. It sends them to remote
    models, so only images that may be redistributed are written, unless you add --private.

    \b
    Example:
      diagrambank export paperbanana ./diagrambank --paper draft.pdf --limit 200 --out references
    """
    require_extra("search")
    from diagrambank_common.files.outputs import require_vacant
    from diagrambank_search.exports.bundle import private_note
    from diagrambank_search.exports.paperbanana import export

    require_vacant(out, folder or release)
    request, filters = asked(**given)
    searcher = opened(folder or release)
    with progress_bars() as progress:
        hits = export(searcher, request, filters, out, limit, private, progress)
    order = "newest first: give --paper to rank them" if request.is_empty else "best first"
    for line in [f"Wrote {len(hits):,} references to {out / 'ref.json'}, {order}.", *private_note(hits)]:
        say(line)
