"""The folders that commands make from a release: new, outside it, and whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from diagrambank_common.errors import UserError

FILES_PER_FOLDER = 50_000
_UNFINISHED = ".unfinished-"


def require_outside(out: Path, release: str | Path) -> None:
    if Path(release).resolve() in out.resolve().parents:  # where no takedown would find it
        raise UserError(f"{out} lies inside the release: name a folder outside it")


def require_vacant(out: Path, release: str | Path | None = None) -> None:
    if release:
        require_outside(out, release)
    if out.is_file() or any(not path.name.startswith(_UNFINISHED) for path in out.glob("*")):
        raise UserError(f"{out} is not empty, and this replaces nothing: name a new or empty folder")


@contextmanager
def new_folder(out: Path, release: str | Path) -> Iterator[Path]:
    """A folder that becomes `out` once it is complete, unless something is there."""
    require_vacant(out, release)
    # A folder that exists is filled rather than replaced: it may be a mount point, or the working folder.
    is_filled = out.exists()
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_UNFINISHED, dir=out if is_filled else out.parent) as scratch:
        (folder := Path(scratch, "new")).mkdir()
        yield folder
        if not is_filled:
            folder.replace(out)  # fails if another command has finished there meanwhile
            return
        require_vacant(out)
        for path in list(folder.iterdir()):
            shutil.move(path, out)  # which refuses a name that is taken


def spread(number: int, name: str) -> str:
    """The path of a folder's file of this number, from 0. Once it is full, the rest go in subfolders."""
    part = number // FILES_PER_FOLDER
    return f"{part}/{name}" if part else name
