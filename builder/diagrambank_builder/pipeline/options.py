"""What one build is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from diagrambank_builder.executors.local import cores
from diagrambank_common.errors import UserError
from diagrambank_common.extras import require_extra
from diagrambank_release.licensing.decisions import WORK
from diagrambank_release.metadata.provenance import UNKNOWN
from diagrambank_release.metadata.spdx import spdx_id

_FILES = ("out", "work", "metadata", "overrule", "venues")  # from Python, they may come as text


@dataclass(frozen=True)
class Options:
    """The arguments of `diagrambank build`, under the same names."""

    sources: Sequence[str | Path] = ()
    out: Path = Path("diagrambank")
    work: Path = WORK
    recipe: str | Path | None = None
    metadata: Path | None = None
    overrule: Path | None = None
    restore: Sequence[str] = ()
    license: str | None = None
    private: bool = False
    prune: bool = False
    rescore: bool = False
    dry_run: bool = False
    max_calls: int | None = None
    workers: int = field(default_factory=cores)
    executor: Literal["local", "ray"] = "local"
    address: str | None = None
    # For services:
    workshops: bool = False
    all_licenses: bool = False
    rejected: bool = False
    limit: int | None = None
    pdfs: Sequence[Path] = ()
    venues: Path | None = None

    def checked(self) -> "Options":
        if not self.sources and (self.prune or self.license):
            raise UserError("--prune and --license act on PDFs: name them, or their folder")
        if self.address and self.executor != "ray":
            raise UserError("--address names a Ray cluster: add --executor ray")
        if self.executor == "ray":
            require_extra("ray", "--executor ray")
        try:
            license = self.license and (UNKNOWN if self.license.lower() == UNKNOWN else spdx_id(self.license))
        except ValueError as error:
            raise UserError(f"--license: {error}") from None
        files: dict[str, Any] = {name: Path(v) for name in _FILES if (v := getattr(self, name))}
        return replace(self, license=license, **files)
