"""The card's example diagrams: which figures may be shown, which are, and their thumbnails."""

import io
from collections.abc import Sequence
from itertools import islice
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import unique_everseen
from PIL import Image, ImageChops

from diagrambank import HIGH_CONFIDENCE, REJECTIONS, Row, sha256
from diagrambank_common.images import on_white
from diagrambank_release.format.manifest import File, Manifest
from diagrambank_release.format.release import Release
from diagrambank_release.write.transaction import Transaction

COUNT = 6
SIZE = (600, 360)
MAX_DIFFERENCE = 8  # grey levels in any pixel: room for another version of Pillow's resampling
# A card gets passed round alone, so even a private release's shows only what may be published.
MAY_BE_SHOWN = (
    (pc.field("fate") == "kept")
    & ~pc.field("decision").isin(REJECTIONS)
    & pc.field("redistributable")
    & ~pc.field("link_only")
)
_PICTURE = ("figure_id", "image_hash", "image_size", "width", "height")
_FACTS = (*_PICTURE, "paper_id", "figure_number", "clip_label", "clip_confidence", "repeat")


def showable(rows: pa.Table) -> list[Row]:
    return rows.filter(MAY_BE_SHOWN).select(_FACTS).to_pylist()


def choose(rows: pa.Table) -> list[Row]:
    """One figure to a paper. The order is by hash, so more papers seldom displace an example."""

    def rank(row: Row) -> tuple[bool, bool, bool, str]:
        fills_the_frame = row["width"] >= SIZE[0] and 1.2 <= row["width"] / row["height"] <= 2.6
        sure = row["clip_label"] == "diagram" and row["clip_confidence"] >= HIGH_CONFIDENCE
        return bool(row["repeat"]), not sure, not fills_the_frame, sha256(row["figure_id"].encode())

    ranked = sorted(showable(rows), key=rank)
    return list(islice(unique_everseen(ranked, key=itemgetter("paper_id")), COUNT))


def name_of(row: Row) -> str:
    """Its thumbnail's name among the manifest's files, which changes when the image does."""
    facts = itemgetter(*_PICTURE)(row)
    return f"example-{sha256(repr((*facts, SIZE)).encode())[:16]}"


def thumbnails(
    draft: Transaction, old: Release | None, manifest: Manifest, chosen: Sequence[Row]
) -> dict[str, File]:
    """Those that the release has already are kept, so that no shard is read or fetched for them."""
    names = {row["figure_id"]: name_of(row) for row in chosen}
    staged = Release(draft.folder, manifest, sha256="")
    files = (
        {n: f for n, f in old.manifest.files.items() if n in names.values() and old.can_get(f)} if old else {}
    )
    for row, image in staged.download_heavy(
        figure_id for figure_id, name in names.items() if name not in files
    ):
        encoded = io.BytesIO()
        _thumbnail(image).save(encoded, "WEBP", lossless=True, method=0)
        files[names[row["figure_id"]]] = draft.add("assets/example", ".webp", encoded.getvalue())
    return files


def shows(thumbnail: bytes, image: bytes) -> bool:
    try:
        seen = Image.open(io.BytesIO(thumbnail))
        if seen.size != SIZE:
            return False
        difference = ImageChops.difference(seen.convert("L"), _thumbnail(image).convert("L"))
    except OSError:
        return False
    return not any(difference.histogram()[MAX_DIFFERENCE + 1 :])


def _thumbnail(image: bytes) -> Image.Image:
    figure = on_white(Image.open(io.BytesIO(image)))
    figure.thumbnail(SIZE, Image.Resampling.LANCZOS)
    frame = Image.new("RGB", SIZE, "white")
    frame.paste(figure, ((SIZE[0] - figure.width) // 2, (SIZE[1] - figure.height) // 2))
    return frame
