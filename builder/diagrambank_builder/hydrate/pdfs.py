"""The PDFs of released papers: from the user's folders, from their source, or by their links."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from more_itertools import map_reduce

from diagrambank import Row
from diagrambank_builder.executors.local import Executor
from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_builder.extract.stage import extract_all
from diagrambank_builder.hydrate.links import fetch_pdf
from diagrambank_builder.sources.base import Source, SourceContext
from diagrambank_builder.sources.folder.source import read_folders
from diagrambank_builder.sources.registry import SOURCES
from diagrambank_builder.store import Store, key_of
from diagrambank_common.progress import Note, Progress, quiet
from diagrambank_release.duplicates.versions import PAPER_IDS, title_of
from diagrambank_release.licensing.takedowns import file_safe


@dataclass(frozen=True)
class PdfFinder:
    folders: Sequence[Path]
    store: Store
    executor: Executor
    progress: Progress
    note: Note
    dry_run: bool = False

    def elsewhere(self, rest: Sequence[Row]) -> Iterator[tuple[str, Path | Skip]]:
        """Each paper's id with its PDF, as they are downloaded."""
        hosted = map_reduce(rest, lambda paper: next((s for s in SOURCES if s.hosts(paper)), None))
        if linked := hosted.pop(None, []):
            self.note(f"PDFs to fetch by their links: {len(linked):,}.")
        yield from ((paper["paper_id"], self._by_link(paper)) for paper in linked if not self.dry_run)
        for kind in filter(None, hosted):
            with kind(SourceContext(self.store.folder, self.note, self.progress)) as source:
                yield from self._from_source(source, hosted[kind])

    def _from_source(self, source: Source, papers: Sequence[Row]) -> Iterator[tuple[str, Path | Skip]]:
        found = source.look_up(papers)
        self.note(f"From {source.platform}, {source.estimate([*found.values()])}")
        if self.dry_run:
            return
        ids = map_reduce(
            papers,
            lambda p: found[p["platform_id"]].id if p["platform_id"] in found else None,
            itemgetter("paper_id"),
        )
        yield from ((i, Skip("gone", f"{source.platform} no longer shows it")) for i in ids.get(None, ()))
        yield from ((i, pdf) for listed, pdf in source.fetch([*found.values()]) for i in ids[listed.id])

    def _by_link(self, paper: Row) -> Path | Skip:
        if not paper["source_url"]:
            return Skip("no_link", "the release has no link to it: give its PDF with --pdfs")
        path = self.store.entry("downloads", key_of(paper["source_url"], paper["pdf_sha256"])).path
        return fetch_pdf(
            paper["source_url"], path.with_suffix(".pdf"), self.store.scratch, paper["pdf_sha256"]
        )

    def in_folders(self, papers: Mapping[str, Row]) -> dict[str, Path]:
        """A PDF is known by its hash, else by an id in its name or its row, else by its title."""
        if not (self.folders and papers):
            return {}
        pdfs = list(read_folders(self.folders, None, quiet).pdfs)
        by_hash = {pdf.sha256: pdf.path for pdf in pdfs}
        found = {
            i: by_hash[paper["pdf_sha256"]] for i, paper in papers.items() if paper["pdf_sha256"] in by_hash
        }
        by_id = {file_safe(name): pdf.path for pdf in pdfs for name in (pdf.path.stem, *_ids(pdf.columns))}
        named = {i: by_id[name] for i, paper in papers.items() for name in _ids(paper) if name in by_id}
        found = named | found
        if found.keys() == papers.keys():
            return found
        used = set(found.values())
        read = extract_all(
            [pdf for pdf in pdfs if pdf.path not in used], Settings(), self.store, self.executor, False
        )
        titles = sorted(
            (title_of(vars(result.front)), pdf.path) for pdf, result in read if not isinstance(result, Skip)
        )
        by_title = {title: path for title, path in titles if title}
        return {
            i: by_title[title] for i, paper in papers.items() if (title := title_of(paper)) in by_title
        } | found


def _ids(paper: Row) -> list[str]:
    return [file_safe(paper[name]) for name in PAPER_IDS if paper.get(name)]
