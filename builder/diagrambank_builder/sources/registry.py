"""The sources besides folders. A new one is a folder beside these, and a line here."""

from pathlib import Path

from diagrambank_builder.sources.acl.source import AclSource
from diagrambank_builder.sources.arxiv.source import ArxivSource
from diagrambank_builder.sources.base import Source
from diagrambank_builder.sources.openreview.source import OpenReviewSource
from diagrambank_builder.sources.openreview.venues import is_described
from diagrambank_builder.sources.pmlr.source import PmlrSource

# The first that matches an argument takes it. OpenReview matches any VENUE:YEAR.
SOURCES: list[type[Source]] = [AclSource, PmlrSource, ArxivSource, OpenReviewSource]


def source_of(argument: str, venues: Path | None = None) -> type[Source] | None:
    """A venue in the user's own file is on OpenReview, even if another source has one of that name."""
    if venues and is_described(argument, venues):
        return OpenReviewSource
    return next((source for source in SOURCES if source.matches(argument)), None)
