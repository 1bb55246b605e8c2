"""A release's index, open for reading. It keeps no file open or mapped."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from diagrambank import Row
from diagrambank_common.errors import UserError
from diagrambank_common.files.arrays import Arrays
from diagrambank_release.format.parquet import read_cells
from diagrambank_release.format.release import Release
from diagrambank_release.index.cache import THUMBNAIL, Cache
from diagrambank_release.index.catalogue import TEXTS, download_shard, images_of
from diagrambank_search.index.filters import Facets
from diagrambank_search.index.rows import Rows
from diagrambank_search.index.vectors import Vectors
from diagrambank_search.index.words import Words
from diagrambank_search.models.image_model import ImageModel
from diagrambank_search.models.text_model import TextModel


class Models(NamedTuple):
    text: TextModel
    image: ImageModel | None


class Index:
    def __init__(
        self,
        release: Release,
        folder: Path,
        segments: dict[int, Arrays],
        models: Models,
        embedded: dict[str, int],
    ) -> None:
        self.release, self.folder, self.models = release, folder, models
        self.embedded = embedded
        """The work that opening it took."""
        self.all, parts = Rows(segments), [*segments.values()]
        self.table, self.words = self.all.table, Words(parts, self.all.starts)
        self.fields = {
            field: Vectors(field, parts, self.all.starts)
            for field in (*TEXTS, "image")
            if any(field in segment for segment in parts)
        }
        self.image_model = models.image if "image" in self.fields else None
        """None if there is no image to compare with."""
        self._shard_path = cache(partial(download_shard, release))  # which hashes the whole file

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def facets(self) -> Facets:
        return Facets(self.table)

    def rows(self, places: Iterable[int], columns: Iterable[str]) -> list[Row]:
        names = list(columns)
        try:
            return [{name: row.get(name) for name in names} for row in map(self.all.__getitem__, places)]
        except FileNotFoundError:
            raise UserError("the release has changed since that search: search again") from None

    def place_of(self, figure_id: str) -> int:
        if figure_id not in self.all.places:
            raise UserError(
                f"this release has no diagram {figure_id[:200]!r}: take a figure_id from a search"
            )
        return self.all.places[figure_id]

    def holding(self, figure_ids: Iterable[str]) -> list[str]:
        """Those of the ids that are in the release, once each."""
        return [figure_id for figure_id in dict.fromkeys(figure_ids) if figure_id in self.all.places]

    def require_images(self) -> ImageModel:
        if not self.image_model:
            raise UserError(
                "this index holds no image to compare a picture with: it needs a release with images, "
                "and an --image-model other than none"
            )
        return self.image_model

    def image(self, figure_id: str) -> bytes | None:
        """As released, or None on a link-only row."""
        return dict(self.images([figure_id])).get(figure_id)

    def images(self, figure_ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each of these figures that has an image, with it, in the order that is fastest to read."""
        rows = self.rows(map(self.place_of, figure_ids), ["figure_id", "has_image", "shard", "at"])
        return ((row["figure_id"], image) for row, image in images_of(rows, self._shard_path))

    def graph(self, figure_id: str) -> Row | None:
        (row,) = self.rows([self.place_of(figure_id)], ["shard", "at"])
        return next(read_cells(self._shard_path(row["shard"]), "graph", [row["at"]]))

    def thumbnail(self, figure_id: str) -> bytes | None:
        (row,) = self.rows([self.place_of(figure_id)], ["has_image", "pixels_sha256"])
        keys = [row["pixels_sha256"]] if row["has_image"] else []
        return next(iter(Cache(self.folder.parent).get(THUMBNAIL, keys)), None)

    def summary(self) -> Row:
        return {
            "index": str(self.folder),
            "release": self.release.sha256,
            "rows": len(self),
            "vectors": {name: len(np.unique(v.contents[v.present])) for name, v in self.fields.items()},
            "embedded": self.embedded,
        }
