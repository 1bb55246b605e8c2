"""What a build did, as data and as the lines that close it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

from diagrambank import Row
from diagrambank_builder.cascade.run import JudgeReport
from diagrambank_builder.extract.model import UNVERSIONED
from diagrambank_builder.pipeline.changes import Change, change_lines, changes
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.pipeline.papers.identity import outranked, stated_id
from diagrambank_builder.pipeline.papers.intake import Intake
from diagrambank_builder.pipeline.papers.reading import Reading
from diagrambank_builder.pipeline.target import Written
from diagrambank_builder.sources.base import Gathered, SourcePdf
from diagrambank_common.errors import UserError
from diagrambank_release.duplicates.versions import title_of
from diagrambank_release.format.release import Release
from diagrambank_release.metadata.provenance import is_withdrawn
from diagrambank_release.reports.gains import Gain, gain_lines
from diagrambank_release.reports.overview import release_lines, sizes_of, tally


@dataclass
class Summary:
    out: Path
    papers: Counter[str] = field(default_factory=Counter)
    """This build's papers that were added, redone or already released, and those that it pruned."""
    skipped: list[dict[str, str]] = field(default_factory=list)
    problems: list[dict[str, Any]] = field(default_factory=list)
    """Figures and pages that were lost from this build's papers, by it or by an earlier one."""
    figureless: list[str] = field(default_factory=list)
    """PDFs just read in which no figure was found."""
    pruned: list[str] = field(default_factory=list)
    downloads: list[dict[str, Any]] = field(default_factory=list)
    """What each service listed, and the estimate for its PDFs."""
    unfetched: int = 0
    """Listed papers that the release lacks because their PDFs did not come."""
    superseded: dict[str, str] = field(default_factory=dict)
    """Papers that give way to a version from another source, with its id."""
    versions: dict[str, str] = field(default_factory=dict)
    """New PDFs that have the title of a released paper, with that paper's id."""
    renamed: dict[str, str] = field(default_factory=dict)
    """New PDFs whose stated id is another paper's, with the id that they got."""
    outranked: dict[str, list[str]] = field(default_factory=dict)
    """PDFs whose folder lists something else than an earlier correction, with those fields."""
    still_withheld: dict[str, str] = field(default_factory=dict)
    """Those of them that are listed under this open licence, which cannot undo an earlier withdrawal."""
    unversioned: list[str] = field(default_factory=list)
    """PDFs whose licence has no version, so that their images are withheld."""
    changes: list[Change] = field(default_factory=list)
    """In the columns of papers that were released already."""
    gains: list[Gain] = field(default_factory=list)
    earlier_scores: int = 0
    """Papers that keep the figures and scores of an earlier recipe."""
    judging: JudgeReport = field(default_factory=JudgeReport)
    guesses: Path | None = None
    release: Release | None = None
    """None after a dry run."""
    changed: bool = False
    shards_written: int = 0

    @classmethod
    def of(cls, gathered: Gathered, reading: Reading, intake: Intake, papers: Mapping[str, Row]) -> "Summary":
        skips = [*gathered.failed, *((_shown(pdf), skip) for pdf, skip in reading.skipped)]
        summary = cls(reading.job.options.out, skipped=[{"file": file, **vars(skip)} for file, skip in skips])
        if skips and not (intake.pdfs or gathered.relisted) and papers.keys() == reading.job.released.keys():
            raise UserError(f"no PDF could be read, so nothing was changed. {'; '.join(summary.skips()[:5])}")
        summary.downloads, summary.superseded = gathered.downloads, gathered.superseded
        summary.unfetched = sum(map(bool, gathered.unfetched.values()))
        summary.figureless = sorted(map(_shown, reading.figureless))
        summary.changes = changes(reading.job.released, papers)
        summary._count_papers(intake, papers, reading.job)
        summary._review_pdfs(intake, papers, reading.job)
        return summary

    def _count_papers(self, intake: Intake, papers: Mapping[str, Row], job: Job) -> None:
        for paper_id in (i for i in intake.papers if i not in self.superseded):
            if paper_id not in papers:
                self.papers["taken down earlier"] += 1
                continue
            outcome = "redone" if paper_id in job.released else "added"
            self.papers[outcome if paper_id in intake.fresh else "already released"] += 1
            file = _shown(intake.pdfs[paper_id]) if paper_id in intake.pdfs else paper_id
            for lost in papers[paper_id]["problems"] or ():
                self.problems.append({"file": file, "paper_id": paper_id, "detail": None, **lost})
        self.pruned = [
            f"{i} ({paper['title']})"
            for i, paper in job.released.items()
            if i not in papers and i not in self.superseded
        ]
        self.papers += Counter(pruned=len(self.pruned), superseded=len(self.superseded))
        self.earlier_scores = sum(not job.has_scored(paper) for paper in papers.values())

    def _review_pdfs(self, intake: Intake, papers: Mapping[str, Row], job: Job) -> None:
        """Note those whose id, fields, licence or title the user should look at."""
        for paper_id, pdf in intake.pdfs.items():
            if paper_id not in job.released and stated_id(pdf) not in (None, paper_id) and paper_id in papers:
                self.renamed[_shown(pdf)] = paper_id
            if fields := outranked(pdf, intake.papers[paper_id]):
                self.outranked[_shown(pdf)] = fields
            listed, policy = (pdf.listed or {}).get("license"), job.recipe.licenses
            if (
                "license" in fields
                and policy.permits(listed)
                and is_withdrawn(intake.papers[paper_id], policy)
            ):
                self.still_withheld[_shown(pdf)] = str(listed)
            elif paper_id in papers and (papers[paper_id]["license"] or "").endswith(UNVERSIONED):
                self.unversioned.append(_shown(pdf))
        if added := [i for i in intake.pdfs if i in papers and i not in job.released]:
            works = {
                title_of(paper): i for i, paper in job.released.items() if paper["title"] and i in papers
            }
            self.versions = {
                _shown(intake.pdfs[i]): works[work] for i in added if (work := title_of(papers[i])) in works
            }

    def skips(self) -> list[str]:
        return ["{file}: {reason} ({detail})".format(**skip) for skip in self.skipped]

    def add_release(self, written: Written) -> None:
        self.release, self.changed, self.shards_written, self.gains = written

    def as_json(self) -> dict[str, Any]:
        data = vars(self) | {
            "judging": vars(self.judging),
            "changes": [*map(vars, self.changes)],
            "gains": [*map(vars, self.gains)],
            "out": str(self.out),
            "guesses": self.guesses and str(self.guesses),
        }
        if self.release:
            manifest = self.release.manifest.as_dict()
            data["release"] = {
                "sha256": self.release.sha256,
                "kind": manifest["kind"],
                "counts": manifest["counts"],
                "configs": sizes_of(manifest),
            }
        return data

    def _repr_html_(self) -> str:
        return "<pre>{}</pre>".format(escape("\n".join(self.lines())))

    def lines(self) -> Iterator[str]:
        if outcomes := self.papers + Counter(skipped=len(self.skipped)):
            yield f"Papers{'' if self.release else ', were it not a dry run'}: {tally(outcomes)}."
        yield from (f"  skipped {skip}" for skip in self.skips())
        yield from (f"  pruned {paper}" for paper in self.pruned)
        if self.unfetched:
            yield f"  Incomplete: {self.unfetched:,} of the listed PDFs did not come. A rerun asks again"
        for paper_id, other in islice(self.superseded.items(), 20):
            yield f"  {paper_id} gives way to {other}, which is the same paper"
        for file, paper_id in self.versions.items():
            yield f"  {file} has the title of {paper_id}. Both stay, unless you --prune without one"
        for file, paper_id in self.renamed.items():
            yield f"  {file} is not the released paper that has its id, so it is added as {paper_id}"
        yield from self._outranked()
        if bare := self.figureless:
            yield f"  no figure was found in {_counted(bare)}"
        if self.unversioned:
            yield f"  a licence with no version withholds the images of {_counted(self.unversioned)}"
            yield "    Find the version at the publisher, and state it with --metadata."
        if self.problems:
            reasons = tally(Counter(problem["reason"] for problem in self.problems))
            yield f"  figures or pages lost from papers that were read: {reasons} (--json lists them)"
        if self.earlier_scores:
            yield f"  {self.earlier_scores:,} keep an earlier recipe's scores: --rescore, with their PDFs"
        yield from self._judges()
        if self.guesses:
            yield f"What was guessed is in {self.guesses}."
            yield "  To correct it, edit it (`unknown` removes a guess) and rerun with it as --metadata."
        yield from change_lines(self.changes)
        yield from gain_lines(self.gains)
        if release := self.release:
            wrote = self.changed or self.shards_written
            changed = f"shards written: {self.shards_written:,}" if wrote else "unchanged"
            yield f"Release: {self.out} ({release.manifest.kind}, {release.sha256[:12]}), {changed}."
            yield from release_lines(release)

    def _outranked(self) -> Iterator[str]:
        for file, fields in self.outranked.items():
            if kept := [name for name in fields if name != "license" or file not in self.still_withheld]:
                yield f"  {file} keeps its corrected {', '.join(kept)}, which only --metadata changes"
        for file, license in self.still_withheld.items():
            yield f"  {file} is listed as {license}, but an earlier statement still withholds its images"
        if self.still_withheld:
            yield "    No file beside the PDFs undoes that: state the licence with --metadata."

    def _judges(self) -> Iterator[str]:
        judging = self.judging
        if not (self.release or judging.figures) and (unread := sum(d["to_read"] for d in self.downloads)):
            yield f"Dry run, with nothing released: {unread:,} of the listed papers would be read."
        elif not self.release:
            calls = (
                f"{judging.fewest_calls:,} to {judging.most_calls:,} calls" if judging.figures else "no calls"
            )
            yield f"Dry run, with nothing released: {judging.figures:,} figures await judges, in {calls}."
        elif judging.figures:
            yield f"Judges: {judging.calls:,} calls about {judging.figures:,} figures."
        for reason, images in judging.unanswered.most_common():
            yield f"  no vote on {images:,}: {reason}"
        if judging.unanswered:
            yield "  They stay pending, or keep an earlier verdict. The same command asks again."


def _counted(files: list[str]) -> str:
    return f"{len(files):,}: {', '.join(files[:5])}{', …' * (len(files) > 5)}"


def _shown(pdf: SourcePdf) -> str:
    return str(pdf.path) if pdf.is_local else pdf.name
