"""The sources besides folders. A new one is a folder beside these, and a line here."""

from diagrambank_builder.sources.base import Source
from diagrambank_builder.sources.openreview.source import OpenReviewSource

SOURCES: list[type[Source]] = [OpenReviewSource]
