"""Figures as files to take away, never without their credits."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from slugify import slugify

from diagrambank_common.errors import UserError
from diagrambank_common.files.outputs import spread
from diagrambank_release.citations.references import bibliography
from diagrambank_search.index.filters import Filters
from diagrambank_search.index.reader import Index
from diagrambank_search.pictures import encoded, open_picture
from diagrambank_search.query.hits import Hit
from diagrambank_search.query.request import Request
from diagrambank_search.searcher import Searcher


def with_images(searcher: Searcher, request: Request, filters: Filters, private: bool, flag: str) -> Filters:
    """The filters, narrowed to rows whose image may be handed on. `flag` is how a user sets `private`."""
    held = replace(filters, with_image=True)
    allowed = replace(held, redistributable=filters.redistributable or not private)
    if searcher.browse(allowed, 1, request):
        return allowed
    if searcher.browse(held, 1, request):
        raise UserError(
            f"no image that passes these filters may be redistributed: add {flag} to use them anyway"
        )
    raise UserError(
        "no diagram with an image passes these filters: loosen them, or run `diagrambank hydrate`"
    )


def image_names(hits: Sequence[Hit], suffix: str) -> dict[str, str]:
    """A safe path for each image, by figure id. The number keeps their order, and keeps them apart."""
    digits = max(2, len(str(len(hits))))
    return {
        hit.figure_id: "images/"
        + spread(number - 1, f"{number:0{digits}}-{slugify(hit.figure_id, max_length=100)}{suffix}")
        for number, hit in enumerate(hits, 1)
        if hit.has_image
    }


def credit_files(index: Index, hits: Sequence[Hit], names: Mapping[str, str]) -> dict[str, bytes]:
    lines = [f"{names.get(hit.figure_id) or f'{hit.figure_id} (link only)'}\n{hit.credit}\n" for hit in hits]
    return {
        "CREDITS.txt": "\n".join(lines).encode(),
        "references.bib": bibliography(index.release.papers, {hit.paper_id for hit in hits}).encode(),
    }


def bundle(index: Index, hits: Sequence[Hit]) -> dict[str, bytes]:
    """The hits' images as PNG, their credits, their papers' BibTeX and their rows, by file name."""
    names = image_names(hits, ".png")
    images = {
        names[figure_id]: encoded(open_picture(image), "PNG") for figure_id, image in index.images(names)
    }
    rows = "".join(json.dumps({"image": names.get(hit.figure_id), **hit.as_json()}) + "\n" for hit in hits)
    return dict(sorted(images.items())) | credit_files(index, hits, names) | {"figures.jsonl": rows.encode()}


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def private_note(hits: Sequence[Hit]) -> list[str]:
    """A line for the user, if any of these images may not be shared."""
    count = sum(hit.has_image and not hit.redistributable for hit in hits)
    note = f"Private copies, which may not be redistributed: {count:,} of the images. See CREDITS.txt."
    return [note] if count else []
