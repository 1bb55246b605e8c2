"""A head or a model that is a file of the user's. A release gets its name, and the work store its path."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from diagrambank_builder.classify.checkpoints import folder_of
from diagrambank_builder.classify.settings import Settings
from diagrambank_builder.store import key_of
from diagrambank_common.files.atomic import replacing

_LOCAL = "local:"
_HASHES = {"model": "revision", "head": "head_sha256"}


def recall(settings: Settings, work: Path) -> Settings:
    """With a path for each `local:` name that an earlier build noted here."""
    notes = {key: _note(settings, key, work) for key in _HASHES if getattr(settings, key).startswith(_LOCAL)}
    paths = {key: note.read_text("utf-8", "surrogateescape") for key, note in notes.items() if note.is_file()}
    return settings.model_copy(update=paths)


def remember(pinned: Settings, released: Mapping[str, Any], work: Path) -> dict[str, str]:
    """Note the paths, and give the names that stand for them. Weights that are `released` keep theirs."""
    names = {}
    for key, path in _paths(pinned).items():
        with replacing(_note(pinned, key, work)) as out:
            out.write(bytes(path.absolute()))
        is_released = getattr(pinned, _HASHES[key]) == released.get(_HASHES[key])
        names[key] = released[key] if is_released else _LOCAL + path.name
    return names


def _paths(settings: Settings) -> dict[str, Path]:
    model = folder_of(settings.model)
    head = Path(settings.head).expanduser()
    has_head = settings.head not in ("auto", "none") and head.is_file()
    return ({"model": model} if model else {}) | ({"head": head} if has_head else {})


def _note(settings: Settings, key: str, work: Path) -> Path:
    return work / "weights" / key_of(getattr(settings, _HASHES[key]))
