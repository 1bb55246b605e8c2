"""One version of a release's index, open for reading."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from diagrambank import Row
from diagrambank_common.errors import UserError
from diagrambank_release.format.release import Release
from diagrambank_release.index.cache import THUMBNAIL, Cache
from diagrambank_release.index.catalogue import download_shard, images_of
from diagrambank_search.index.filters import Facets
from diagrambank_search.index.vectors import Vectors
from diagrambank_search.index.words import Words
from diagrambank_search.models.image_model import ImageModel
from diagrambank_search.models.text_model import TextModel


class Models(NamedTuple):
    text: TextModel
    image: ImageModel | None


class Index:
    def __init__(
        self, release: Release, folder: Path, models: Models, embedded: dict[str, int] | None = None
    ) -> None:
        self.release, self.folder, self.models = release, folder, models
        self.embedded = embedded or {"texts": 0, "images": 0}
        """The work that opening it took."""
        self.table = pa.ipc.open_file(pa.memory_map(str(folder / "rows.arrow"))).read_all()
        self.fields = {
            field: Vectors(folder / f"{field}.faiss", self.table[column].to_numpy())
            for column in self.table.column_names
            if (field := column.removeprefix("slot_")) != column
        }
        self.image_model = models.image if "image" in self.fields else None
        """None if there is no image to compare with."""
        self.words = Words(folder / "words")
        self.families = self.table["family"].to_numpy()
        self._shard_path = cache(partial(download_shard, release))  # which hashes the whole file

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def facets(self) -> Facets:
        return Facets(self.table)

    def rows(self, places: Iterable[int], columns: Iterable[str]) -> list[Row]:
        return self.table.select(list(columns)).take(pa.array(list(places), pa.int64())).to_pylist()

    def place_of(self, figure_id: str) -> int:
        if figure_id not in self._places:
            raise UserError(
                f"this release has no diagram {figure_id[:200]!r}: take a figure_id from a search"
            )
        return self._places[figure_id]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {figure_id: place for place, figure_id in enumerate(self.table["figure_id"].to_pylist())}

    def holding(self, figure_ids: Iterable[str]) -> list[str]:
        """Those of the ids that are in the release, once each."""
        return [figure_id for figure_id in dict.fromkeys(figure_ids) if figure_id in self._places]

    def image(self, figure_id: str) -> bytes | None:
        """As released, or None on a link-only row."""
        return dict(self.images([figure_id])).get(figure_id)

    def images(self, figure_ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each of these figures that has an image, with it, in the order that is fastest to read."""
        rows = self.rows(map(self.place_of, figure_ids), ["figure_id", "has_image", "shard", "at"])
        return ((row["figure_id"], image) for row, image in images_of(rows, self._shard_path))

    def thumbnail(self, figure_id: str) -> bytes | None:
        (row,) = self.rows([self.place_of(figure_id)], ["has_image", "pixels_sha256"])
        keys = [row["pixels_sha256"]] if row["has_image"] else []
        return next(iter(Cache(self.folder.parent).get(THUMBNAIL, keys)), None)

    def summary(self) -> Row:
        return {
            "index": str(self.folder),
            "release": self.release.sha256,
            "rows": len(self),
            "vectors": {field: vectors.index.ntotal for field, vectors in self.fields.items()},
            "embedded": self.embedded,
        }
