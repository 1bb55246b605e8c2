"""What every source gives. Workers import this, so it stays light."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Incoming:
    """One PDF on its way in."""

    path: Path
    name: str
    sha256: str
    stated: dict[str, Any] | None
    """The paper columns that its source gives, or None if the source has no entry for it."""
