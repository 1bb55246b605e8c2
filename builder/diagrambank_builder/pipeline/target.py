"""The folder that a command adds papers to, and what carries over from the release in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from diagrambank import Row
from diagrambank_builder.recipe import Recipe
from diagrambank_release.format.manifest import Kind, Manifest, ReleaseSettings
from diagrambank_release.format.release import Release


@dataclass(frozen=True)
class Target:
    existing: Release | None
    sample: bool = False
    """Whether it is the sample that is being built."""

    @property
    def old(self) -> Release | None:
        """The release to build on. Nothing of the sample carries over into a real one."""
        replaced = self.existing and self.existing.manifest.kind == "sample" and not self.sample
        return None if replaced else self.existing

    @property
    def manifest(self) -> Manifest | None:
        return self.old.manifest if self.old else None

    @property
    def papers(self) -> Mapping[str, Row]:
        return self.old.papers if self.old else {}

    def kind(self, private: bool) -> Kind:
        if self.sample:
            return "sample"
        return "private" if private or (self.manifest and self.manifest.kind == "private") else "public"

    def settings(self, kind: Kind, recipe: Recipe, recipes: dict[str, Any]) -> ReleaseSettings:
        before = self.manifest or ReleaseSettings(kind=kind, recipe=None, recipes={})
        return before.revised(
            kind=kind,
            recipes=before.recipes | recipes,
            licenses=recipe.licenses,
            temporal=recipe.temporal,
            about=recipe.card,
            copy_of=None,
        )
