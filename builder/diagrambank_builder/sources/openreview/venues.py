"""Which venues and years there are, and where OpenReview keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from diagrambank_builder.sources.years import venue_and_years
from diagrambank_common.errors import UserError, explain
from diagrambank_common.files.tables import read_toml
from diagrambank_release.format.manifest import Strict


class Series(Strict):
    """A run of years in which a venue was laid out the same way: one entry of `venues.toml`."""

    name: str = Field(pattern=r"^[A-Za-z][\w-]+$")
    first: int = Field(ge=2000, le=2099)
    last: int | None = Field(None, ge=2000, le=2099)
    group: str = Field(min_length=1)
    api: Literal[1, 2] = 2
    submission: str = "Submission"
    review: str = "Official_Review"
    decision: str = "Decision"
    scores: tuple[str, ...] = ("rating", "recommendation", "overall_recommendation")

    @property
    def years(self) -> range:
        return range(self.first, (self.last or max(self.first, date.today().year + 1)) + 1)

    @property
    def rolling(self) -> bool:
        """A journal keeps all its years in one group, so each paper's own date gives its year."""
        return "{year}" not in self.group and self.first != self.last


class _File(Strict):
    venue: list[Series]


@dataclass(frozen=True)
class VenueYear:
    series: Series
    year: int

    @property
    def venue(self) -> str:
        return self.series.name

    @property
    def group(self) -> str:
        return self.series.group.replace("{year}", str(self.year))

    def __str__(self) -> str:
        return f"{self.venue} {self.year}"


def is_venue(source: str) -> bool:
    return venue_and_years(source) is not None


def is_described(source: str, extra: Path) -> bool:
    """Whether the user's file of venues has the one that the source names."""
    named = venue_and_years(source)
    return named is not None and any(series.name.casefold() == named[0].casefold() for series in _read(extra))


def venue_years(sources: Sequence[str], extra: Path | None = None) -> list[VenueYear]:
    """Each year that the sources name, once. The entries of `extra` outrank the bundled ones."""
    known = known_years(extra)
    chosen = set()
    for source in sources:
        if not (named := venue_and_years(source)):
            raise UserError(f"{source} is not a venue: write it like ICLR:2025 or TMLR:2022-2026")
        name, years = named
        for year in years:
            if (name.casefold(), year) not in known:
                raise UserError(
                    f"{name} {year} is not a known venue and year: choose from {_offer(known)}, "
                    "describe it in a venues file (docs/openreview.md), or see docs/sources.md"
                )
            chosen.add((name.casefold(), year))
    return [known[key] for key in sorted(chosen)]


def known_years(extra: Path | None = None) -> dict[tuple[str, int], VenueYear]:
    """By lower-case name and year."""
    entries = _read(Path(str(files("diagrambank_manifests") / "venues.toml"))) + (
        _read(extra) if extra else []
    )
    spellings = {series.name.casefold(): series.name for series in reversed(entries)}
    return {
        (name, year): VenueYear(series.model_copy(update={"name": spellings[name]}), year)
        for series in entries
        for name in [series.name.casefold()]
        for year in series.years
    }


def _read(path: Path) -> list[Series]:
    try:
        return _File.model_validate(read_toml(path)).venue
    except ValidationError as error:
        raise UserError(f"{path}: {explain(error)}") from None


def _offer(known: dict[tuple[str, int], VenueYear]) -> str:
    years: dict[str, list[int]] = {}
    for _, entry in sorted(known.items()):
        years.setdefault(entry.venue, []).append(entry.year)
    return ", ".join(f"{venue}:{span[0]}-{span[-1]}" for venue, span in years.items())
