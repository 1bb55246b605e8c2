"""What every step of one build works with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from diagrambank import Row
from diagrambank_builder.extract.stage import extraction_key
from diagrambank_builder.pipeline.options import Options
from diagrambank_builder.recipe import Recipe
from diagrambank_builder.store import Store
from diagrambank_common.progress import Progress
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.licensing.decisions import Decisions


@dataclass(frozen=True)
class Job:
    options: Options
    recipe: Recipe
    store: Store
    released: Mapping[str, Row]
    before: ReleaseSettings
    decisions: Decisions
    progress: Progress
    note: Callable[[str], None]

    @cached_property
    def marks(self) -> Row:
        """The columns of a paper that is scored and decided under this recipe."""
        return {"recipe": self.recipe.id, "scoring": self.recipe.scoring}

    def has_cropped(self, paper: Row) -> bool:
        """Whether the paper's figures are as this recipe would leave them. Imported ones have no PDF."""
        return paper["imported"] or paper["extraction"] == extraction_key(
            paper["pdf_sha256"], self.recipe.extract
        )

    def has_scored(self, paper: Row) -> bool:
        """Only then do the recipe's thresholds mean anything for the paper's scores."""
        return self.has_cropped(paper) and paper["scoring"] == self.marks["scoring"]
