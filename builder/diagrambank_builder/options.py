"""What one build is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from diagrambank_builder.executors import cores


@dataclass(frozen=True)
class Options:
    """The arguments of `diagrambank build`, under the same names."""

    sources: Sequence[str | Path] = ()
    out: Path = Path("diagrambank")
    work: Path = Path(".diagrambank")
    recipe: str | Path | None = None
    metadata: Path | None = None
    overrule: Path | None = None
    license: str | None = None
    private: bool = False
    prune: bool = False
    rescore: bool = False
    dry_run: bool = False
    max_calls: int | None = None
    workers: int = field(default_factory=cores)
