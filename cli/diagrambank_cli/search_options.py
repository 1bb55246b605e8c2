"""The options that the commands of the `search` extra share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from diagrambank_cli.display import progress_bars
from diagrambank_cli.options import FILE, PATH

if TYPE_CHECKING:
    from diagrambank_search.filters import Filters
    from diagrambank_search.request import Request
    from diagrambank_search.searcher import Searcher


release_option = click.option(
    "--release",
    type=PATH,
    default="diagrambank",
    show_default=True,
    help="The release to search.",
)
folder_argument = click.argument("folder", type=PATH, required=False, metavar="[RELEASE]")
_OPTIONS = [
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
    release_option,
]


def release_argument(command: Callable) -> Callable:
    """For a command that takes no request, the release may also stand alone."""
    return folder_argument(release_option(command))


def request_options(command: Callable) -> Callable:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def asked(
    text: str,
    title: str,
    abstract: str,
    paper: Path | None,
    like: Path | None,
    like_figure: str | None,
    **filters: Any,
) -> tuple["Request", "Filters"]:
    from diagrambank_search.filters import Filters
    from diagrambank_search.request import Request

    return Request(text, title, abstract, like, like_figure).for_paper(paper), Filters(**filters)


def opened(release: Path) -> "Searcher":
    from diagrambank_search.searcher import Searcher

    with progress_bars() as progress:
        return Searcher(release, progress)
