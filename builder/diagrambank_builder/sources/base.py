"""What every source gives. Workers import this, so it stays light."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from diagrambank_builder.extract.model import Skip


@dataclass(frozen=True)
class SourcePdf:
    """One PDF on its way in."""

    path: Path
    name: str
    sha256: str
    listed: dict[str, Any] | None
    """The paper columns that its source gives, or None if that has no entry for it."""
    corrections: dict[str, Any] = field(default_factory=dict)
    """Those from --metadata."""
    version: str | None = None
    """What OpenReview calls this PDF, if it came from there."""
    is_guesses: bool = False
    """Whether the corrections are a row of a build's guesses, handed back."""

    @property
    def columns(self) -> dict[str, Any]:
        return (self.listed or {}) | self.corrections


@dataclass
class Listings:
    """What the sources bring to a build."""

    pdfs: Iterable[SourcePdf] = ()
    """It may be lazy, with downloads still under way."""
    expected: int = 0
    licenses: set[str | None] = field(default_factory=set)
    """Those that the sources state."""
    restated: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Released papers that need no PDF, by id, with what their source states now."""
    named: set[str] = field(default_factory=set)
    """The PDF hashes and released paper ids that the sources name, which --prune spares."""
    failed: list[tuple[str, Skip]] = field(default_factory=list)
    """PDFs that could not be had, by name."""
