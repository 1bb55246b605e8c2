"""Make the public release of a private one."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import flatten

from diagrambank_common.errors import UserError
from diagrambank_common.files.outputs import require_outside
from diagrambank_release.duplicates.versions import is_same_work
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns
from diagrambank_release.licensing.decisions import WORK, Decisions
from diagrambank_release.metadata.provenance import corrected, is_withdrawn
from diagrambank_release.reports.gains import Gain, Published, gains
from diagrambank_release.write.assemble import write_release
from diagrambank_release.write.inputs import ReleaseInputs


@dataclass(frozen=True)
class Shared:
    release: Release
    gains: list[Gain]


def share(folder: Path, out: Path, work: Path = WORK) -> Shared:
    """It needs no PDF. A public release in `out` keeps its other papers, and all that it withholds."""
    private, existing = Release.open(folder), Release.at(out)
    require_outside(out, folder)
    old = existing if existing and existing.manifest.kind != "sample" else None
    if private.manifest.kind != "private":
        raise UserError(f"{folder} is not a private release, so it needs no public copy")
    if old and old.manifest.kind == "private":
        raise UserError(f"{out} is a private release: name a new folder, or a public release, as --out")
    terms, papers = private.manifest.revised(kind="public", copy_of=None), private.papers
    if unmet := Decisions.load(work, folder).unmet_by(private):
        terms, papers = unmet[0].revised(kind="public", copy_of=None), papers | unmet[1]
    if old:
        for paper_id in papers.keys() & old.papers.keys():
            if not is_same_work(papers[paper_id], old.papers[paper_id]):
                raise UserError(f"{out} has another paper with the id {paper_id}: name a new folder as --out")
        theirs = old.manifest
        papers = old.papers | papers | Decisions.of(old).withdrawals(papers, theirs.licenses)
        papers |= {  # the private release may hold an older PDF of these
            i: corrected(papers[i], {"license": paper["license"]})
            for i, paper in old.papers.items()
            if theirs.licenses.permits(papers[i]["license"]) and is_withdrawn(paper, theirs.licenses)
        }
        terms = theirs.revised(
            recipes=theirs.recipes | terms.recipes,
            overrules=theirs.overrules | terms.overrules,
            takedowns=[*dict.fromkeys([*theirs.takedowns, *terms.takedowns])],
            originals=takedowns.merged_originals(theirs.originals, terms.originals),
            withdrawn=theirs.withdrawn | terms.withdrawn,
        )
    figures = flatten(rows for _, rows in private.figures_of(private.papers))
    with TemporaryDirectory() as scratch:
        contents = ReleaseInputs(terms, papers, private.papers.keys(), figures, donor=private)
        before = Published.by(old)
        release = write_release(out, existing, contents, Path(scratch))
    return Shared(release, gains(before, Published.by(release)))
