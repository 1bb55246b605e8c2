"""Draw a seeded sample of kept and dropped figures, and gather their images in a new audit folder."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path

from more_itertools import map_reduce

from diagrambank import REJECTIONS, Row, sha256
from diagrambank_common.errors import UserError
from diagrambank_common.files.archive import Archive
from diagrambank_common.files.outputs import new_folder
from diagrambank_common.files.tables import table_bytes
from diagrambank_common.images import format_of
from diagrambank_common.progress import Progress, silent
from diagrambank_release.audit.folder import Audit, Item, Sample, Stratum
from diagrambank_release.format.release import Release, own_verdicts
from diagrambank_release.write.originals import Originals
from diagrambank_release.write.population import (
    COLUMNS,
    population_digest,
    thresholds_passed,
    views_of,
)

NOTICE = """\
Do not share this folder. It holds figures whatever their licence, for labelling on this machine.

Label them with `diagrambank audit label`, or fill in a copy of sheet.csv and pass that with --csv.
sample.json holds the cascade's verdicts: a labeller must not read it.
"""


def draw(
    release: Release,
    folder: Path,
    archives: Mapping[str, Sequence[Archive]],
    *,
    size: int,
    seed: int = 0,
    progress: Progress = silent,
) -> Audit:
    """The work store's `archives` give the images that the release does not hold."""
    with new_folder(folder, release.folder) as made:
        rows = release.candidates([*COLUMNS, "restriction"])
        strata, chosen = choose(own_verdicts(rows).to_pylist(), size, seed)
        places = {row["figure_id"]: place for place, row in enumerate(chosen, 1)}
        (made / ".gitignore").write_text("*\n")
        (made / "images").mkdir()
        images = {}
        for figure_id, image in _images(chosen, Originals(archives, [release])):
            images[figure_id] = f"images/{places[figure_id]:05}.{format_of(image)}"
            (made / images[figure_id]).write_bytes(image)
            progress("images", len(images), len(chosen))
        captions = release.rows(places, ["figure_caption"])
        items = [
            Item(
                figure_id=row["figure_id"],
                caption=captions[row["figure_id"]]["figure_caption"] or "",
                image=images[row["figure_id"]],
                selected_by=selected_by(row),
            )
            for row in chosen
        ]
        sample = Sample(
            population=population_digest(rows, release.papers),
            seed=seed,
            incomplete=release.manifest.incomplete,
            strata=strata,
            items=items,
        )
        sample.save(made / "sample.json")
        (made / "sheet.csv").write_bytes(
            table_bytes(["figure_id", "label", "image", "caption"], map(dict, items))
        )
        (made / "DO-NOT-SHARE.txt").write_text(NOTICE)
    return Audit(folder)


def choose(rows: Sequence[Row], size: int, seed: int) -> tuple[list[Stratum], list[Row]]:
    """The strata, and the sampled figures in an order that tells nothing of their verdicts."""

    def lot(*names: str) -> int:
        # Hashes, unlike `random`, give the same draw in every version of Python.
        return int(sha256(repr((seed, *names)).encode())[:16], 16)

    groups = [group for _, group in sorted(map_reduce(rows, _stratum_of).items())]
    strata, chosen = [], []
    allotted = iter(_allot([group for group in groups if not _is_taken_down(group[0])], size))
    for group in groups:
        # Nobody is shown what was taken down. The report lets a stratum with no label go either way.
        wanted = 0 if _is_taken_down(group[0]) else next(allotted)
        # Even steps through the venues give each its share, and every figure the same chance.
        group.sort(key=lambda row: (row["venue"] or "", lot("draw", row["figure_id"])))
        start = lot("start", group[0]["figure_id"]) % len(group)
        picked = [group[(start + step * len(group)) // wanted] for step in range(wanted)]
        chosen += picked
        strata.append(
            Stratum(
                fate=group[0]["fate"],
                cascade_path=group[0]["cascade_path"],
                rejected=group[0]["decision"] in REJECTIONS,
                figures=len(group),
                selected=Counter(name for row in group for name in selected_by(row)),
                sampled=sorted(row["figure_id"] for row in picked),
            )
        )
    return strata, sorted(chosen, key=lambda row: lot("order", row["figure_id"]))


def _stratum_of(row: Row) -> tuple[str, str, bool, tuple[str, ...], bool]:
    return row["fate"], row["cascade_path"], row["decision"] in REJECTIONS, views_of(row), _is_taken_down(row)


def _is_taken_down(row: Row) -> bool:
    return row.get("restriction") == "taken_down"


def selected_by(row: Row) -> list[str]:
    return [*views_of(row), *thresholds_passed(row)]


def _allot(groups: Sequence[Sequence[Row]], size: int) -> list[int]:
    """One label for each stratum, and the rest by the square root of its share of the kept or the others."""
    if size < len(groups):
        raise UserError(f"this release has {len(groups)} strata: give a --size of at least that")
    kept = [group[0]["fate"] == "kept" for group in groups]
    totals = map_reduce(zip(kept, map(len, groups), strict=True), itemgetter(0), itemgetter(1), sum)
    gains = (
        (len(group) / totals[kept[at]] / (have * (have + 1)), at)
        for at, group in enumerate(groups)
        for have in range(1, min(len(group), size))
    )
    more = Counter(at for _, at in heapq.nlargest(size - len(groups), gains))
    return [1 + more[at] for at in range(len(groups))]


def _images(chosen: Sequence[Row], originals: Originals) -> Iterator[tuple[str, bytes]]:
    """Leaving out a figure for want of its image would bias the sample, so that is an error."""
    lacking = {row["figure_id"] for row in chosen}
    for figure_id, image in originals.heavy(chosen):
        lacking.remove(figure_id)
        yield figure_id, image
    if lacking:
        raise UserError(
            f"neither the release nor the work store has the images of {len(lacking):,} sampled figures, "
            f"such as {min(lacking)}: name the store that built it with --work, or remake them with "
            "`build --rescore` or `hydrate`"
        )
