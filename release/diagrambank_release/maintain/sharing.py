"""Make the public release of a private one."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import flatten

from diagrambank import Row
from diagrambank_common.errors import UserError
from diagrambank_common.files.outputs import require_outside
from diagrambank_release.duplicates.versions import is_same_work
from diagrambank_release.format.manifest import About, ReleaseSettings
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns
from diagrambank_release.licensing.decisions import WORK, Decisions
from diagrambank_release.metadata.provenance import corrected, corrections_of, is_withdrawn, key_of_paper
from diagrambank_release.reports.gains import Gain, Published, gains
from diagrambank_release.write.assemble import write_release
from diagrambank_release.write.inputs import ReleaseInputs


@dataclass(frozen=True)
class Shared:
    release: Release
    gains: list[Gain]
    images: int
    """How many the public release holds."""
    still_withheld: dict[str, str]
    """Papers whose licence is withdrawn in the public release, with the open one that the private one has."""


def share(folder: Path, out: Path, work: Path = WORK) -> Shared:
    """It needs no PDF. A public release in `out` keeps its other papers, and all that it withholds."""
    private, existing = Release.open(folder), Release.at(out)
    require_outside(out, folder)
    old = existing if existing and existing.manifest.kind != "sample" else None
    if private.manifest.kind != "private":
        raise UserError(f"{folder} is not a private release, so it needs no public copy")
    if old and old.manifest.kind == "private":
        raise UserError(f"{out} is a private release: name a new folder, or a public release, as --out")
    decisions, settings, papers = Decisions.load(work, folder), private.manifest.revised(), private.papers
    if unmet := decisions.unmet_by(private):
        settings, papers = unmet[0], papers | unmet[1]
    settings = settings.revised(kind="public", copy_of=None)
    if old:
        settings, papers = _merged(old, settings, papers, decisions)
    figures = flatten(rows for _, rows in private.figures_of(private.papers))
    with TemporaryDirectory() as scratch:
        contents = ReleaseInputs(settings, papers, private.papers.keys(), figures, donor=private)
        before = Published.by(old)
        release = write_release(out, existing, contents, Path(scratch))
    images = sum(shard.images for shard in release.manifest.of_kind("images"))
    return Shared(release, gains(before, Published.by(release)), images, _still_withheld(private, release))


def _still_withheld(private: Release, public: Release) -> dict[str, str]:
    policy = public.manifest.licenses
    withdrawn = {paper_id for paper_id, paper in public.papers.items() if is_withdrawn(paper, policy)}
    licenses = {i: private.papers[i]["license"] for i in sorted(withdrawn & private.papers.keys())}
    return {paper_id: license for paper_id, license in licenses.items() if policy.permits(license)}


def _merged(
    public: Release, settings: ReleaseSettings, papers: dict[str, Row], decisions: Decisions
) -> tuple[ReleaseSettings, dict[str, Row]]:
    """Where the two differ, the work store knows the newer word. A licence that is withdrawn stays so."""
    theirs, merged = public.manifest, public.papers | papers
    overrules = dict[str, str](settings.overrules | theirs.overrules)
    for paper_id in papers.keys() & public.papers.keys():
        paper, before = papers[paper_id], public.papers[paper_id]
        if not is_same_work(paper, before):
            raise UserError(
                f"{public.folder} has another paper with the id {paper_id}: name a new folder as --out"
            )
        fields = corrections_of(before) | decisions.corrections(key_of_paper(paper))
        fields = {name: value for name, value in fields.items() if name != "license"}
        if is_withdrawn(before, theirs.licenses):
            fields["license"] = before["license"]
        merged[paper_id] = corrected(paper, fields)
        overrules |= decisions.overrules(paper)
    settings = theirs.revised(
        recipes=theirs.recipes | settings.recipes,
        about=theirs.about if settings.about == About() else settings.about,
        overrules=overrules,
        takedowns=[*dict.fromkeys([*theirs.takedowns, *settings.takedowns])],
        originals=takedowns.merged_originals(theirs.originals, settings.originals),
        withdrawn=theirs.withdrawn | settings.withdrawn,
    )
    return settings, merged | Decisions().withdrawals(merged, settings, merged.keys() - public.papers.keys())
