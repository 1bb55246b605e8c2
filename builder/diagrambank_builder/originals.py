"""Figures as they were cropped, for commands that need images that a release does not hold."""

from pathlib import Path

from diagrambank_builder.figures import originals_in
from diagrambank_builder.store import Store
from diagrambank_release.contents import Originals


def stored_originals(work: Path) -> Originals:
    return lambda paper, figures: originals_in(Store(work), paper, figures) if paper["extraction"] else {}
