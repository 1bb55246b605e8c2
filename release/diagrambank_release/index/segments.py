"""An index has one segment for each shard, named for the shard's hash. So a change costs only its own shards,
and a stale segment is never found."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from diagrambank_common.files.arrays import Arrays
from diagrambank_release.format.manifest import Shard


def segment_name(shard: Shard) -> str:
    return f"{shard.sha256[:32]}.safetensors"


def opened_segment(folder: Path, shard: Shard) -> Arrays | None:
    """None if it is missing or damaged."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        return Arrays(folder / segment_name(shard))
    return None


def packed(keys: list[str]) -> np.ndarray:
    """Keys of the cache as an array. A segment's `keys` are all those that its rows use."""
    return np.frombuffer(" ".join(keys).encode(), np.uint8)


def unpacked(keys: np.ndarray) -> list[str]:
    return keys.tobytes().decode().split()
