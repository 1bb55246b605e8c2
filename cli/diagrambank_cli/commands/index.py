import json
from pathlib import Path

import click

from diagrambank_cli.display import say
from diagrambank_cli.search_options import release_argument
from diagrambank_common.extras import require_extra
from diagrambank_common.progress import progress_bars


@click.command()
@release_argument
@click.option("--text-model", metavar="MODEL", help="A sentence-transformers name or folder, or api:NAME.")
@click.option("--image-model", metavar="MODEL", help="An open_clip name or folder, or `none`.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def index(
    folder: Path | None, release: Path, text_model: str | None, image_model: str | None, as_json: bool
) -> None:
    """Index a release for search, or bring its index up to date.

    Only what is new is embedded, and the models that you name are remembered. api:NAME is a model behind the
    OpenAI-compatible endpoint in DIAGRAMBANK_EMBEDDINGS_URL, with its key in DIAGRAMBANK_EMBEDDINGS_KEY.

    \b
    Example:
      diagrambank index ./diagrambank
    """
    require_extra("search")
    from diagrambank_search.index.update import update

    with progress_bars() as progress:
        summary = update(folder or release, text_model, image_model, progress).summary()
    line = "Indexed {rows:,} diagrams in {index}: {texts:,} new texts, {images:,} new images."
    say(json.dumps(summary) if as_json else line.format(**summary, **summary["embedded"]))
