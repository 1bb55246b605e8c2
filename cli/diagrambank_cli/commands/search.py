from pathlib import Path
from typing import Any

import click

from diagrambank_cli.display import say, show
from diagrambank_cli.options import FILE
from diagrambank_cli.search_options import asked, opened, request_options
from diagrambank_common.errors import UserError
from diagrambank_common.extras import require_extra


@click.command()
@click.argument("words", nargs=-1, metavar="[REQUEST]")
@request_options
@click.option("--mode", default="fused", show_default=True, help="fused, hierarchical or caption.")
@click.option("-k", default=10, show_default=True, help="Hits to give.")
@click.option("--batch", type=FILE, help="Answer each line: text, or JSON or CSV with `query`.")
@click.option("--json", "as_json", is_flag=True, help="Print one hit a line, as JSON.")
def search(
    words: tuple[str, ...], release: Path, mode: str, k: int, batch: Path | None, as_json: bool, **given: Any
) -> None:
    """Find diagrams to learn from, with their credits.

    The index is made or brought up to date first, if need be.

    \b
    Example:
      diagrambank search "an agent loop with a planner, tools and a critic" --year 2024-
    """
    require_extra("search")
    from diagrambank_search.query.batch import read_batch
    from diagrambank_search.query.request import NOTHING_FITS, NOTHING_FOUND

    if batch and words:
        raise UserError("give either a request or --batch")
    request, filters = asked(" ".join(words), **given)
    requests = read_batch(batch, request) if batch else [request]
    requests[0].check(mode, k)
    searcher = opened(release)
    for request in requests:
        if not (hits := searcher.answer(request, filters, mode, k)):
            raise UserError(NOTHING_FOUND)
        if batch and not as_json:
            say(f"# {request.text or request.title}")
        if not hits[0].fits:
            say(NOTHING_FITS, err=True)
        for rank, hit in enumerate(hits, 1):
            show(as_json, {"query": request.text, "rank": rank, **hit.as_json()}, hit.lines(rank))
