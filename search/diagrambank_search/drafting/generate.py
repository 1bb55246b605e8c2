"""From a request to a folder that holds the draft, its prompts, and its exemplars with their credits."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from diagrambank import Row
from diagrambank_common.errors import UserError
from diagrambank_common.files.outputs import require_vacant
from diagrambank_common.web.model_apis import explained, without_key
from diagrambank_search.drafting import prompts
from diagrambank_search.drafting.providers import PROVIDERS, Provider, choose
from diagrambank_search.exports.bundle import bundle, private_note, with_images, write_files
from diagrambank_search.index.filters import Filters
from diagrambank_search.pictures import encoded, open_picture
from diagrambank_search.query.hits import Hit
from diagrambank_search.query.request import NOTHING_FOUND, Request
from diagrambank_search.searcher import Searcher

EXEMPLAR_SIDE = 1536


@dataclass(frozen=True)
class Options:
    out: Path | None = None
    k: int = 3
    """Exemplars. With none, the release is not opened."""
    mode: str = "fused"
    provider: str = "auto"
    spec_model: str | None = None
    image_model: str | None = None
    send_private: bool = False


@dataclass(frozen=True)
class Draft:
    folder: Path
    exemplars: list[Hit]
    image: Path | None

    def as_json(self) -> Row:
        exemplars = [hit.as_json() for hit in self.exemplars]
        return {"folder": str(self.folder), "image": self.image and str(self.image), "exemplars": exemplars}

    def lines(self) -> list[str]:
        credits = [f"Exemplar: {hit.credit}" for hit in self.exemplars]
        if self.image:
            return [*credits, f"Drew {self.image}. Check every label: image models misspell and invent."]
        attach = f", and attach the images in {self.folder / 'images'}" if self.exemplars else ""
        keys = " or ".join(provider.key_variable for provider in PROVIDERS)
        return [
            *credits,
            f"Drew nothing, and sent nothing: drawing needs a provider, with its key in {keys}.",
            f"Or paste {self.folder / 'prompt.txt'} into any chat{attach}.",
            *private_note(self.exemplars),
        ]


def generate(
    open_searcher: Callable[[], Searcher], request: Request, filters: Filters, options: Options
) -> Draft:
    if not (request.text or request.title or request.abstract):
        raise UserError("the request is empty: say what the diagram should show, or give a paper")
    request.check(options.mode, max(options.k, 1))
    provider, out = choose(options.provider), options.out or _unused_folder()
    require_vacant(out)
    exemplars: list[Hit] = []
    files: dict[str, bytes] = {}
    if options.k:
        searcher = open_searcher()
        require_vacant(out, searcher.folder)
        filters = with_images(
            searcher, request, filters, options.send_private or not provider, "--send-private"
        )
        if not (exemplars := searcher.answer(request, filters, options.mode, options.k)):
            raise UserError(NOTHING_FOUND)
        files = bundle(searcher.index, exemplars)
    # All that needs no model is saved first, so that a refusal still leaves a folder to paste from.
    write_files(out, files | {"prompt.txt": prompts.for_chat(request, exemplars).encode()})
    if not provider:
        return Draft(out, exemplars, None)
    pngs = [
        encoded(open_picture(png), "PNG", EXEMPLAR_SIDE)
        for name, png in files.items()
        if name.endswith(".png")
    ]
    try:
        _draw(provider, request, exemplars, pngs, options, out)
    except UserError as error:
        raise UserError(f"{error}. Nothing was drawn; the prompt is in {out}") from None
    return Draft(out, exemplars, out / "draft.png")


def _unused_folder() -> Path:
    names = (Path(f"draft-{number}") for number in count(1))
    return next(path for path in names if not path.exists())


def _draw(
    provider: Provider, request: Request, exemplars: list[Hit], pngs: list[bytes], options: Options, out: Path
) -> None:
    writer, artist = options.spec_model or provider.spec_model, options.image_model or provider.image_model
    spec_prompt = prompts.for_spec(request, exemplars)
    with explained(writer, provider.key_variable):
        spec = without_key(provider.write(writer, spec_prompt, pngs), provider.key_variable)
    if not spec:
        raise UserError(f"{writer} sent an empty reply: try again, or try another --spec-model")
    prompt = prompts.for_drawing(spec, exemplars)
    write_files(out, {"spec-prompt.txt": spec_prompt.encode(), "prompt.txt": prompt.encode(errors="replace")})
    with explained(artist, provider.key_variable):
        image = provider.draw(artist, prompt, pngs)
    try:
        png = encoded(open_picture(image), "PNG")
    except UserError:
        raise UserError(
            f"{artist} sent no image that can be read: try again, or try another --image-model"
        ) from None
    record = {
        "provider": provider.name,
        "spec_model": writer,
        "image_model": artist,
        "request": {"text": request.text, "title": request.title, "abstract": request.abstract},
        "exemplars": [hit.figure_id for hit in exemplars],
    }
    write_files(out, {"draft.png": png, "draft.json": json.dumps(record, indent=1).encode()})
