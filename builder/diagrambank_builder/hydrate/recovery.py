"""Recover released figures into the work store, and remember where each one is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path

from more_itertools import map_reduce

from diagrambank import Row
from diagrambank_builder.executors.local import Executor
from diagrambank_builder.extract.crops import Crops, crops_entry
from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_builder.extract.stage import crops_of, extract_all
from diagrambank_builder.hydrate.matching import BY_BOX, BY_CAPTION, Rule, match
from diagrambank_builder.hydrate.pdfs import PdfFinder
from diagrambank_builder.hydrate.redraw import Redrawing, redraw
from diagrambank_builder.sources.base import SourcePdf
from diagrambank_builder.sources.published.location import Location, locate
from diagrambank_builder.sources.published.records import read_papers
from diagrambank_builder.sources.published.tarballs import store_images
from diagrambank_builder.store import Store, key_of
from diagrambank_builder.vector.model import Limits
from diagrambank_builder.vector.stage import PaperTask, Vectors, vectorize_papers, vectors_entry, with_vectors
from diagrambank_common.files.archive import Archive
from diagrambank_common.files.atomic import sha256_of
from diagrambank_common.progress import Progress
from diagrambank_release.duplicates.near_duplicates import FINGERPRINT_COLUMNS
from diagrambank_release.format.release import Release
from diagrambank_release.metadata.addresses import masked

IMAGE_COLUMNS = (*FINGERPRINT_COLUMNS, "image_size", "pixels_sha256")
_SOUGHT = ("figure_id", "paper_id", "figure_number", "figure_caption", "page", "bbox", "form", *IMAGE_COLUMNS)
_NOT_FOUND = "no image there has its number and caption"


@dataclass
class Recovery:
    release: Release
    store: Store
    executor: Executor
    progress: Progress
    wanted: dict[str, list[Row]] = field(default_factory=dict)
    """The figures still to find, by paper."""
    found: dict[str, tuple[Archive, int]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    """Why a paper's figures were not all found."""
    changed: set[str] = field(default_factory=set)
    """Papers whose PDF is no longer the one that was released."""
    pdfs: dict[str, SourcePdf] = field(default_factory=dict)
    vectors: dict[str, Archive] = field(default_factory=dict)

    def want(self, wanted: Callable[[Row], bool]) -> None:
        rows = self.release.candidates([*_SOUGHT, "link_only", "restriction"]).to_pylist()
        sought = (row for row in rows if row["restriction"] != "taken_down" and wanted(row))
        self.wanted = dict(map_reduce(sought, lambda row: row["paper_id"]))

    def recover(self, finder: PdfFinder, tarballs: str | None) -> None:
        """The user's own PDFs come first, for their exact pixels. Downloads come last, for their cost."""
        at_hand = finder.in_folders(self._papers())
        drawn = [row for rows in self.wanted.values() for row in rows if row["form"]]
        self._from_pdfs(() if finder.dry_run else at_hand.items())
        if tarballs and finder.dry_run:
            finder.note(f"Papers to look for in the tarballs: {len(self.wanted):,}.")
        elif tarballs:
            for fault in self._from_tarballs(locate(tarballs)):
                finder.note(f"Skipped the rest of {fault}.")
        else:
            self._from_pdfs(finder.elsewhere([p for i, p in self._papers().items() if i not in at_hand]))
        self._vectorize(drawn)

    def _vectorize(self, figures: Sequence[Row]) -> None:
        """Those that were released with a vector form get it again, from wherever their crop was found."""
        tasks, crops = {}, self.crops(figures)
        for paper_id, rows in map_reduce(figures, itemgetter("paper_id")).items():
            found = [
                row | crops[row["figure_id"]] for row in rows if crops.get(row["figure_id"], {}).get("bbox")
            ]
            if found and (pdf := self.pdfs.get(paper_id)):
                tasks[paper_id] = PaperTask(
                    pdf.path, pdf.sha256, found, self._settings(paper_id).dpi, self._limits(paper_id)
                )
        keys = vectorize_papers(tasks, self.store, self.executor, self.progress)
        self.vectors = {paper_id: vectors_entry(self.store, key) for paper_id, key in keys.items()}

    def _papers(self) -> dict[str, Row]:
        return {paper_id: self.release.papers[paper_id] for paper_id in self.wanted}

    def _from_tarballs(self, at: Location) -> list[str]:
        ours = {self.release.papers[paper_id]["platform_id"]: paper_id for paper_id in self.wanted}
        years = {self.release.papers[paper_id]["year"] for paper_id in self.wanted}
        published = read_papers(at.rows, lambda record: record.year in years)
        papers = {
            ours[name]: paper for paper in published for name in (paper.id, *paper.aliases) if name in ours
        }
        faults = store_images([*papers.values()], at, self.store, self.executor, self.progress)
        for paper_id, paper in papers.items():
            self._match(paper_id, crops_entry(self.store, paper.key), BY_CAPTION)
        return faults

    def _from_pdfs(self, pdfs: Iterable[tuple[str, Path | Skip]]) -> None:
        total, redrawings = len(self.wanted), {}
        settings = {paper_id: self._settings(paper_id) for paper_id in self.wanted}
        waiting = self._readable(pdfs)
        # Nearly always there is one dpi, and then PDFs are read while others still download.
        groups = (
            {next(iter(settings.values())): waiting}
            if len({*settings.values()}) == 1
            else map_reduce(waiting, lambda pdf: settings[pdf.name])
        )
        for used, group in groups.items():
            for pdf, result in extract_all(group, used, self.store, self.executor, retry=False):
                paper_id, entry = pdf.name, crops_of(pdf, used, self.store)
                self.pdfs[paper_id] = pdf
                released_hash = self.release.papers[paper_id]["pdf_sha256"]
                if released_hash not in (None, pdf.sha256):
                    self.changed.add(paper_id)
                self._match(paper_id, entry, BY_BOX if released_hash == pdf.sha256 else BY_CAPTION)
                if isinstance(result, Skip):
                    self.failures[paper_id] = f"{result.reason} ({result.detail})"
                if released_hash == pdf.sha256 and (rest := self.wanted.get(paper_id)):
                    boxes = tuple((row["page"], tuple(row["bbox"])) for row in rest)
                    entry = crops_entry(self.store, key_of(pdf.sha256, boxes, used.dpi))
                    redrawings[Redrawing(pdf.path, boxes, used, entry)] = paper_id
                self.progress("recover", total - len(self.wanted), total)
        for job, _ in self.executor.run(redraw, redrawings, Settings.max_seconds):
            self._match(redrawings[job], job.entry, BY_BOX)

    def crops(self, figures: Sequence[Row]) -> dict[str, Row]:
        """The columns of those of these figures that were found, by id."""
        crops: dict[str, Row] = {}
        found = (row for row in figures if row["figure_id"] in self.found)
        groups = map_reduce(found, lambda row: (row["paper_id"], self.found[row["figure_id"]][0]))
        for (paper_id, entry), rows in groups.items():
            stored, ids = _figures_in(entry), [row["figure_id"] for row in rows]
            own: Iterable[Row] = [stored[self.found[figure_id][1]] for figure_id in ids]
            if paper_id in self.vectors and (vectors := self.vectors[paper_id].read(Vectors)):
                own = with_vectors(own, vectors)
            crops |= zip(ids, map(masked, own), strict=True)
        return crops

    def archives(self) -> dict[str, list[Archive]]:
        owners = self.release.rows(self.found, ["paper_id"])
        pairs = dict.fromkeys((owners[i]["paper_id"], archive) for i, (archive, _) in self.found.items())
        return map_reduce([*pairs, *self.vectors.items()], itemgetter(0), itemgetter(1))

    def missing(self) -> Iterator[Row]:
        for paper_id, rows in sorted(self.wanted.items()):
            figures, title = [row["figure_id"] for row in rows], self.release.papers[paper_id]["title"]
            yield {
                "paper_id": paper_id,
                "title": title,
                "figures": figures,
                "reason": self.failures.get(paper_id, _NOT_FOUND),
            }

    def _settings(self, paper_id: str) -> Settings:
        # Only resolutions are the release's to choose. The limits are ours.
        return Settings(dpi=self._recipe(paper_id)["extract"]["dpi"])

    def _limits(self, paper_id: str) -> Limits:
        vector = self._recipe(paper_id).get("vector", {})
        return Limits(**{name: vector[name] for name in ("picture_dpi", "picture_pixels") if name in vector})

    def _recipe(self, paper_id: str) -> Row:
        return self.release.manifest.recipes[self.release.papers[paper_id]["recipe"]]

    def _readable(self, pdfs: Iterable[tuple[str, Path | Skip]]) -> Iterator[SourcePdf]:
        for paper_id, pdf in pdfs:
            if isinstance(pdf, Skip):
                self.failures[paper_id] = f"{pdf.reason} ({pdf.detail})"
            else:
                yield SourcePdf(pdf, paper_id, sha256_of(pdf), None)

    def _match(self, paper_id: str, entry: Archive, rules: Sequence[Rule]) -> None:
        crops, rows = _figures_in(entry), self.wanted.pop(paper_id, [])
        for figure_id, at in match(rows, [dict.fromkeys(_SOUGHT) | crop for crop in crops], rules).items():
            if "stored_as" in crops[at]:
                self.found[figure_id] = entry, at
        if rest := [row for row in rows if row["figure_id"] not in self.found]:
            self.wanted[paper_id] = rest


def _figures_in(entry: Archive) -> list[Row]:
    return (entry.read(Crops) or Crops([])).figures
