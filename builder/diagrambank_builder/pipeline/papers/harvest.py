"""From the services' listings to PDFs: download what is new, and notice what has changed."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from diagrambank import Row, sha256
from diagrambank_builder.extract.model import Skip
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.sources.base import Gathered, ListedPaper, Listing, Source, SourcePdf
from diagrambank_builder.sources.precedence import are_different_papers, gives_way, superseded
from diagrambank_common.files.atomic import sha256_of
from diagrambank_release.metadata.provenance import listed_of, new_paper

Pdfs = Generator[SourcePdf, None, None]


def harvest(listings: Mapping[Source, Listing], gathered: Gathered, job: Job) -> Iterator[Pdfs]:
    """Each service's PDFs, those of proceedings first and preprints last."""
    sources = sorted(listings, key=lambda s: (s.publishes != "proceedings", s.publishes == "preprints"))
    harvests = [Harvest.of(source, listings[source], gathered, job) for source in sources]
    arriving = {
        each.name(p): each.row(p) for each in harvests for p in each.taken if p.id not in each.released
    }
    for name, other in superseded({**job.released, **arriving}).items():
        if name in arriving:
            gathered.left_out[name] = arriving[name]
            gathered.named.add(other)
    holders = {paper["pdf_sha256"]: paper for paper in job.released.values()} if harvests else {}
    for each in harvests:
        each.note_changes()
        yield each.downloaded(each.planned(), holders)


@dataclass(frozen=True)
class Harvest:
    source: Source
    listing: Listing
    released: dict[str, Row]
    """By their ids in the listing."""
    gathered: Gathered
    job: Job

    @classmethod
    def of(cls, source: Source, listing: Listing, gathered: Gathered, job: Job) -> "Harvest":
        hosted = {paper["platform_id"]: paper for paper in job.released.values() if source.hosts(paper)}
        released = {
            paper.id: hosted[name]
            for paper in (*listing.wanted, *listing.others)
            for name in reversed((paper.id, *paper.aliases))
            if name in hosted
        }
        return cls(source, listing, released, gathered, job)

    @property
    def taken(self) -> Sequence[ListedPaper]:
        return self.listing.wanted[: self.job.options.limit]

    def name(self, paper: ListedPaper) -> str:
        return f"{self.source.platform} {paper.id}"

    def listed(self, paper: ListedPaper) -> Row:
        link = self.source.link(paper.id)
        return {"platform": self.source.platform, "platform_id": paper.id, "source_url": link} | paper.stated

    def row(self, paper: ListedPaper) -> Row:
        return new_paper(paper.id) | self.listed(paper) | {"source": self.source.platform.lower()}

    def note_changes(self) -> None:
        source, gathered, note = self.source, self.gathered, self.job.note
        for listed in (*self.listing.wanted, *self.listing.others):
            if paper := self.released.get(listed.id):
                gathered.relisted[paper["paper_id"]] = self._relisted(listed, paper)
                gathered.named.add(paper["paper_id"])
                for change in self._changes(listed, paper):
                    note(f"{paper['paper_id']} ({paper['title']}) {change}.")
        for paper in filter(source.hosts, self.job.released.values()):
            is_due = (paper["venue"], paper["year"]) in self.listing.covers
            if is_due and paper["paper_id"] not in gathered.named:
                note(f"{paper['paper_id']} ({paper['title']}) is no longer listed; `takedown` removes it.")

    def _changes(self, listed: ListedPaper, paper: Row) -> Iterator[str]:
        decision = listed.stated.get("decision")
        if self.source.publishes and decision == "withdrawn":
            if paper["decision"] != decision:
                ending = f"{listed.stated['decision_text']} on {self.source.platform}"
                yield f"has been {ending}, so it moves to the config `rejected`; `takedown` removes it"
            return
        if decision != paper["decision"]:
            yield f"was {paper['decision'] or 'undecided'}, and is now {decision or 'undecided'}"
        if paper["source_version"] not in (None, listed.version):
            yield "has a new PDF"

    def _relisted(self, listed: ListedPaper, paper: Row) -> Row:
        """What the listing says of the PDF that was released, which need not be the latest."""
        now = self.listed(listed)
        if self.source.publishes == "preprints" and listed.version != paper["source_version"]:
            return listed_of(paper) | {
                name: now[name] for name in ("decision", "decision_text") if name in now
            }
        if self.source.publishes == "proceedings" and paper["license_source"] == "pdf":
            now.pop("license", None)
        return now

    def planned(self) -> list[ListedPaper]:
        """The papers to fetch, once the user has heard what that takes."""
        gathered, platform, count = self.gathered, self.source.platform, len(self.listing.wanted)
        new = [p for p in self.taken if self._needs_pdf(p) and self.name(p) not in gathered.left_out]
        gathered.unfetched |= dict.fromkeys(map(self._key, (*self.listing.others, *self.taken)))
        gathered.licenses |= {paper.stated.get("license") for paper in new}
        estimate = self.source.estimate(new)
        gathered.downloads.append(
            {"source": platform, "listed": count, "to_read": len(new), **vars(estimate)}
        )
        self.job.note(f"Papers listed on {platform}: {count:,}. To be read: {len(new):,}. {estimate}")
        new = [] if self.job.options.dry_run else new
        gathered.expected += len(new)
        return new

    def _needs_pdf(self, listed: ListedPaper) -> bool:
        paper = self.released.get(listed.id)
        if not paper or self.job.options.rescore:
            return True
        return not (paper["imported"] or paper["source_version"] == listed.version)

    def _key(self, paper: ListedPaper) -> str:
        return sha256(self.name(paper).encode())

    def downloaded(self, papers: Sequence[ListedPaper], holders: dict[str, Row]) -> Pdfs:
        """`holders` has the paper of each PDF so far, by its hash."""
        with closing(self.source.fetch(papers)) as downloads:
            for paper, path in downloads:
                if isinstance(path, Skip):
                    self._failed(paper, path)
                    continue
                self.gathered.unfetched[self._key(paper)] = None
                digest, row = sha256_of(path), self.row(paper)
                holder = holders.get(digest, row)
                if are_different_papers(row, holder):
                    # It would lend its credit and its licence to the other paper's figures.
                    self._failed(paper, Skip("same_pdf", f"it is the PDF of {holder['paper_id']}"))
                elif gives_way(row, holder):
                    self.gathered.superseded[self.name(paper)] = holder["paper_id"]
                    self.gathered.named.add(holder["paper_id"])
                else:
                    holders[digest] = row
                    known = (
                        {"paper_id": self.released[paper.id]["paper_id"]} if paper.id in self.released else {}
                    )
                    yield SourcePdf(
                        *(path, paper.id, digest, self.listed(paper) | known),
                        presumed_license=self.source.publishes == "proceedings",
                        source=row["source"],
                        version=paper.version,
                    )

    def _failed(self, paper: ListedPaper, skip: Skip) -> None:
        self.gathered.failed.append((paper.id, skip))
        self.gathered.unfetched[self._key(paper)] = skip.reason
