"""OpenReview as a source."""

from collections.abc import Generator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.sources.base import Listing, Source
from diagrambank_builder.sources.openreview.venues import is_venue, venue_years

if TYPE_CHECKING:
    from diagrambank_builder.sources.openreview.client import OpenReview
    from diagrambank_builder.sources.openreview.notes import Submission
    from diagrambank_builder.sources.openreview.pdfs.downloads import Estimate


class OpenReviewSource(Source):
    platform, example = "OpenReview", "ICLR:2025"

    @staticmethod
    def matches(argument: str) -> bool:
        return is_venue(argument)

    @cached_property
    def _client(self) -> "OpenReview":
        from diagrambank_builder.sources.openreview.client import OpenReview  # slow to import

        return self.enter_context(OpenReview(self.context.work, self.context.note, self.context.progress))

    def list_papers(self, arguments: Sequence[str]) -> Listing:
        years = venue_years(arguments, self.context.venues)
        found = self._client.papers(years, self.context.rejected)
        return Listing(found.wanted, [*found.others.values()], [(year.venue, year.year) for year in years])

    def fetch(
        self, papers: Sequence["Submission"]
    ) -> Generator[tuple["Submission", Path | Skip], None, None]:
        return self._client.download(papers, self.context.own_pdfs)

    @staticmethod
    def link(paper_id: str) -> str:
        return f"https://openreview.net/forum?id={paper_id}"

    def look_up(self, released: Sequence[dict[str, Any]]) -> dict[str, "Submission"]:
        return self._client.lookup(
            {
                p["platform_id"]: (p["venue"], p["year"]) if p["venue"] and p["year"] else None
                for p in released
            }
        )

    def estimate(self, papers: Sequence["Submission"]) -> "Estimate":
        return self._client.estimate(papers, self.context.own_pdfs)
