"""What a release is made from, and how each row gets its image and text back."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import map_reduce

from diagrambank import Row
from diagrambank_common.arrow import among
from diagrambank_common.errors import UserError
from diagrambank_common.images import format_of
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.write import plan

# Given a paper and some of its figures: by id, their image bytes and text before the gate, if at hand.
Originals = Callable[[Row, Sequence[Row]], Mapping[str, Row]]


@dataclass(frozen=True)
class ReleaseInputs:
    terms: ReleaseSettings
    papers: Mapping[str, Row]
    """All of the release's papers, by id."""
    renewed: Collection[str] = ()
    """The papers whose figures are in `figures`. The others keep their released ones."""
    figures: Iterable[Row] = ()
    """An `image_size` of None says that there is no copy of the image, so the row is link-only."""
    originals: Originals = field(default=lambda paper, figures: {})
    donor: Release | None = None
    """Another release to take images from."""
    texts: Originals | None = None
    """`originals` without the images, where those are dear to read."""

    def at_hand(self, paper_id: str, figures: Sequence[Row], images: bool) -> Mapping[str, Row]:
        read = self.originals if images or not self.texts else self.texts
        return read(self.papers[paper_id], figures)


def out_of_reach(rows: pa.Table, contents: ReleaseInputs, old: Release) -> Iterator[str]:
    """The figures that were link-only and need not be any more, but whose image is not at hand."""
    closed = among(rows["figure_id"], old.link_only_ids())
    opened = rows.filter(pc.and_not(closed, rows["link_only"])).to_pylist()
    for paper_id, group in map_reduce(opened, itemgetter("paper_id")).items():
        at_hand = contents.at_hand(paper_id, group, images=False)
        yield from (row["figure_id"] for row in group if row["figure_id"] not in at_hand)


def completed(
    rows: list[Row], settled: pa.Table, images: bool, contents: ReleaseInputs, donors: Sequence[Release]
) -> list[Row]:
    """A shard's figures with their paper, their standing, and as much content as the gate allows."""
    standing = {row["figure_id"]: row for row in settled.select(["figure_id", *plan.STATUS]).to_pylist()}
    for row in rows:
        row.update(contents.papers[row["paper_id"]], image=None, **standing[row["figure_id"]])

    def lacks(row: Row) -> list[str]:
        due = ["figure_caption", "figure_context"]
        if not row["link_only"]:
            due += ["figure_text"] * bool(row["bbox"]) + ["image"] * images
        return [name for name in due if row[name] is None and name not in plan.withheld(row, contents.terms)]

    for paper_id, group in groupby(filter(lacks, rows), key=itemgetter("paper_id")):
        wanting = {row["figure_id"]: row for row in group}
        for figure_id, original in contents.at_hand(paper_id, [*wanting.values()], images).items():
            wanting[figure_id].update((name, original[name]) for name in lacks(wanting[figure_id]))
    for donor in donors if images else ():
        wanting = {row["figure_id"]: row for row in rows if "image" in lacks(row)}
        for released in donor.images(wanting):
            if (row := wanting[released["figure_id"]])["pixels_sha256"] == released["pixels_sha256"]:
                row["image"] = released["image"]
    for row in rows:
        if (images and "image" in lacks(row)) or (
            row["figure_caption"] is None and contents.terms.licenses.quotations
        ):
            raise UserError(
                f"the {lacks(row)[-1]} of {row['figure_id']} ({row['title']}) is in neither the release nor "
                "the work store: build with that paper's PDF and --rescore, or use `hydrate`"
            )
        row.update(dict.fromkeys(plan.withheld(row, contents.terms)))
        if image := row["image"]:
            row["image"] = {"bytes": image, "path": f"{row['figure_id']}.{format_of(image)}"}
    return rows
