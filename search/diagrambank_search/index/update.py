"""Bring a release's index up to date: make a segment for each shard that has none.

The segments lie in a folder that is named for the models' revisions. Each appears whole or not at all.
"""

import json
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from diagrambank import sha256
from diagrambank_builder.classify.settings import DEFAULT_MODEL
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_common.progress import Progress, silent
from diagrambank_release.format.manifest import Strict
from diagrambank_release.format.release import Release
from diagrambank_release.index.cache import home_of
from diagrambank_release.index.catalogue import searchable
from diagrambank_release.index.forget import forget, remove, stale
from diagrambank_release.index.segments import opened_segment
from diagrambank_search.index.reader import Index, Models
from diagrambank_search.models import text_model
from diagrambank_search.models.image_model import NONE, ImageModel

LAYOUT = 3  # raised whenever the same shard and models would give another segment


class Choice(Strict):
    """The models' names, which an index remembers from one command to the next."""

    text: str = text_model.DEFAULT
    image: str = DEFAULT_MODEL


def update(
    folder: Path, text: str | None = None, image: str | None = None, progress: Progress = silent
) -> Index:
    """The index of the release in `folder`, with only the work done that is missing."""
    release, home = Release.open(folder), home_of(folder)
    if stale(release, home):  # what has left the release goes first, in case the rest fails
        with FileLock(home / "lock"):
            forget(Release.open(folder))
    if not any(searchable(release)):
        raise UserError(f"{folder} has no kept diagram to search: build it from more papers")
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"):
        before = _remembered(home)
        choice = Choice(text=_anchored(text or before.text), image=_anchored(image or before.image))
        models = Models(
            text_model.text_model(choice.text), None if choice.image == NONE else ImageModel(choice.image)
        )
        try:
            index = _completed(release, home, models, progress)
        except (FileNotFoundError, UserError):
            if Release.open(folder).sha256 == release.sha256:
                raise
        finally:
            if (current := Release.open(folder)).sha256 != release.sha256:
                forget(current)  # a takedown came while this ran
        if choice != before:
            with replacing(home / "models.json") as out:
                out.write(choice.model_dump_json().encode())
    return index if current.sha256 == release.sha256 else update(folder, progress=progress)


def _remembered(home: Path) -> Choice:
    with suppress(FileNotFoundError, ValidationError):
        return Choice.model_validate_json((home / "models.json").read_bytes())
    return Choice()


def _anchored(model: str) -> str:
    """A folder must still be found from another working directory."""
    return str(folder.resolve()) if (folder := Path(model).expanduser()).is_dir() else model


def _completed(release: Release, home: Path, models: Models, progress: Progress) -> Index:
    stamp = json.dumps([LAYOUT, models.text.identity, models.image and models.image.identity])
    folder, embedded = home / sha256(stamp.encode())[:16], {"texts": 0, "images": 0}
    has_cache = (home / "cache.sqlite").is_file()
    found = {number: has_cache and opened_segment(folder, shard) for number, shard in searchable(release)}
    segments = {number: segment for number, segment in found.items() if segment}
    if missing := [number for number in found if number not in segments]:
        from diagrambank_search.index.writer import write_segments  # a search seldom needs its imports

        written, embedded = write_segments(release, missing, folder, models, progress)
        segments = dict(sorted((segments | written).items()))
    for other in {*home.glob("*/")} - {folder}:
        remove(other)
    return Index(release, folder, segments, models, embedded)
