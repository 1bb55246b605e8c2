"""Find figures as they were before the gate: in the work store's archives, or in other releases."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

from more_itertools import map_reduce

from diagrambank import HEAVY, Row
from diagrambank_common.files.archive import Archive
from diagrambank_release.format.release import Release
from diagrambank_release.metadata.addresses import masked
from diagrambank_release.metadata.policy import GATED_LIGHT

_pixels = itemgetter("pixels_sha256")


@dataclass(frozen=True, kw_only=True)
class StoredFigures:
    """What an archive holds of one paper."""

    figures: list[Row]
    """Some columns of each, with its `pixels_sha256`. `stored_as` numbers the file of its heavy column."""
    heavy: str = "image"


@dataclass(frozen=True)
class Originals:
    archives: Mapping[str, Sequence[Archive]]
    releases: Sequence[Release] = ()

    def columns(self, figures: Sequence[Row]) -> dict[str, Row]:
        """By id, the light columns that the gate empties. A heavy one is True if it is at hand."""
        found: dict[str, Row] = {row["figure_id"]: {} for row in figures}
        pixels = {row["figure_id"]: _pixels(row) for row in figures}
        for release in self.releases:
            held = release.rows(found.keys() - release.link_only_ids, ["pixels_sha256", *GATED_LIGHT])
            same = {i: row for i, row in held.items() if _pixels(row) == pixels[i]}
            for figure_id, row in same.items():
                found[figure_id] |= {name: value for name, value in row.items() if value is not None}
            for kind, heavy in HEAVY.items():
                for figure_id in release.shards_of(same, kind):
                    found[figure_id][heavy] = True
        for _, heavy, pairs in self._stored(figures):
            for row, stored in pairs:
                light = masked({name: stored[name] for name in GATED_LIGHT if name in stored})
                found[row["figure_id"]] |= light | {heavy: True}
        return found

    def heavy(self, figures: Sequence[Row], kind: str = "images") -> Iterator[tuple[str, bytes]]:
        """The id of each figure whose image, say, is at hand, with it."""
        wanted = {row["figure_id"]: row for row in figures}
        for archive, heavy, pairs in self._stored(figures):
            if heavy == HEAVY[kind] and (pairs := [pair for pair in pairs if pair[0]["figure_id"] in wanted]):
                files = archive.files([stored["stored_as"] for _, stored in pairs])
                for (row, _), data in zip(pairs, files, strict=True):
                    yield wanted.pop(row["figure_id"])["figure_id"], data
        for release in self.releases:
            for held, data in release.download_heavy(list(wanted), kind):
                if _pixels(held) == _pixels(wanted[held["figure_id"]]):
                    yield wanted.pop(held["figure_id"])["figure_id"], data

    def _stored(self, figures: Sequence[Row]) -> Iterator[tuple[Archive, str, list[tuple[Row, Row]]]]:
        """A figure is known by its pixels. Where a paper has them twice, its page and number decide."""
        for paper_id, rows in map_reduce(figures, itemgetter("paper_id")).items():
            for archive in self.archives.get(paper_id, ()):
                if held := archive.read(StoredFigures):
                    alike = map_reduce((f for f in held.figures if "stored_as" in f), _pixels)
                    pairs = [(r, _nearest(r, alike[_pixels(r)])) for r in rows if _pixels(r) in alike]
                    yield archive, held.heavy, pairs


def _nearest(row: Row, stored: list[Row]) -> Row:
    return max(stored, key=lambda figure: [figure.get(n) == row.get(n) for n in ("page", "figure_number")])
