from pathlib import Path
from typing import Any

import click

from diagrambank_cli.display import show
from diagrambank_cli.options import PATH
from diagrambank_cli.search_options import asked, opened, request_options
from diagrambank_common.extras import require_extra

PROVIDER = click.Choice(["auto", "gemini", "openai", "none"], case_sensitive=False)


@click.command()
@click.argument("words", nargs=-1, metavar="[REQUEST]")
@request_options
@click.option("--out", type=PATH, help="A new folder.  [default: draft-1, draft-2, ...]")
@click.option("-k", type=click.IntRange(1, 14), default=3, show_default=True, help="Exemplars to use.")
@click.option(
    "--exemplar",
    "exemplars",
    multiple=True,
    metavar="ID",
    help="Use this figure, and do not search. May be repeated.",
)
@click.option("--no-exemplars", is_flag=True, help="Use none: the baseline. Needs no release.")
@click.option(
    "--mode", default="fused", show_default=True, help="How to search: fused, hierarchical or caption."
)
@click.option("--provider", type=PROVIDER, default="auto", help="[default: the first that has a key]")
@click.option("--spec-model", metavar="NAME", help="The model that writes the graph and the drawing spec.")
@click.option("--image-model", metavar="NAME", help="The model that draws the spec.")
@click.option("--no-image", is_flag=True, help="Make only the editable figure, with no image model.")
@click.option("--send-private", is_flag=True, help="Send images that may not be redistributed, too.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def generate(words: tuple[str, ...], release: Path, no_exemplars: bool, as_json: bool, **given: Any) -> None:
    """Draft a diagram from exemplars, as a figure that you can edit and as a picture.

    It sends your request, your paper's method section and the exemplars to Gemini (GEMINI_API_KEY) or to
    an OpenAI-compatible API (OPENAI_API_KEY, OPENAI_BASE_URL). With no key it leaves a prompt that asks any
    chat for Mermaid, which `diagrambank draw` lays out.

    \b
    Example:
      diagrambank generate "overview of our retrieval pipeline" --paper draft.pdf
    """
    require_extra("search")
    from diagrambank_search.drafting import generate as job

    if no_exemplars and given["exemplars"]:
        raise click.UsageError("give --exemplar or --no-exemplars, but not both")
    if no_exemplars:
        given["k"] = 0
    options = job.Options(**{name: given.pop(name) for name in job.Options.__dataclass_fields__})
    draft = job.generate(
        lambda: opened(release), *asked(" ".join(words), paper=options.paper, **given), options
    )
    show(as_json, draft.as_json(), draft.lines())
