"""The folder that a command adds papers to, and what carries over from the release in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from diagrambank import Row
from diagrambank_builder.recipe import Recipe
from diagrambank_builder.store import Store
from diagrambank_release.format.manifest import Kind, Manifest, ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.licensing.decisions import Decisions
from diagrambank_release.reports.gains import Gain, Published, gains
from diagrambank_release.write.assemble import write_release
from diagrambank_release.write.inputs import ReleaseInputs


class Written(NamedTuple):
    release: Release
    changed: bool
    shards: int
    """With those that were missing and came out the same."""
    gains: list[Gain]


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

    def write(self, out: Path, inputs: ReleaseInputs, store: Store, decisions: Decisions) -> Written:
        """The work store learns the release's decisions, so that they follow the maintainer."""
        before, published = self.existing, Published.by(self.old)
        held = {shard.path for shard in before.manifest.shards if before.can_get(shard)} if before else set()
        release = write_release(out, before, inputs, store.scratch)
        if not self.sample:
            decisions.learn(release, store.folder, just_built=True)
            decisions.save(store.folder)
        return Written(
            release,
            changed=not before or before.sha256 != release.sha256,
            shards=len({shard.path for shard in release.manifest.shards} - held),
            gains=gains(published, Published.by(release, but_for=self.old)),
        )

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
