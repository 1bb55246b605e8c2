"""Give a shard's figures their paper, their status, and as much of their content as the gate allows."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from diagrambank import HEAVY, Row
from diagrambank_common.arrow import among
from diagrambank_common.errors import UserError
from diagrambank_release.format.parquet import cell_of_bytes
from diagrambank_release.licensing.gate import withheld
from diagrambank_release.metadata.policy import GATED_LIGHT
from diagrambank_release.write.inputs import ReleaseInputs
from diagrambank_release.write.originals import Originals
from diagrambank_release.write.plan import STATUS


@dataclass(frozen=True)
class RowBuilder:
    inputs: ReleaseInputs
    originals: Originals
    emptied: Set[str]
    """The figures that come from link-only rows, and so lack what the gate withheld."""

    def not_at_hand(self, planned: pa.Table) -> Iterator[str]:
        """The figures that need not be link-only any more, but of which something heavy cannot be found."""
        opened = planned.filter(pc.and_not(among(planned["figure_id"], self.emptied), planned["link_only"]))
        found = self.originals.columns(rows := opened.to_pylist())
        for row in rows:
            if any(_has(row, column) and column not in found[row["figure_id"]] for column in HEAVY.values()):
                yield row["figure_id"]

    def completed(self, rows: list[Row], planned: pa.Table, kind: str) -> list[Row]:
        status = {row["figure_id"]: row for row in planned.select(["figure_id", *STATUS]).to_pylist()}
        by_id, settings = {row["figure_id"]: row for row in rows}, self.inputs.settings
        for row in rows:
            row.update(self.inputs.papers[row["paper_id"]], **status[row["figure_id"]])
        for figure_id, found in self.originals.columns([*filter(self._lacks_text, rows)]).items():
            row = by_id[figure_id]
            row |= {name: found[name] for name in GATED_LIGHT if name in found and not row[name]}
        if column := HEAVY.get(kind):
            due = [row for row in rows if not row["link_only"] and _has(row, column)]
            for figure_id, data in self.originals.heavy(due, kind):
                by_id[figure_id][column] = cell_of_bytes(data, column, figure_id)
            _require(column, due)
        _require("figure_caption", rows if settings.licenses.quotations else [])
        for row in rows:
            row.update(dict.fromkeys(withheld(row, settings)))
        return rows

    def _lacks_text(self, row: Row) -> bool:
        return row["figure_id"] in self.emptied and (not row["link_only"] or row["figure_caption"] is None)


def _has(row: Row, heavy: str) -> bool:
    return row[f"{heavy}_size"] is not None


def _require(column: str, rows: list[Row]) -> None:
    if row := next((row for row in rows if row.get(column) is None), None):
        raise UserError(
            f"the {column} of {row['figure_id']} ({row['title']}) is in neither the release nor "
            "the work store: build with that paper's PDF and --rescore, or use `hydrate`"
        )
