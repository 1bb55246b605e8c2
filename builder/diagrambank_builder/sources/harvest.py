"""Bring OpenReview's papers to a build: download what is new, and notice what has changed."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain

from diagrambank import Row
from diagrambank_builder.extract.model import Skip
from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.sources.base import Listings, SourcePdf
from diagrambank_builder.sources.openreview.client import OpenReview, Submission
from diagrambank_builder.sources.openreview.venues import VenueYear
from diagrambank_common.files.atomic import sha256_of


@contextmanager
def harvesting(years: Sequence[VenueYear], arrivals: Listings, job: Job) -> Iterator[None]:
    """Add these venue-years to `arrivals`. Downloads run until the context ends."""
    options = job.options
    released = {
        paper["platform_id"]: paper for paper in job.released.values() if paper["platform"] == "OpenReview"
    }
    with OpenReview(job.store.folder, job.note, job.progress) as openreview:
        listing = openreview.papers(years, options.rejected)
        _report_changes([*listing.wanted, *listing.others.values()], years, released, arrivals, job)
        new = [
            s
            for s in listing.wanted[: options.limit]
            if _needs_pdf(s, released_as(s, released), options.rescore)
        ]
        arrivals.licenses |= {submission.stated.get("license") for submission in new}
        cost = openreview.estimate(new, options.pdfs)
        job.note(f"Papers listed on OpenReview: {len(listing.wanted):,}. To be read: {len(new):,}. {cost}")
        new = [] if options.dry_run else new

        def downloaded() -> Generator[SourcePdf, None, None]:
            with closing(openreview.download(new, options.pdfs)) as downloads:
                for submission, pdf in downloads:
                    if isinstance(pdf, Skip):
                        arrivals.failed.append((submission.id, pdf))
                        continue
                    known = released_as(submission, released)
                    stated = submission.stated | ({"paper_id": known["paper_id"]} if known else {})
                    yield SourcePdf(pdf, submission.id, sha256_of(pdf), stated, version=submission.version)

        with closing(downloaded()) as pdfs:
            arrivals.pdfs, arrivals.expected = chain(arrivals.pdfs, pdfs), arrivals.expected + len(new)
            yield


def released_as(submission: Submission, released: Mapping[str, Row]) -> Row | None:
    return next((released[name] for name in (submission.id, *submission.aliases) if name in released), None)


def _needs_pdf(submission: Submission, paper: Row | None, rescore: bool) -> bool:
    return not paper or rescore or not (paper["imported"] or paper["source_version"] == submission.version)


def _report_changes(
    listed: Sequence[Submission],
    years: Sequence[VenueYear],
    released: Mapping[str, Row],
    arrivals: Listings,
    job: Job,
) -> None:
    for submission in listed:
        if not (paper := released_as(submission, released)):
            continue
        arrivals.restated[paper["paper_id"]] = submission.stated
        arrivals.named.add(paper["paper_id"])
        name = f"{paper['paper_id']} ({paper['title']})"
        if (decision := submission.stated.get("decision")) != paper["decision"]:
            job.note(f"{name} was {paper['decision'] or 'undecided'}, and is now {decision or 'undecided'}.")
        if paper["source_version"] not in (None, submission.version):
            job.note(f"{name} has a new PDF.")
    harvested = {(year.venue, year.year) for year in years}
    for paper in released.values():
        if (paper["venue"], paper["year"]) in harvested and paper["paper_id"] not in arrivals.named:
            job.note(f"{paper['paper_id']} ({paper['title']}) is no longer listed; `takedown` removes it.")
