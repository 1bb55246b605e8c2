"""The rows that can be found, and the content of each that is embedded."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from diagrambank import FEATURES, VIEWS, Cell, Row, sha256
from diagrambank_release.format.manifest import Shard
from diagrambank_release.format.parquet import read_columns, read_heavy
from diagrambank_release.format.release import Release

EMBEDDED_CHARACTERS = 4_000  # more than a local model reads, and within what endpoints accept
_COLUMNS = [name for name in FEATURES if name not in ("image", "graph", "words", "section_text")]
_LABEL = re.compile(r"^fig(ure|\.)?\s*[A-Z]?\.?\d[\w.]*\s*[:.|–—-]?\s*", re.IGNORECASE)


def searchable(release: Release) -> Iterator[tuple[int, Shard]]:
    """The shards of `cascade_release`, each with its place in the manifest."""
    for number, shard in enumerate(release.manifest.shards):
        if shard.kind == "images" and shard.cell and VIEWS["cascade_release"](Cell(**dict(shard.cell))):
            yield number, shard


def download_shard(release: Release, number: int) -> Path:
    return release.download(release.manifest.shards[number])


def read_rows(release: Release, number: int) -> pa.Table:
    """A shard's rows without their images, but with where those lie."""
    rows = read_columns(download_shard(release, number), _COLUMNS)
    rows = rows.append_column("has_image", pc.invert(rows["link_only"])).append_column(
        "at", pa.arange(0, len(rows))
    )
    return rows.append_column("shard", pa.repeat(number, len(rows)))


def images_of(rows: Iterable[Row], path_of: Callable[[int], Path]) -> Iterator[tuple[Row, bytes]]:
    """Each row that has an image, with it, in the order in which they lie on disk."""
    in_order = sorted(filter(itemgetter("has_image"), rows), key=itemgetter("shard", "at"))
    for number, group in groupby(in_order, key=itemgetter("shard")):
        by_place = {row["at"]: row for row in group}
        images = zip(by_place.values(), read_heavy(path_of(number), "image", [*by_place]), strict=True)
        yield from ((row, image) for row, image in images if image)


def caption_of(row: Row) -> str:
    """Without "Figure 3:", which says nothing of what it shows."""
    return _LABEL.sub("", row["figure_caption"] or "")


def _story(row: Row) -> str:
    """All that is said of a figure, with what matters most first, since models read only so far."""
    inside = (row["figure_text"] or "")[:400]
    return " ".join([row["title"] or "", caption_of(row), inside, *(row["figure_context"] or ())])


def words_of(row: Row) -> str:
    """What is matched word for word. The figure's own words count twice."""
    own = [caption_of(row), row["figure_text"] or ""]
    return " ".join([*own, *own, *(row["figure_context"] or ()), row["title"] or "", row["abstract"] or ""])


TEXTS: dict[str, Callable[[Row], str | None]] = {
    "title": lambda row: row["title"],
    "abstract": lambda row: row["abstract"],
    "caption": caption_of,
    "story": _story,
}


def text_of(row: Row, field: str) -> str:
    return (TEXTS[field](row) or "").strip()[:EMBEDDED_CHARACTERS]


def key_of(row: Row, field: str) -> str | None:
    """Equal keys mean equal content, which is embedded once: a paper's title, say."""
    if field == "image":
        return row["pixels_sha256"] if row["has_image"] else None
    text = text_of(row, field)
    return sha256(text.encode()) if text else None


def keys_of(row: Row) -> Iterator[str]:
    return filter(None, (key_of(row, field) for field in (*TEXTS, "image")))
