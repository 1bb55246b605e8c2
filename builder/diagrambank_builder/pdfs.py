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
    found: dict[str, Pdf] = {}
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist: give a PDF or a folder of PDFs.")
        root, names = (path, sorted(_walk(path))) if path.is_dir() else (path.parent, [path.name])
        if not names:
            raise UserError(f"{path} holds no PDF: give a folder with .pdf files in it or below it.")
        resolved = root.resolve().as_posix()
        for name in names:
            found.setdefault(f"{resolved}/{name}", Pdf(root / name, root, name))
    return list(found.values())


def _walk(root: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root, onerror=_refuse):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        below = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        # macOS leaves a `._` twin, which is no PDF, beside each file that it copies.
        yield from (below + n for n in names if n.lower().endswith(".pdf") and not n.startswith("._"))


def _refuse(error: OSError) -> None:
    raise UserError(f"{error.filename} cannot be listed ({error.strerror}): check its permissions.")
