"""Find the PDFs that a user's paths name."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from diagrambank_release.errors import UserError


@dataclass(frozen=True)
class Pdf:
    path: Path
    root: Path  # the folder that was given, or a given file's parent
    name: str  # the path below `root`, with forward slashes


def find_pdfs(paths: Sequence[Path]) -> list[Pdf]:
    """The PDFs at or under each path in turn, sorted by name. One that two paths reach comes once."""
    found: dict[Path, Pdf] = {}
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist: give a PDF or a folder of PDFs.")
        root, files = (path, list(_walk(path))) if path.is_dir() else (path.parent, [path])
        if not files:
            raise UserError(f"{path} holds no PDF: give a folder with .pdf files in it or below it.")
        for name in sorted(file.relative_to(root).as_posix() for file in files):
            found.setdefault(root.resolve() / name, Pdf(root / name, root, name))
    return list(found.values())


def _walk(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root, onerror=_refuse):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        # macOS leaves a `._` twin, which is no PDF, beside each file that it copies.
        yield from (Path(folder, n) for n in names if n.lower().endswith(".pdf") and not n.startswith("._"))


def _refuse(error: OSError) -> None:
    raise UserError(f"{error.filename} cannot be listed ({error.strerror}): check its permissions.")
