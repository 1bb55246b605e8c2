from contextlib import suppress
from pathlib import Path

import click

from diagrambank_cli.display import say
from diagrambank_cli.search_options import opened, release_argument
from diagrambank_common.extras import require_extra


@click.command()
@release_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any that is free."
)
@click.option("--open", "launch", is_flag=True, help="Open the gallery in your browser.")
def serve(folder: Path | None, release: Path, port: int, launch: bool) -> None:
    """Browse and search a release in a gallery, on this machine only.

    \b
    Example:
      diagrambank serve --open
    """
    require_extra("search")
    from diagrambank_common.web.loopback import address_of, listen
    from diagrambank_search.gallery.server import web_server

    with listen(port) as listener:
        searcher = opened(folder or release)
        searcher.warm_up()
        address = address_of(listener)
        say(f"{len(searcher.index):,} diagrams at {address} (Ctrl-C to stop)")
        if launch:
            click.launch(address)
        with suppress(KeyboardInterrupt):
            web_server(searcher).run([listener])
