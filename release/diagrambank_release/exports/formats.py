"""One writer for each format. The same rows give the same bytes."""

import io
import re
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import ClassVar, Protocol

import PIL.Image
import pyarrow as pa
import pyarrow.parquet as pq
from datasets import Features, Image, Value
from more_itertools import peekable

from diagrambank import FEATURES, Row, sha256
from diagrambank_common.arrow import with_columns
from diagrambank_common.database import connect
from diagrambank_common.errors import UserError
from diagrambank_common.files.outputs import spread
from diagrambank_common.images import MAX_WEBP_SIDE, format_of
from diagrambank_release.exports.json_lines import with_json, write_json_lines

_TEXT = Value("string")
_METADATA = Features({**{name: kind for name, kind in FEATURES.items() if name != "image"}, "credit": _TEXT})
_BUFFER = 2**20  # tarfile's own would take several writes for each image
# Later storage versions put a random id in the file, and FSST compresses by a random sample.
_REPEATABLY = """
SET threads = 1; SET disabled_compression_methods = 'fsst,dict_fsst';
ATTACH '{path}' AS export (STORAGE_VERSION 'v1.2.0', ROW_GROUP_SIZE 2048); USE export;
"""


class Format(Protocol):
    needs_images: ClassVar[bool]
    """Whether link-only rows are left out."""

    def features(self, columns: Features) -> Features | None:
        """What `datasets` should be told, if it can read the format."""

    def write(self, folder: Path, split: str, batches: Iterable[pa.Table], columns: Features) -> str:
        """Write a split, which has a row at least. Returns the pattern of its files."""


def columns_of(has_svg: bool) -> Features:
    """What is written beside each image."""
    return Features({**_METADATA, **({"svg": _TEXT} if has_svg else {})})


def key_of(figure_id: str) -> str:
    """A file name with no dot, at which tar readers cut, and unique where letter case is ignored too."""
    return f"{re.sub('[^A-Za-z0-9-]+', '_', figure_id)[:60]}-{sha256(figure_id.encode())[:10]}"


def save_images(rows: pa.Table, folder: Path, numbers: Iterator[int]) -> list[str | None]:
    """Gives each row's path within the folder."""

    def save(row: Row, number: int) -> str:
        name = spread(number, f"{key_of(row['figure_id'])}.{format_of(row['image'])}")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(row["image"])
        return name

    numbered = zip(rows.select(["figure_id", "image"]).to_pylist(), numbers, strict=False)
    return [row["image"] and save(row, number) for row, number in numbered]


@dataclass(frozen=True)
class WebDataset:
    image_format: str = "webp"
    shard_bytes: int = 2**30
    needs_images: ClassVar = True

    def features(self, columns: Features) -> Features:
        members = {"json": {**columns, "cdate": _TEXT}, "txt": _TEXT, self.image_format: Image()}
        return Features({**members, "__key__": _TEXT, "__url__": _TEXT})

    def write(self, folder: Path, split: str, batches: Iterable[pa.Table], columns: Features) -> str:
        waiting, numbers = peekable(self._samples(batches, columns)), count()
        while waiting:
            path = folder / f"{split}-{next(numbers):06}.tar"
            with path.open("wb", _BUFFER) as out, tarfile.TarFile(None, "w", out, copybufsize=_BUFFER) as tar:
                while waiting and tar.offset < self.shard_bytes:
                    for name, data in next(waiting).items():
                        member = tarfile.TarInfo(name)
                        member.size = len(data)
                        tar.addfile(member, io.BytesIO(data))
        return f"{split}-*.tar"

    def _samples(self, batches: Iterable[pa.Table], columns: Features) -> Iterator[dict[str, bytes]]:
        for rows, lines in with_json(batches, columns):
            for row, line in zip(
                rows.select(["figure_id", "figure_caption", "image"]).to_pylist(), lines, strict=True
            ):
                key = key_of(row["figure_id"])
                yield {
                    f"{key}.json": line,
                    f"{key}.txt": (row["figure_caption"] or "").encode(),
                    f"{key}.{self.image_format}": self._encoded(row),
                }

    def _encoded(self, row: Row) -> bytes:
        """Readers expect every sample to have the same members, so all images get one format."""
        if format_of(row["image"]) == self.image_format:
            return row["image"]
        with PIL.Image.open(io.BytesIO(row["image"])) as image:
            if self.image_format == "webp" and max(image.size) > MAX_WEBP_SIDE:
                raise UserError(f"{row['figure_id']} is too large for WebP: add --image-format png")
            image.save(out := io.BytesIO(), self.image_format, lossless=True, exact=True)
        return out.getvalue()


class ImageFolder:
    needs_images: ClassVar = True

    def features(self, columns: Features) -> Features:
        return Features({"image": Image(), **columns})

    def write(self, folder: Path, split: str, batches: Iterable[pa.Table], columns: Features) -> str:
        # Parquet, because `datasets` guesses the types of JSON or CSV anew for each split, and then fails.
        schema = Features({"file_name": _TEXT, **columns}).arrow_schema
        (folder / split).mkdir()
        numbers = count()
        with pq.ParquetWriter(folder / split / "metadata.parquet", schema) as writer:
            for rows in batches:
                names = save_images(rows, folder / split, numbers)
                writer.write_table(with_columns(rows, file_name=names).select(schema.names).cast(schema))
        return f"{split}/**"


class JsonLines:
    needs_images: ClassVar = False

    def features(self, columns: Features) -> Features:
        return Features({**columns, "cdate": _TEXT, "image": _TEXT})

    def write(self, folder: Path, split: str, batches: Iterable[pa.Table], columns: Features) -> str:
        def with_paths(rows: pa.Table) -> pa.Table:
            paths = (name and f"images/{name}" for name in save_images(rows, folder / "images", numbers))
            return with_columns(rows, image=pa.array(paths, pa.string()))

        numbers = count()
        write_json_lines(folder / f"{split}.jsonl", map(with_paths, batches), [*columns, "image"])
        return f"{split}.jsonl"


class DuckDB:
    needs_images: ClassVar = False

    def features(self, columns: Features) -> None:
        """`datasets` cannot read it."""

    def write(self, folder: Path, split: str, batches: Iterable[pa.Table], columns: Features) -> str:
        schema = pa.schema([("split", pa.string()), *columns.arrow_schema, ("image", pa.large_binary())])
        path = folder / "diagrambank.duckdb"
        with connect(memory_limit="1GB", temp_directory=str(folder / ".spill")) as db:
            db.execute(_REPEATABLY.format(path=str(path).replace("'", "''")))
            db.register("batch", schema.empty_table())
            db.execute("CREATE TABLE IF NOT EXISTS figures AS FROM batch")
            for rows in batches:
                db.register(
                    "batch", with_columns(rows, split=pa.repeat(split, len(rows))).select(schema.names)
                )
                db.execute("INSERT INTO figures FROM batch")
            db.execute("CHECKPOINT export")
        return path.name
