"""Turn the published dataset into a release."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from diagrambank import Row, slug
from diagrambank_builder.executors.local import LocalExecutor, cores
from diagrambank_builder.extract.crops import Crops, crops_entry
from diagrambank_builder.pipeline.figures.rows import archives_of, figure_rows
from diagrambank_builder.pipeline.summary import Summary
from diagrambank_builder.pipeline.target import Target
from diagrambank_builder.recipe import resolve
from diagrambank_builder.sources.openreview.account import logged_in
from diagrambank_builder.sources.openreview.client import OpenReview
from diagrambank_builder.sources.published.location import locate
from diagrambank_builder.sources.published.records import RECIPE, Paper, Record, read_papers
from diagrambank_builder.sources.published.tarballs import store_images
from diagrambank_builder.store import Store
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Note, Progress, quiet, silent
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns
from diagrambank_release.licensing.decisions import WORK, Decisions
from diagrambank_release.metadata.provenance import described, guesses_of, listed_of, new_paper
from diagrambank_release.write.inputs import ReleaseInputs

IMPORTED = "imported"
_NO_LOGIN = (
    "The published dataset records no licences, so its rows will be link-only. Log in to OpenReview "
    "(OPENREVIEW_USERNAME, OPENREVIEW_PASSWORD) to look them up, or add --private to keep every image. "
    "--no-images spares reading them."
)


@dataclass(frozen=True)
class Options:
    """The arguments of `diagrambank import`, under the same names."""

    source: str
    out: Path = Path("diagrambank")
    work: Path = WORK
    recipe: str | Path | None = None
    venue: Sequence[str] = ()
    year: Sequence[int] = ()
    private: bool = False
    no_images: bool = False
    workers: int = field(default_factory=cores)

    def wants(self, record: Record) -> bool:
        right_venue = not self.venue or slug(record.venue) in map(slug, self.venue)
        return right_venue and (not self.year or record.year in self.year)


def import_published(options: Options, progress: Progress = silent, note: Note = quiet) -> Summary:
    store, summary = Store(options.work), Summary(options.out)
    with store.held(options.out):
        target = Target(Release.at(options.out))
        kind, recipe = target.kind(options.private), resolve(options.recipe, target.manifest)
        at = locate(options.source)
        if not (published := read_papers(at.rows, options.wants)):
            raise UserError(f"{at.rows} has no rows of that venue and year")
        # A paper that was harvested or rescored since has better rows than these.
        ours = {
            p[name]
            for p in target.papers.values()
            if p["recipe"] != IMPORTED
            for name in ("paper_id", "platform_id")
        }
        new = [paper for paper in published if ours.isdisjoint([paper.id, *paper.aliases])]
        if not logged_in() and kind == "public":
            note(_NO_LOGIN)
        licenses = _licenses(new, store, progress, note) if logged_in() else {}
        papers = {paper.id: _row(paper, target.papers.get(paper.id), licenses) for paper in new}

        # Images that will be withheld are read too: their fingerprints find their copies in other papers.
        if not options.no_images:
            for fault in store_images(new, at, store, LocalExecutor(options.workers), progress):
                note(f"Skipped the rest of {fault}. Run this again once it is whole.")

        # With no images at hand, a paper that is released keeps its rows, which may have theirs.
        renewed = [p for p in new if p.id not in target.papers or crops_entry(store, p.key).path.exists()]
        settings, papers = target.settings(kind, recipe, {IMPORTED: RECIPE}), {**target.papers, **papers}
        decisions = Decisions.load(store.folder, options.out)
        papers |= decisions.withdrawals(papers, settings, arriving=papers.keys() - target.papers.keys())
        if decisions.takedowns_beyond(settings):
            figures = pa.Table.from_pylist([*_figures(renewed, store)], takedowns.SCHEMA)
            settings = decisions.with_takedowns(settings, figures, papers)
        contents = ReleaseInputs(
            settings=settings,
            papers=papers,
            renewed=[paper.id for paper in renewed],
            figures=_figures(renewed, store),
            archives=archives_of(papers, store),
        )
        summary.add_release(target.write(options.out, contents, store, decisions))
        added = len(papers.keys() - target.papers.keys())
        summary.papers = +Counter({"added": added, "already released": len(published) - added})
        summary.papers += Counter({"listed twice and merged": sum(len(paper.aliases) for paper in published)})
        return summary


def _licenses(papers: Sequence[Paper], store: Store, progress: Progress, note: Note) -> dict[str, Row]:
    with OpenReview(store.folder, note, progress) as openreview:
        notes = openreview.lookup(
            {paper.id: (paper.stated["venue"], paper.stated["year"]) for paper in papers}
        )
    return {paper_id: _license_and_status(found.stated) for paper_id, found in notes.items()}


def _license_and_status(note: Row) -> Row:
    """What OpenReview knows better than the dataset: the licence, and that a paper was withdrawn since."""
    status = ("decision", "decision_text") if note["decision"] == "withdrawn" else ()
    return {name: note.get(name) for name in ("license", *status)}


def _row(paper: Paper, released: Row | None, licenses: Mapping[str, Row]) -> Row:
    before = (released or new_paper(paper.id)) | {
        "imported": True,
        "source": "openreview",
        "recipe": IMPORTED,
        "extraction": paper.key,
    }
    return described(
        before, guesses_of(before), paper.stated | listed_of(before) | licenses.get(paper.id, {})
    )


def _figures(papers: Sequence[Paper], store: Store) -> Iterator[Row]:
    for paper in papers:
        stored = crops_entry(store, paper.key).read(Crops)
        crops = stored.figures if stored else paper.figures
        yield from figure_rows(paper.id, (crop | row for crop, row in zip(crops, paper.figures, strict=True)))
