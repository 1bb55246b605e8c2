"""Which rows a search may give."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diagrambank import slug
from diagrambank_common.errors import UserError

UNKNOWN = "unknown"
Values = str | int | Iterable[str | int] | None


@dataclass(frozen=True)
class Filters:
    """Each takes one value or several, of which a row needs any one."""

    venue: Values = None
    year: Values = None
    """2024, or a range: "2022-2024", "2022-" or "-2024"."""
    diagram_type: Values = None
    license: Values = None
    exclude: Values = None
    """Papers, by id, PDF hash or title."""
    with_image: bool = False
    redistributable: bool = False


class Facets:
    """The values that a release's rows have, held so that a filter costs next to nothing."""

    NAMES = ("venue", "year", "diagram_type", "license")

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self.values, self.codes = {}, {}
        for name in self.NAMES:
            column = table[name].cast(pa.string()).fill_null(UNKNOWN).combine_chunks().dictionary_encode()
            self.values[name], self.codes[name] = column.dictionary.to_pylist(), column.indices.to_numpy()
        self.has_image = table["has_image"].to_numpy()
        self.redistributable = pc.fill_null(table["redistributable"], False).to_numpy()

    def counts(self, filters: Filters) -> dict[str, dict[str, int]]:
        """For each value, the rows that it would leave along with the filters on everything else."""
        counts = {}
        for name, values in self.values.items():
            codes = self.codes[name][self.allowed(replace(filters, **{name: None}))]  # type: ignore[arg-type]
            counts[name] = dict(
                sorted(zip(values, np.bincount(codes, minlength=len(values)).tolist(), strict=True))
            )
        return counts

    def allowed(self, filters: Filters) -> np.ndarray:
        allowed = np.ones(len(self.table), bool)
        for name in self.NAMES:
            if asked := _listed(getattr(filters, name)):
                allowed &= np.any([self._matching(name, value) for value in asked], 0)[self.codes[name]]
        for paper in _listed(filters.exclude):
            if not (rows := self.rows_of(paper)):
                raise UserError(
                    f"this release has no diagram of a paper {paper[:200]!r}: give its paper_id or its title"
                )
            allowed[rows] = False
        if filters.with_image:
            allowed &= self.has_image
        return allowed & self.redistributable if filters.redistributable else allowed

    def rows_of(self, paper: str) -> list[int]:
        return self._papers.get(_plain(paper), [])

    def _matching(self, name: str, value: str) -> list[bool]:
        matches = list(map(_matcher(name, value), self.values[name]))
        if not any(matches):
            known = ", ".join(sorted(self.values[name]))
            raise UserError(f"this release has no {name.replace('_', ' ')} {value[:200]!r}; it has {known}")
        return matches

    @cached_property
    def _papers(self) -> dict[str, list[int]]:
        papers: dict[str, list[int]] = {}
        for column in ("paper_id", "pdf_sha256", "title"):
            for row, name in enumerate(self.table[column].to_pylist()):
                if plain := _plain(name or ""):
                    papers.setdefault(plain, []).append(row)
        return papers


def _matcher(name: str, value: str) -> Callable[[str], bool]:
    if name == "year" and (span := re.fullmatch(r"(\d{4})?\s*(?:[-–:]|\.\.)\s*(\d{4})?", value)):
        return lambda year: year != UNKNOWN and int(span[1] or 0) <= int(year) <= int(span[2] or 9999)
    return lambda known: slug(known) == slug(value)


def _plain(name: str) -> str:
    """An id keeps its case, which OpenReview's ids depend on. A title does not, nor its punctuation."""
    return re.sub(r"\W+", " ", name.casefold()).strip() if " " in name else name


def _listed(values: Values) -> list[str]:
    return [str(value).strip() for value in ([values] if isinstance(values, str | int) else values or ())]
