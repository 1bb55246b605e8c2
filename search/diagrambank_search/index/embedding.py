"""Fill the cache with the vectors and thumbnails that it lacks. A run that is stopped keeps what it made.

Each row comes with `keys`: its key in the cache for each field.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from more_itertools import chunked

from diagrambank import Row
from diagrambank_builder.executors.local import cores
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Progress
from diagrambank_common.threads import threaded
from diagrambank_release.format.release import Release
from diagrambank_release.index.cache import THUMBNAIL, Cache
from diagrambank_release.index.catalogue import TEXTS, download_shard, images_of, text_of
from diagrambank_search.models.image_model import ImageModel
from diagrambank_search.models.text_model import TextModel
from diagrambank_search.pictures import open_picture, thumbnail

Made = list[tuple[str, str, bytes]]


def embed_texts(rows: Sequence[Row], model: TextModel, cache: Cache, progress: Progress) -> int:
    """Gives the number of texts that were new."""
    texts = {key: (row, field) for row in rows for field in TEXTS if (key := row["keys"][field])}
    if not (new := {key: text_of(*texts[key]) for key in sorted(cache.lacking(model.identity, texts))}):
        return 0
    progress("texts", 0, len(new))
    embedder = model.embedder(len(new))

    def embed(keys: list) -> Made:
        return _made(model.identity, keys, embedder([new[key] for key in keys]))

    by_length = sorted(new, key=lambda key: len(new[key]))  # so that batches need little padding
    done = 0
    for made in threaded(embed, chunked(by_length, 64), cores(), ahead=cores() + 1):
        cache.put(made)
        progress("texts", done := done + len(made), len(new))
    return len(new)


def embed_images(
    release: Release, rows: Sequence[Row], model: ImageModel | None, cache: Cache, progress: Progress
) -> int:
    """Gives the number of images that were new."""
    images = {key: row for row in rows if (key := row["keys"]["image"])}
    lacking = cache.lacking(THUMBNAIL, images) | (cache.lacking(model.identity, images) if model else set())
    if not (new := {key: images[key] for key in lacking}):
        return 0
    progress("images", done := 0, len(new))
    embedder = model and model.embedder(len(new))

    def embed(batch: list[tuple[Row, bytes]]) -> tuple[int, Made]:
        keys = [row["pixels_sha256"] for row, _ in batch]
        pictures = [open_picture(image) for _, image in batch]
        made = [(THUMBNAIL, key, thumbnail(picture)) for key, picture in zip(keys, pictures, strict=True)]
        if model and embedder:
            made += _made(model.identity, keys, embedder(pictures))
        return len(batch), made

    batches = chunked(images_of(new.values(), partial(download_shard, release)), 8)
    for count, made in threaded(embed, batches, cores(), ahead=2 * cores()):
        cache.put(made)
        progress("images", done := done + count, len(new))
    return len(new)


def cached_vectors(cache: Cache, maker: str, keys: Sequence[str]) -> np.ndarray:
    vectors = cache.get(maker, keys)
    if len(vectors) != len(keys) or len(set(map(len, vectors))) != 1:
        raise UserError(
            f"the release or a model changed meanwhile: run this again, or else remove {cache.home}"
        )
    return np.frombuffer(b"".join(vectors), "<f2").reshape(len(keys), -1).astype(np.float32)


def _made(maker: str, keys: Sequence[str], vectors: np.ndarray) -> Made:
    return [(maker, key, vector.astype("<f2").tobytes()) for key, vector in zip(keys, vectors, strict=True)]
