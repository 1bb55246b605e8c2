"""The rows that can be found, and the content of each that is embedded."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from diagrambank import FEATURES, VIEWS, Cell, Row, sha256
from diagrambank_release.format.manifest import Shard
from diagrambank_release.format.parquet import read_columns, read_heavy
from diagrambank_release.format.release import Release
from diagrambank_release.metadata.attribution import unlabelled

EMBEDDED_CHARACTERS = 4_000  # more than a local model reads, and within what endpoints accept
_LEFT_IN_SHARD = ("image", "graph", "words", "image_signature", "section_text", "cdate")
_COLUMNS = [name for name in FEATURES if name not in _LEFT_IN_SHARD]


def searchable(release: Release) -> Iterator[tuple[int, Shard]]:
    """The shards of `cascade_release`, each with its place in the manifest."""
    for number, shard in enumerate(release.manifest.shards):
        if shard.kind == "images" and shard.cell and VIEWS["cascade_release"](Cell(**dict(shard.cell))):
            yield number, shard


def download_shard(release: Release, number: int) -> Path:
    return release.download(release.manifest.shards[number])


def read_rows(release: Release, number: int) -> list[Row]:
    """A shard's rows without their images and graphs, but with where those lie."""
    rows = read_columns(download_shard(release, number), _COLUMNS).to_pylist()
    return [
        row | {"has_image": not row["link_only"], "shard": number, "at": at} for at, row in enumerate(rows)
    ]


def images_of(rows: Iterable[Row], path_of: Callable[[int], Path]) -> Iterator[tuple[Row, bytes]]:
    """Each row that has an image, with it, in the order in which they lie on disk."""
    in_order = sorted(filter(itemgetter("has_image"), rows), key=itemgetter("shard", "at"))
    for number, group in groupby(in_order, key=itemgetter("shard")):
        by_place = {row["at"]: row for row in group}
        images = zip(by_place.values(), read_heavy(path_of(number), "image", [*by_place]), strict=True)
        yield from ((row, image) for row, image in images if image)


def caption_of(row: Row) -> str:
    """Without "Figure 3:", which says nothing of what it shows. Older releases lack `caption_text`."""
    return row["caption_text"] or unlabelled(row["figure_caption"] or "")


def _story(row: Row) -> str:
    """All that is said of a figure, with what matters most first, since models read only so far."""
    inside = (row["figure_text"] or "")[:400]
    return " ".join([row["title"] or "", caption_of(row), inside, *(row["figure_context"] or ())])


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
