"""The folder that a command adds papers to, and what carries over from the release in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from diagrambank import Row
from diagrambank_builder.recipe import Recipe
from diagrambank_builder.store import Store
from diagrambank_release.format.manifest import Kind, Manifest, ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.licensing.decisions import Decisions
from diagrambank_release.write.assemble import write_release
from diagrambank_release.write.inputs import ReleaseInputs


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

    def write(self, out: Path, inputs: ReleaseInputs, store: Store, decisions: Decisions) -> Release:
        """The work store learns the release's decisions, so that they follow the maintainer."""
        release = write_release(out, self.existing, inputs, store.scratch)
        if not self.sample:
            decisions.learn(release, store.folder, just_built=True)
            decisions.save(store.folder)
        return release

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
