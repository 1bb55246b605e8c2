"""Take out of an index what its release no longer holds. Needs no model, and not the `search` extra."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from diagrambank_release.format.release import Release
from diagrambank_release.index.cache import Cache, homes
from diagrambank_release.index.catalogue import keys_of, read_rows, searchable
from diagrambank_release.index.segments import opened_segment, segment_name, unpacked


def forget(release: Release) -> None:
    """Remove every word, vector and thumbnail of what has left `release`, or has lost its image.

    What is still released keeps its embeddings, so the next search remakes its segments without a model call.
    """
    for home in filter(Path.is_dir, homes(release.folder)):
        Cache(home).keep_only(
            {key for number, _ in searchable(release) for key in _keys(release, number, home)}
        )
        for path in stale(release, home):  # last, since they are the sign that this is still to be done
            remove(path)


def stale(release: Release, home: Path) -> list[Path]:
    current = {segment_name(shard) for _, shard in searchable(release)}
    return [path for path in home.glob("*/*") if path.name not in current]


def remove(path: Path) -> None:
    from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

    # Windows refuses during the moment in which a search is reading the file.
    patiently = Retrying(
        retry=retry_if_exception_type(PermissionError),
        stop=stop_after_delay(5),
        wait=wait_fixed(0.05),
        reraise=True,
    )
    with suppress(FileNotFoundError):
        patiently(shutil.rmtree if path.is_dir() else Path.unlink, path)


def _keys(release: Release, number: int, home: Path) -> Iterable[str]:
    shard = release.manifest.shards[number]
    for folder in home.glob("*/"):
        if segment := opened_segment(folder, shard):
            return unpacked(segment.read("keys"))
    # A partial copy fetches nothing for this: what it lacks is forgotten too.
    rows = read_rows(release, number) if release.holds(shard) else []
    return (key for row in rows for key in keys_of(row))
