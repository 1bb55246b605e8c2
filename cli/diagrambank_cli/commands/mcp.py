from pathlib import Path

import click

from diagrambank_cli.search_options import release_argument
from diagrambank_common.extras import require_extra


@click.command()
@release_argument
@click.option(
    "--send-private", is_flag=True, help="Give the client images that may not be redistributed, too."
)
def mcp(folder: Path | None, release: Path, send_private: bool) -> None:
    """Let an agent search, read, convert and draw figures, as an MCP server on standard input and output.

    \b
    Example, as the command in a client's settings:
      diagrambank mcp --release /data/diagrambank
    """
    require_extra("search")
    from diagrambank_search.mcp.server import server

    server(folder or release, send_private).run()
