"""What a release is written from. It is all data: the writer calls nothing of its caller's."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from diagrambank import Row
from diagrambank_common.files.archive import Archive
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.release import Release


@dataclass(frozen=True)
class ReleaseInputs:
    settings: ReleaseSettings
    papers: Mapping[str, Row]
    """All of the release's papers, by id."""
    renewed: Collection[str] = ()
    """The papers whose figures are in `figures`. The others keep their released ones."""
    figures: Iterable[Row] = ()
    """An `image_size` of None says that there is no copy of the image, so the row is link-only."""
    archives: Mapping[str, Sequence[Archive]] = field(default_factory=dict)
    """By paper id, where its `StoredFigures` may lie. A later archive's columns outrank an earlier one's."""
    donor: Release | None = None
    """Another release to take images from."""
