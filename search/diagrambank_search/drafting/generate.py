"""From a request to a folder that holds the drafts, their prompts, and the exemplars with their credits."""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from diagrambank import Row
from diagrambank_common.errors import UserError
from diagrambank_common.files.outputs import require_vacant
from diagrambank_common.web.model_apis import explained, without_key
from diagrambank_search.drafting import editable, prompts
from diagrambank_search.drafting.method import method_of
from diagrambank_search.drafting.providers import PROVIDERS, Provider, choose
from diagrambank_search.drawing import draw
from diagrambank_search.drawing.exemplars import first_with_style, shareable
from diagrambank_search.exports.bundle import bundle, private_note, with_images, write_files
from diagrambank_search.index.filters import Filters
from diagrambank_search.pictures import encoded, open_picture
from diagrambank_search.query.hits import Hit
from diagrambank_search.query.request import NOTHING_FOUND, Request
from diagrambank_search.searcher import Searcher

EXEMPLAR_SIDE, MOST_EXEMPLARS = 1536, 14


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
    exemplars: Sequence[str] = ()
    """By `figure_id`, in place of a search."""
    paper: Path | None = None
    no_image: bool = False


@dataclass
class Draft:
    folder: Path
    exemplars: list[Hit]
    image: Path | None = None
    editable: list[Path] = field(default_factory=list)
    style: Hit | None = None
    """The exemplar whose style the editable figure takes."""
    notes: list[str] = field(default_factory=list)

    def command(self, graph: Path) -> str:
        """That draws a graph in this draft's style."""
        like = self.style and [
            f"--like={self.style.figure_id}",
            "--release",
            str(self.style.index.release.folder),
        ]
        return shlex.join(["diagrambank", "draw", str(graph), *(like or []), "--to", "svg"])

    def as_json(self) -> Row:
        return {
            "folder": str(self.folder),
            "image": self.image and str(self.image),
            "editable": [str(path) for path in self.editable],
            "style": self.style and self.style.figure_id,
            "notes": self.notes,
            "exemplars": [hit.as_json() for hit in self.exemplars],
        }

    def lines(self) -> list[str]:
        lines = [*(f"Exemplar: {hit.credit}" for hit in self.exemplars), *self.notes]
        if self.editable:
            lines.append(f"Drew {', '.join(map(str, self.editable))}, which you can edit.")
            lines.append(f"Or edit the graph, and run: {self.command(self.folder / 'draft.mmd')}")
        if self.image:
            lines.append(f"Drew {self.image}. Check every label: image models misspell and invent.")
        if self.image or self.editable:
            return lines
        attach = f", and attach the images in {self.folder / 'images'}" if self.exemplars else ""
        keys = " or ".join(provider.key_variable for provider in PROVIDERS)
        return [
            *lines,
            f"Drew nothing, and sent nothing: to have a model write the figure, set {keys}.",
            f"With no key, paste {self.folder / 'prompt.txt'} into any chat{attach}.",
            f"Save its answer as diagram.mmd, and run: {self.command(Path('diagram.mmd'))}",
            *(f"{note} The prompts quote them." for note in private_note(self.exemplars)),
        ]


def generate(
    open_searcher: Callable[[], Searcher], request: Request, filters: Filters, options: Options
) -> Draft:
    if not (request.text or request.title or request.abstract):
        raise UserError("the request is empty: say what the diagram should show, or give a paper")
    request.check(options.mode, max(options.k, 1))
    provider, draft = choose(options.provider), Draft(options.out or _unused_folder(), [])
    require_vacant(draft.folder)
    files: dict[str, bytes] = {}
    if options.k or options.exemplars:
        searcher = open_searcher()
        require_vacant(draft.folder, searcher.folder)
        draft.exemplars = _exemplars(
            searcher, request, filters, options, options.send_private or not provider
        )
        draft.style, files = first_with_style(draft.exemplars), bundle(searcher.index, draft.exemplars)
    brief = prompts.Brief(request, method_of(options.paper) if options.paper else "", draft.exemplars)
    # All that needs no model is saved first, so that a refusal still leaves a folder to paste from.
    for_graph = prompts.for_graph_in_chat(brief, draft.command(Path("diagram.mmd")))
    write_files(draft.folder, files)
    _save(draft, {"prompt.txt": for_graph, "image-prompt.txt": prompts.for_image_in_chat(brief)})
    if provider:
        pngs = [
            encoded(open_picture(v), "PNG", EXEMPLAR_SIDE) for k, v in files.items() if k.endswith(".png")
        ]
        try:
            _ask_models(provider, brief, pngs, options, draft)
        except UserError as error:
            drawn = "Only the editable figure was drawn" if draft.editable else "Nothing was drawn"
            raise UserError(f"{error}. {drawn}; the prompt is in {draft.folder}") from None
    return draft


def _unused_folder() -> Path:
    names = (Path(f"draft-{number}") for number in count(1))
    return next(path for path in names if not path.exists())


def _save(draft: Draft, texts: dict[str, str]) -> None:
    write_files(draft.folder, {name: text.encode(errors="replace") for name, text in texts.items()})


def _exemplars(
    searcher: Searcher, request: Request, filters: Filters, options: Options, private: bool
) -> list[Hit]:
    if len(options.exemplars) > MOST_EXEMPLARS:
        raise UserError(f"name {MOST_EXEMPLARS} exemplars at most")
    if options.exemplars:
        return [shareable(searcher.hit(figure_id), private) for figure_id in dict.fromkeys(options.exemplars)]
    filters = with_images(searcher, request, filters, private, "--send-private")
    if not (found := searcher.answer(request, filters, options.mode, options.k)):
        raise UserError(NOTHING_FOUND)
    return found


def _ask_models(
    provider: Provider, brief: prompts.Brief, pngs: list[bytes], options: Options, draft: Draft
) -> None:
    writer, artist = options.spec_model or provider.spec_model, options.image_model or provider.image_model

    def ask(prompt: str) -> str:
        with explained(writer, provider.key_variable):
            return without_key(provider.write(writer, prompt, pngs), provider.key_variable)

    def record() -> None:
        about = {
            "provider": provider.name,
            "spec_model": writer,
            "image_model": artist if draft.image else None,
            "request": {name: getattr(brief.request, name) for name in ("text", "title", "abstract")},
            "exemplars": [hit.figure_id for hit in draft.exemplars],
            "style": draft.style and draft.style.figure_id,
        }
        _save(draft, {"draft.json": json.dumps(about, indent=1)})

    _save(draft, {"graph-prompt.txt": (prompt := prompts.for_graph(brief))})
    try:
        text, source = editable.write_graph(ask, prompt, writer)
    except editable.NoGraph as error:  # the picture may still be worth having
        if options.no_image:
            raise
        draft.notes.append(f"There is no editable figure: {error}.")
    else:
        _save(draft, {"draft.mmd": text})
        write_files(draft.folder, files := editable.files_of(drawn := draw(source, draft.style)))
        draft.editable = [draft.folder / name for name in files]
        draft.notes += [f"Check the figure: {fault}." for fault in drawn.faults]
        record()
    if options.no_image:
        return
    if not (spec := ask(spec_prompt := prompts.for_spec(brief))):
        raise UserError(f"{writer} sent an empty reply: try again, or try another --spec-model")
    prompt = prompts.for_drawing(spec, draft.exemplars)
    _save(draft, {"spec-prompt.txt": spec_prompt, "prompt.txt": prompt})
    write_files(draft.folder, {"draft.png": _picture(provider, artist, prompt, pngs)})
    draft.image = draft.folder / "draft.png"
    record()


def _picture(provider: Provider, artist: str, prompt: str, pngs: list[bytes]) -> bytes:
    with explained(artist, provider.key_variable):
        image = provider.draw(artist, prompt, pngs)
    try:
        return encoded(open_picture(image), "PNG")
    except UserError:
        raise UserError(
            f"{artist} sent no image that can be read: try again, or try another --image-model"
        ) from None
