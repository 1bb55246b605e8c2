"""One writer for each format. The same rows give the same bytes."""

import io
import json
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
from more_itertools import chunked, peekable

from diagrambank import FEATURES, Row, sha256
from diagrambank_common.database import connect
from diagrambank_common.errors import UserError
from diagrambank_common.files.outputs import spread
from diagrambank_common.images import MAX_WEBP_SIDE, format_of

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

    def write(self, folder: Path, split: str, rows: Iterable[Row], columns: Features) -> str:
        """Write a split, which has a row at least. Returns the pattern of its files."""


def columns_of(has_svg: bool) -> Features:
    """What is written beside each image."""
    return Features({**_METADATA, **({"svg": _TEXT} if has_svg else {})})


def key_of(row: Row) -> str:
    """A file name with no dot, at which tar readers cut, and unique where letter case is ignored too."""
    return f"{re.sub('[^A-Za-z0-9-]+', '_', row['figure_id'])[:60]}-{sha256(row['figure_id'].encode())[:10]}"


def _json(row: Row, columns: Features, **more: str | None) -> bytes:
    # ASCII, because some readers of JSON lines also break lines at U+2028.
    return json.dumps({name: row[name] for name in columns} | more, default=str).encode()


def save_image(row: Row, folder: Path, number: int) -> str:
    name = spread(number, f"{key_of(row)}.{format_of(row['image'])}")
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(row["image"])
    return name


@dataclass(frozen=True)
class WebDataset:
    image_format: str = "webp"
    shard_bytes: int = 2**30
    needs_images: ClassVar = True

    def features(self, columns: Features) -> Features:
        members = {"json": {**columns, "cdate": _TEXT}, "txt": _TEXT, self.image_format: Image()}
        return Features({**members, "__key__": _TEXT, "__url__": _TEXT})

    def write(self, folder: Path, split: str, rows: Iterable[Row], columns: Features) -> str:
        waiting, numbers = peekable(rows), count()
        while waiting:
            path = folder / f"{split}-{next(numbers):06}.tar"
            with path.open("wb", _BUFFER) as out, tarfile.TarFile(None, "w", out, copybufsize=_BUFFER) as tar:
                while waiting and tar.offset < self.shard_bytes:
                    for name, data in self._members(next(waiting), columns):
                        member = tarfile.TarInfo(name)
                        member.size = len(data)
                        tar.addfile(member, io.BytesIO(data))
        return f"{split}-*.tar"

    def _members(self, row: Row, columns: Features) -> Iterator[tuple[str, bytes]]:
        key = key_of(row)
        yield f"{key}.json", _json(row, columns)
        yield f"{key}.txt", (row["figure_caption"] or "").encode()
        yield f"{key}.{self.image_format}", self._encoded(row)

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

    def write(self, folder: Path, split: str, rows: Iterable[Row], columns: Features) -> str:
        # Parquet, because `datasets` guesses the types of JSON or CSV anew for each split, and then fails.
        schema = Features({"file_name": _TEXT, **columns}).arrow_schema
        (folder / split).mkdir()
        saved = (
            row | {"file_name": save_image(row, folder / split, number), "image": None}
            for number, row in enumerate(rows)
        )
        with pq.ParquetWriter(folder / split / "metadata.parquet", schema) as writer:
            for batch in chunked(saved, 1_000):
                writer.write_table(pa.Table.from_pylist(batch, schema))
        return f"{split}/**"


class JsonLines:
    needs_images: ClassVar = False

    def features(self, columns: Features) -> Features:
        return Features({**columns, "cdate": _TEXT, "image": _TEXT})

    def write(self, folder: Path, split: str, rows: Iterable[Row], columns: Features) -> str:
        with (folder / f"{split}.jsonl").open("wb") as out:
            for number, row in enumerate(rows):
                image = row["image"] and f"images/{save_image(row, folder / 'images', number)}"
                out.write(_json(row, columns, image=image) + b"\n")
        return f"{split}.jsonl"


class DuckDB:
    needs_images: ClassVar = False

    def features(self, columns: Features) -> None:
        """`datasets` cannot read it."""

    def write(self, folder: Path, split: str, rows: Iterable[Row], columns: Features) -> str:
        schema = pa.schema([("split", pa.string()), *columns.arrow_schema, ("image", pa.large_binary())])
        path = folder / "diagrambank.duckdb"
        with connect(memory_limit="1GB", temp_directory=str(folder / ".spill")) as db:
            db.execute(_REPEATABLY.format(path=str(path).replace("'", "''")))
            db.register("batch", schema.empty_table())
            db.execute("CREATE TABLE IF NOT EXISTS figures AS FROM batch")
            for batch in chunked(rows, 200):
                db.register("batch", pa.Table.from_pylist([row | {"split": split} for row in batch], schema))
                db.execute("INSERT INTO figures FROM batch")
            db.execute("CHECKPOINT export")
        return path.name
