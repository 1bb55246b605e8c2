import os
from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.commands.convert import FORMAT
from diagrambank_cli.display import say, show
from diagrambank_cli.options import PATH


@click.command()
@click.argument("graph")
@click.option(
    "--like", metavar="FIGURE", help="Take this figure's style: a figure_id, paper.pdf:3, a PDF or an SVG."
)
@click.option("--request", metavar="TEXT", help="Take the style of the release's best hit for this.")
@click.option(
    "--flow", metavar="LR|TB|RL|BT", help="Run this way.  [default: as the exemplar does, if it fits]"
)
@click.option("--to", type=FORMAT, default="svg", show_default=True, help="The format.")
@click.option("--out", type=PATH, default=".", metavar="DIR", help="The folder to write to.  [default: here]")
@click.option("--force", is_flag=True, help="Replace an earlier drawing.  [default: number the new one]")
@options.release_or_hub_id
@options.as_json
def draw(
    graph: str,
    like: str | None,
    request: str | None,
    flow: str | None,
    to: str,
    out: Path,
    force: bool,
    release: str,
    as_json: bool,
) -> None:
    """Lay out your own graph as a figure that you can edit, in an exemplar's style.

    GRAPH is a Mermaid, DOT or JSON file, such text itself, or - for standard input. With no exemplar, it
    needs no release.

    \b
    Example:
      diagrambank draw method.mmd --request "an agent loop" --to drawio
    """
    from diagrambank_search import drawing
    from diagrambank_search.drawing.sources import MAX_BYTES

    given: str | Path = graph
    if graph == "-":
        given = click.open_file("-", encoding="utf-8", errors="replace").read(MAX_BYTES + 1)
    elif os.path.exists(graph):  # noqa: PTH110, since Path refuses text that is too long for a name
        given = Path(graph)
    drawn = drawing.draw(given, like, to, request=request, flow=flow, release=release)
    path = drawn.save(out, force)
    if not drawn.fits:
        say("Nothing in this release fits that request. The style is only the nearest diagram's.", err=True)
    for fault in drawn.faults:
        say(f"Check the figure: {fault}.", err=True)
    result = {
        "written": str(path),
        "exemplar": drawn.exemplar,
        "fits": drawn.fits,
        "credit": drawn.credit,
        "faults": drawn.faults,
    }
    show(as_json, result, [*filter(None, [drawn.credit]), f"Wrote {path}"])
