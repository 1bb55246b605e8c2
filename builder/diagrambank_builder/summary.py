"""What a build did, as data and as the lines that close it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from diagrambank import Row, configs, layout
from diagrambank_builder.cascade.run import Hearing
from diagrambank_builder.intake import Intake
from diagrambank_builder.job import Job
from diagrambank_builder.sources.incoming import Arrivals, Incoming
from diagrambank_release.folder import Release
from diagrambank_release.gate import RESTRICTIONS

_LICENCE_MENDS = (
    "Add --private to keep every image for your own use, "
    "or give the licences that you know with --license or a `license` column in papers.csv."
)
NO_LICENCE = (
    "None of these papers is known to have a licence that lets its images be published. Unless a PDF "
    f"states one, the rows will be link-only, with captions but no images. {_LICENCE_MENDS}"
)


@dataclass
class Summary:
    out: Path
    papers: Counter[str] = field(default_factory=Counter)
    """This build's papers that were added, redone or already released, and those that it pruned."""
    skipped: list[dict[str, str]] = field(default_factory=list)
    problems: list[dict[str, Any]] = field(default_factory=list)
    """Figures and pages that were lost from the papers just added."""
    earlier_scores: int = 0
    """Papers that keep the figures and scores of an earlier recipe."""
    hearing: Hearing = field(default_factory=Hearing)
    guesses: Path | None = None
    release: Release | None = None
    """None after a dry run."""
    changed: bool = False
    shards_written: int = 0

    def took_in(self, arrivals: Arrivals, intake: Intake, papers: Mapping[str, Row], job: Job) -> None:
        skips = [*arrivals.failed, *((_shown(pdf), skip) for pdf, skip in intake.skipped)]
        self.skipped = [{"file": file, **vars(skip)} for file, skip in skips]
        for paper_id in intake.papers:
            outcome = "redone" if paper_id in job.released else "added"
            outcome = outcome if paper_id in intake.fresh else "already released"
            self.papers[outcome if paper_id in papers else "taken down earlier"] += 1
        for paper_id, pdf in intake.pdfs.items():
            if paper_id in intake.fresh and paper_id in papers:
                self.problems += [{"file": _shown(pdf), **lost} for lost in papers[paper_id]["problems"]]
        self.papers += Counter(pruned=len(job.released.keys() - papers.keys()))
        self.earlier_scores = sum(not job.has_scored(paper) for paper in papers.values())

    def skips(self) -> list[str]:
        return ["{file}: {reason} ({detail})".format(**skip) for skip in self.skipped]

    def released(self, release: Release, before: Release | None) -> None:
        self.release, self.changed = release, not before or before.sha256 != release.sha256
        kept = {shard.path for shard in before.manifest.shards} if before else set()
        self.shards_written = len({shard.path for shard in release.manifest.shards} - kept)

    def as_json(self) -> dict[str, Any]:
        data = vars(self) | {
            "hearing": vars(self.hearing),
            "out": str(self.out),
            "guesses": self.guesses and str(self.guesses),
        }
        if self.release:
            manifest = self.release.manifest.as_dict()
            data["release"] = {
                "sha256": self.release.sha256,
                "kind": manifest["kind"],
                "counts": manifest["counts"],
                "configs": _sizes(manifest),
            }
        return data

    def lines(self) -> Iterator[str]:
        if outcomes := self.papers + Counter(skipped=len(self.skipped)):
            yield f"Papers: {_tally(outcomes)}."
        yield from (f"  skipped {skip}" for skip in self.skips())
        if self.problems:
            reasons = _tally(Counter(problem["reason"] for problem in self.problems))
            yield f"  figures or pages lost from papers that were read: {reasons} (--json lists them)"
        if self.earlier_scores:
            yield f"  {self.earlier_scores:,} keep an earlier recipe's scores: --rescore, with their PDFs"
        yield from self._judges()
        if self.release:
            yield from self._release(self.release)

    def _judges(self) -> Iterator[str]:
        hearing = self.hearing
        if not self.release:
            calls = (
                f"{hearing.fewest_calls:,} to {hearing.most_calls:,} calls" if hearing.figures else "no calls"
            )
            yield f"Dry run, with nothing released: {hearing.figures:,} figures await judges, in {calls}."
        elif hearing.figures:
            yield f"Judges: {hearing.calls:,} calls about {hearing.figures:,} figures."
        for reason, images in hearing.unanswered.most_common():
            yield f"  no vote on {images:,}: {reason}"
        if hearing.unanswered:
            yield "  They stay pending, or keep an earlier verdict. The same command asks again."

    def _release(self, release: Release) -> Iterator[str]:
        manifest, counts = release.manifest.as_dict(), release.manifest.counts
        changed = f"shards written: {self.shards_written:,}" if self.changed else "unchanged"
        yield f"Release: {self.out} ({manifest['kind']}, {release.sha256[:12]}), {changed}."
        yield f"  papers: {counts.papers:,}; figures: {counts.figures:,} ({_tally(Counter(counts.fates))})"
        sizes = _sizes(manifest)
        for name, splits in sizes.items():
            yield f"  {name:<22} " + ", ".join(f"{split} {rows:,}" for split, rows in splits.items())
        if missing := sorted({*configs(manifest), "temporal"} - sizes.keys()):
            yield f"  left out, for want of rows or of both a train and a test side: {', '.join(missing)}"
        if manifest["kind"] == "private":
            yield "  It is private: it holds every image, whatever the licence, so do not share it."
        elif counts.restrictions:
            for reason, rows in counts.restrictions.items():
                yield f"  link-only, with no image: {rows:,}, because {RESTRICTIONS[reason]}"
            if manifest["kind"] == "public":
                yield f"  {_LICENCE_MENDS}"
        if unseen := counts.images_not_at_hand:
            yield f"  link-only for want of a copy of the image: {unseen:,}; `hydrate` can fill those in"
        if manifest["incomplete"]:
            yield f"  not offered, as imports lack the dropped figures: {', '.join(manifest['incomplete'])}"
        if self.guesses:
            yield f"Guesses from the PDFs are in {self.guesses}: correct it and pass it as --metadata."
        if "cascade_release" in sizes:
            yield f'Load it with: datasets.load_dataset("{self.out.as_posix()}", "cascade_release")'


def _shown(pdf: Incoming) -> str:
    return pdf.name if pdf.version else str(pdf.path)


def _sizes(manifest: Row) -> dict[str, dict[str, int]]:
    return {
        name: {split: sum(shard["rows"] for shard in shards) for split, shards in splits.items()}
        for name, splits in layout(manifest).items()
    }


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.most_common())
