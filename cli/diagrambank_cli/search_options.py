"""The options that the commands of the `search` extra share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from diagrambank_cli.options import FILE, PATH, release, together

if TYPE_CHECKING:
    from diagrambank_search.index.filters import Filters
    from diagrambank_search.query.request import Request
    from diagrambank_search.searcher import Searcher


folder_argument = click.argument("folder", type=PATH, required=False, metavar="[RELEASE]")
# For a command that takes no request, the release may also stand alone.
release_argument = together(folder_argument, release)
request_options = together(
    click.option("--title", default="", help="Your paper's title."),
    click.option("--abstract", default="", help="Your paper's abstract."),
    click.option("--paper", type=FILE, help="Your draft's PDF, for both. Its own figures are left out."),
    click.option("--like", type=FILE, help="A picture that hits should resemble."),
    click.option("--like-figure", metavar="ID", help="A figure of the release that hits should resemble."),
    click.option("--venue", multiple=True, help="Only this venue. Each filter may be repeated."),
    click.option("--year", multiple=True, help="Only this year, or range: 2022-2024."),
    click.option(
        "--type", "diagram_type", multiple=True, help="Only architecture, pipeline, graph or concept."
    ),
    click.option("--license", multiple=True, metavar="SPDX", help="Only this licence, or `unknown`."),
    click.option(
        "--exclude", multiple=True, metavar="PAPER", help="Not this paper: its id, PDF hash or title."
    ),
    click.option("--redistributable", is_flag=True, help="Only figures whose image may be shared."),
    release,
)


def asked(
    text: str,
    title: str,
    abstract: str,
    paper: Path | None,
    like: Path | None,
    like_figure: str | None,
    **filters: Any,
) -> tuple["Request", "Filters"]:
    from diagrambank_search.index.filters import Filters
    from diagrambank_search.query.request import Request

    return Request(text, title, abstract, like, like_figure).for_paper(paper), Filters(**filters)


def opened(folder: Path) -> "Searcher":
    from diagrambank_search.searcher import open_searcher

    return open_searcher(folder.expanduser().absolute())
