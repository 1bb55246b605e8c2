"""What the Hub has withheld since an old revision. A pull records it, and leaves the release as it was."""

from diagrambank import Row
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.origin import Withheld
from diagrambank_release.format.release import Release
from diagrambank_release.hub.remote import MANIFEST, Remote, takedowns_beyond
from diagrambank_release.licensing.decisions import WORK, Decisions, changed_fields
from diagrambank_release.metadata.provenance import withdrawn_licenses
from diagrambank_release.write import plan


def withheld_since(remote: Remote, pinned: Release) -> Withheld:
    """By the dataset's latest release. `pinned` is the release at `remote`."""
    head = Remote.at(remote.repo)
    if head.commit == remote.commit or MANIFEST not in head.files:
        return Withheld()
    with head.release() as latest:
        licenses = changed_fields(_withdrawn(pinned), _withdrawn(latest))
        return Withheld(takedowns=takedowns_beyond(latest, pinned), licenses=licenses)


def _withdrawn(release: Release) -> dict[str, str | None]:
    manifest = release.manifest
    release.download(manifest.files["papers"])
    return manifest.withdrawn | withdrawn_licenses(release.papers.values(), manifest.licenses)


def figures_withheld_since(release: Release) -> int:
    """How many figures of a pulled release lose their image or their row when they leave its folder."""
    if not release.origin or release.origin.since == Withheld():
        return 0
    decisions = Decisions()
    decisions.learn(release, WORK)
    if not (unmet := decisions.unmet_by(release)):
        return 0
    figures = plan.facts_of(release)

    def redistributable(settings: ReleaseSettings, changed: dict[str, Row]) -> dict[str, bool]:
        rows = plan.resolve(figures, release.papers | changed, settings)
        rows = rows.filter(rows["shown"]).select(["figure_id", "redistributable"])
        return dict(zip(*rows.to_pydict().values(), strict=True))

    before, after = redistributable(release.manifest, {}), redistributable(*unmet)
    return sum(i not in after or (was and not after[i]) for i, was in before.items())
