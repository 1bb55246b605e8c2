"""Take out of an index what its release no longer holds. Needs no model, and not the `search` extra."""

import shutil
from pathlib import Path

from diagrambank_release.format.release import Release
from diagrambank_release.index.cache import Cache, homes
from diagrambank_release.index.catalogue import keys_of, read_rows, searchable


def forget(release: Release) -> None:
    """Remove every word, vector and thumbnail of what has left `release`, or has lost its image.

    What is still released keeps its embeddings, so the next search rebuilds the indices without a model call.
    """
    for home in filter(Path.is_dir, homes(release.folder)):
        for version in home.glob("*/"):
            if not version.name.startswith(version_prefix(release)):
                shutil.rmtree(version)
        # A partial copy fetches nothing for this: what it lacks is forgotten too.
        held = (read_rows(release, number) for number, shard in searchable(release) if release.holds(shard))
        Cache(home).keep_only({key for rows in held for row in rows.to_pylist() for key in keys_of(row)})


def version_prefix(release: Release) -> str:
    """How the names of the folders that index this very release start."""
    return f"{release.sha256[:16]}-"
