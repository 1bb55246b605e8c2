"""Tell the shards that a release has already from those that must be written."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diagrambank import PAPER_FEATURES, sha256
from diagrambank_common.arrow import among, equal
from diagrambank_release.format.release import VERDICT, Release, own_verdicts
from diagrambank_release.format.upgrade import FORMAT_1_GATED, FORMAT_1_PAPER
from diagrambank_release.licensing.gate import withheld
from diagrambank_release.metadata.provenance import STAGE_KEYS
from diagrambank_release.write import plan
from diagrambank_release.write.inputs import ReleaseInputs
from diagrambank_release.write.join import Figures
from diagrambank_release.write.plan import PlannedShard


def digests(
    planned: Sequence[PlannedShard],
    rows: pa.Table,
    figures: Figures,
    inputs: ReleaseInputs,
    old: Release | None,
) -> list[str]:
    """Each shard's `contents`. Only shards in which something may have changed are hashed."""
    known = dict(_as_released(planned, rows, inputs, old)) if old else {}
    unknown = {number: shard for number, shard in enumerate(planned) if number not in known}
    known.update(_hashed(unknown, rows, figures, inputs))
    return [known[number] for number in range(len(planned))]


def _as_released(
    planned: Sequence[PlannedShard], rows: pa.Table, inputs: ReleaseInputs, old: Release
) -> Iterator[tuple[int, str]]:
    """An untouched row lies where it lay. So a shard of as many rows, all untouched, has the same rows."""
    settings, before = inputs.settings, old.manifest
    if (settings.kind, settings.licenses.withheld()) != (before.kind, before.licenses.withheld()):
        return
    changed = (i for i, paper in inputs.papers.items() if paper != old.papers.get(i))
    touched = among(rows["paper_id"], [*changed, *inputs.renewed]).to_numpy()
    if touched.all():
        return
    stood = old.candidates(["figure_id", *plan.STATUS])
    stood = stood.take(pc.index_in(rows["figure_id"], stood["figure_id"]))
    for name in plan.STATUS:
        touched = touched | ~equal(rows[name], stood[name])
    released = {shard.key: shard for shard in before.shards}
    for number, shard in enumerate(planned):
        was = released.get(shard.key)
        if was and was.rows == len(shard.places) and not touched[shard.places].any():
            yield number, was.contents


def _hashed(
    shards: Mapping[int, PlannedShard], rows: pa.Table, figures: Figures, inputs: ReleaseInputs
) -> Iterator[tuple[int, str]]:
    """Releases keep these hashes, so what goes into them must never change."""

    @cache
    def of_paper(paper_id: str) -> str:
        paper = inputs.papers[paper_id]
        later = (name for name in (*PAPER_FEATURES, *STAGE_KEYS) if name not in FORMAT_1_PAPER)
        columns = [
            *map(paper.get, FORMAT_1_PAPER),
            *([n, paper[n]] for n in later if paper.get(n) is not None),
        ]
        return sha256(json.dumps(columns, default=str).encode())

    if not shards:
        return
    places = np.unique(np.concatenate([shard.places for shard in shards.values()]))
    of_figure = figures.digests(
        own_verdicts(rows.select(["figure_id", "source", "overruled", *VERDICT]).take(places))
    )
    status, rows = itemgetter(*plan.STATUS), rows.select(["figure_id", "paper_id", *plan.STATUS])
    for number, shard in shards.items():
        facts = [
            (
                of_paper(row["paper_id"]),
                (of_figure[row["figure_id"]], *status(row)),
                [name for name in withheld(row, inputs.settings) if name in FORMAT_1_GATED],
            )
            for row in rows.take(shard.places).sort_by("figure_id").to_pylist()
        ]
        yield number, sha256(json.dumps([shard.stem, facts]).encode())
