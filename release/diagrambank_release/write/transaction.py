"""Change a release so that a kill at any moment leaves it whole, old or new.

New files gather in `.staged/`. Those named by their content then move into place, where they disturb
nothing. Replacing the card, which names the manifest by its hash, is the commit. Only then do the files
with fixed names follow; until they have, readers take them from `.staged/`.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from diagrambank import STAGED, sha256
from diagrambank_card.card import render_card
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import locked, replacing, sha256_of
from diagrambank_release.format.manifest import File, Manifest
from diagrambank_release.format.origin import Origin
from diagrambank_release.format.release import Release
from diagrambank_release.index.forget import forget

_NAMED_BY_CONTENT = re.compile(r".+-[0-9a-f]{16}\.\w+")


@dataclass(frozen=True)
class Transaction:
    folder: Path

    @property
    def staged(self) -> Path:
        return self.folder / STAGED

    def add(self, stem: str, suffix: str, data: bytes | memoryview) -> File:
        """Stage a file whose name carries its hash."""
        digest = sha256(data)
        return self._stage(File(path=f"{stem}-{digest[:16]}{suffix}", sha256=digest, bytes=len(data)), data)

    def put(self, name: str, data: bytes | memoryview) -> File:
        """Stage a file with a fixed name."""
        return self._stage(File(path=name, sha256=sha256(data), bytes=len(data)), data)

    def _stage(self, file: File, data: bytes | memoryview) -> File:
        with replacing(self.staged / file.path) as out:
            out.write(data)
        return file

    def commit(self, manifest: Manifest) -> Release:
        digest = self.put("manifest.json", manifest.to_bytes()).sha256
        for file in manifest.listed():
            if _NAMED_BY_CONTENT.fullmatch(file.path):
                _move_in(self.folder, file.path, file.sha256)
        origin = Origin.of(self.folder)
        repo = origin.repo if origin and origin.manifest_sha256 == digest else None  # it is as it was pushed
        card = render_card(manifest.as_dict(), digest, repo).encode()
        self.put("README.md", card)
        _move_in(self.folder, "README.md", sha256(card))
        return Release(self.folder, manifest, digest)


@contextmanager
def transaction(folder: Path, base: Release | None) -> Iterator[Transaction]:
    """A draft of the release that follows `base`. Unless it is committed, it leaves no trace."""
    with locked(folder):
        current = _clean_up(folder)
        if (current and current.sha256) != (base and base.sha256):
            raise UserError(f"another command changed {folder} meanwhile: run this one again")
        try:
            yield Transaction(folder)
        finally:
            _clean_up(folder)


def finish(folder: Path) -> None:
    """Complete a commit that has its card, such as a killed command's, and clear away the old files."""
    if (folder / STAGED).exists():
        with locked(folder):
            _clean_up(folder)


def strays(folder: Path, release: Release | None) -> list[Path]:
    """Files in the release's own subfolders that its manifest does not list."""
    listed = {folder / file.path for file in release.manifest.listed()} if release else set()
    found = (path for name in ("data", "assets") for path in (folder / name).rglob("*"))
    return sorted(path for path in found if path.is_file() and path not in listed)


def _clean_up(folder: Path) -> Release | None:
    """Finish what the card has committed, and clear away the rest."""
    release = Release.at(folder)
    if release:
        for file in release.manifest.listed():
            _move_in(folder, file.path, file.sha256)
        _move_in(folder, "manifest.json", release.sha256)
    for path in strays(folder, release):
        if _NAMED_BY_CONTENT.fullmatch(path.name):
            path.unlink()
            for parent in path.relative_to(folder).parents[:-1]:
                with suppress(OSError):  # not empty
                    (folder / parent).rmdir()
    for partial in folder.glob(".*.partial"):
        partial.unlink()
    if release and (folder / STAGED).exists():  # which stays until the index is clear, in case of a kill
        forget(release)
    shutil.rmtree(folder / STAGED, ignore_errors=True)
    return release


def _move_in(folder: Path, name: str, digest: str) -> None:
    staged, placed = folder / STAGED / name, folder / name
    # A staged file is whole, so a name that carries the hash is proof enough.
    if not staged.is_file() or (digest[:16] not in name and sha256_of(staged) != digest):
        return
    if not placed.is_file() or sha256_of(placed) != digest:  # an unchanged file keeps its date
        placed.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(placed)
