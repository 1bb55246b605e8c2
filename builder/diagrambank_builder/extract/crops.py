"""A paper's figures as the work store keeps them, wherever they came from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from PIL.Image import Image

from diagrambank_builder.extract.model import Front, Problem
from diagrambank_builder.store import Store
from diagrambank_common.files.archive import Archive, ArchiveWriter


@dataclass(frozen=True)
class Crops:
    """The writer reads these as `StoredFigures`."""

    figures: list[dict[str, Any]]
    """Each figure's columns. Those that have an image have `stored_as`, its number in the entry."""
    front: Front = field(default_factory=Front)
    pages: int | None = None
    problems: list[Problem] = field(default_factory=list)


def crops_entry(store: Store, key: str) -> Archive:
    return store.entry("crops", key)


def images_of(entry: Archive, figures: Sequence[dict[str, Any]]) -> list[bytes]:
    return entry.files([figure["stored_as"] for figure in figures]) if figures else []


def keep(writer: ArchiveWriter, image: Image, encoded: bytes | None = None) -> dict[str, Any]:
    """Store an image, and give the columns that describe it."""
    from diagrambank_builder.extract.pdf.render import encode  # only workers need PyMuPDF and SciPy
    from diagrambank_release.duplicates.fingerprint import fingerprint, signature

    encoded = encoded or encode(image)
    return {
        "stored_as": writer.add_file(encoded),
        "width": image.width,
        "height": image.height,
        "image_size": len(encoded),
        "image_hash": fingerprint(image),
        "image_signature": signature(image),
        # Paid votes are keyed by the pixels, so that they outlive a change of file format.
        "pixels_sha256": hashlib.sha256(f"{image.size}".encode() + image.tobytes()).hexdigest(),
    }
