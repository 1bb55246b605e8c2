"""Find the PDFs that a user's paths name."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from diagrambank_common.errors import UserError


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
    """Links to folders are followed, once each. A broken link is given as a PDF: it may have led to some."""
    seen = {root.resolve(), *root.resolve().parents}

    def is_new(folder: Path) -> bool:
        if folder.is_symlink():
            if (real := folder.resolve()) in seen or real.is_relative_to(root.resolve()):
                return False
            seen.add(real)
        return True

    for folder, subfolders, names in os.walk(root, onerror=_refuse, followlinks=True):
        subfolders[:] = [n for n in sorted(subfolders) if not n.startswith(".") and is_new(Path(folder, n))]
        below = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        # macOS leaves a `._` twin, which is no PDF, beside each file that it copies.
        for name in names:
            if name.lower().endswith(".pdf"):
                yield from [] if name.startswith("._") else [below + name]
            elif not name.startswith(".") and not Path(folder, name).exists():
                yield below + name


def _refuse(error: OSError) -> None:
    raise UserError(f"{error.filename} cannot be listed ({error.strerror}): check its permissions.")
