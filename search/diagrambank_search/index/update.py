"""Bring a release's index up to date.

Each version of the index is a folder named for the release's hash and the models' revisions, so a stale one
is never found. It appears by a rename, whole or not at all.
"""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock
from pydantic import ValidationError

from diagrambank import Row, sha256
from diagrambank_builder.classify.settings import DEFAULT_MODEL
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_common.progress import Progress, silent
from diagrambank_release.duplicates.near_duplicates import FINGERPRINT_COLUMNS, first_matches
from diagrambank_release.duplicates.near_duplicates import NONE as NO_MATCH
from diagrambank_release.duplicates.versions import by_precedence
from diagrambank_release.format.manifest import Strict
from diagrambank_release.format.release import Release
from diagrambank_release.index.cache import Cache, home_of
from diagrambank_release.index.catalogue import TEXTS, key_of, read_rows, searchable, words_of
from diagrambank_release.index.forget import forget, version_prefix
from diagrambank_search.index.embedding import cached_vectors, embed_images, embed_texts
from diagrambank_search.index.reader import Index, Models
from diagrambank_search.index.vectors import Vectors
from diagrambank_search.index.words import Words
from diagrambank_search.models import text_model
from diagrambank_search.models.image_model import NONE, ImageModel

LAYOUT = 2  # raised whenever the same release and models would give other files
BITS = {"title": 16, "abstract": 16, "caption": 16, "story": 8, "image": 8}  # the staged search is exact


class Choice(Strict):
    """The models' names, which an index remembers from one command to the next."""

    text: str = text_model.DEFAULT
    image: str = DEFAULT_MODEL


def update(
    folder: Path, text: str | None = None, image: str | None = None, progress: Progress = silent
) -> Index:
    """The index of the release in `folder`, with only the work done that is missing."""
    release = Release.open(folder)
    if not any(searchable(release)):
        raise UserError(f"{folder} has no kept diagram to search: build it from more papers")
    home = home_of(folder)
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"):
        before = _remembered(home)
        choice = Choice(text=_anchored(text or before.text), image=_anchored(image or before.image))
        models = Models(
            text_model.text_model(choice.text), None if choice.image == NONE else ImageModel(choice.image)
        )
        stamp = json.dumps([LAYOUT, models.text.identity, models.image and models.image.identity])
        version = home / (version_prefix(release) + sha256(stamp.encode())[:16])
        try:
            index = _opened(release, version, models) or _built(release, version, models, progress)
        finally:
            if (current := Release.open(folder)).sha256 != release.sha256:
                forget(current)  # a takedown came while this ran
        if choice != before:
            with replacing(home / "models.json") as out:
                out.write(choice.model_dump_json().encode())
    return index if current.sha256 == release.sha256 else update(folder, progress=progress)


def _remembered(home: Path) -> Choice:
    with suppress(FileNotFoundError, ValidationError):
        return Choice.model_validate_json((home / "models.json").read_bytes())
    return Choice()


def _anchored(model: str) -> str:
    """A folder must still be found from another working directory."""
    return str(folder.resolve()) if (folder := Path(model).expanduser()).is_dir() else model


def _opened(release: Release, version: Path, models: Models) -> Index | None:
    """None if it is missing or damaged."""
    with suppress(OSError, ValueError, RuntimeError, EOFError):
        if (version.parent / "cache.sqlite").is_file():
            return Index(release, version, models)
    return None


def _built(release: Release, version: Path, models: Models, progress: Progress) -> Index:
    home, cache = version.parent, Cache(version.parent)
    table = pa.concat_tables(read_rows(release, number) for number, _ in searchable(release))
    table = table.sort_by([("year", "descending"), ("figure_id", "ascending")])
    pa.default_memory_pool().release_unused()
    # What has left the release goes first, in case the rest fails.
    for old in home.glob("*/"):
        shutil.rmtree(old)
    keys, embedded = _embedded(release, table.to_pylist(), models, cache, progress)
    draft = home / f"draft-{version.name}"
    draft.mkdir()
    makers = dict.fromkeys(TEXTS, models.text.identity) | (
        {"image": models.image.identity} if models.image else {}
    )
    for done, (field, maker) in enumerate(makers.items()):
        progress("indices", done, len(makers) + 1)
        if slots := {key: slot for slot, key in enumerate(dict.fromkeys(filter(None, keys[field])))}:
            Vectors.write(draft / f"{field}.faiss", cached_vectors(cache, maker, [*slots]), BITS[field])
            table = table.append_column(
                f"slot_{field}", pa.array([slots.get(k or "", -1) for k in keys[field]])
            )
    Words.write(
        draft / "words", (words_of(row) for batch in table.to_batches(1_000) for row in batch.to_pylist())
    )
    table = table.append_column("family", pa.array(_families(table))).combine_chunks()
    with pa.ipc.new_file(str(draft / "rows.arrow"), table.schema) as out:
        out.write_table(table)
    draft.rename(version)
    progress("indices", len(makers) + 1, len(makers) + 1)
    return Index(release, version, models, embedded)


def _embedded(
    release: Release, rows: Sequence[Row], models: Models, cache: Cache, progress: Progress
) -> tuple[dict[str, list[str | None]], dict[str, int]]:
    """Leave just these rows' vectors in the cache. Gives their keys by field, and how many were new."""
    keys = {field: [key_of(row, field) for row in rows] for field in BITS}
    cache.keep_only({key for of_field in keys.values() for key in of_field if key})
    return keys, {
        "texts": embed_texts(rows, models.text, cache, progress),
        "images": embed_images(release, rows, models.image, cache, progress),
    }


def _families(rows: pa.Table) -> np.ndarray:
    """A number for each row, which near-identical figures share."""
    order = by_precedence(rows)
    ranked = rows.select(["figure_id", "duplicate_of", *FINGERPRINT_COLUMNS]).take(order)
    twins = first_matches(ranked, ranked, np.arange(len(ranked)))
    originals = pc.index_in(ranked["duplicate_of"], ranked["figure_id"]).fill_null(NO_MATCH).to_numpy()
    family = np.arange(len(rows))
    for row, kin in zip(order, np.where(originals == NO_MATCH, twins, originals), strict=True):
        if kin != NO_MATCH:
            family[row] = family[order[kin]]
    return family
