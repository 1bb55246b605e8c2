"""The files that describe a release and are made from its rows."""

from collections.abc import Sequence

from diagrambank import Row
from diagrambank_release.bibtex import bibliography
from diagrambank_release.draft import Draft
from diagrambank_release.folder import Release
from diagrambank_release.manifest import Manifest


def furnish(draft: Draft, staged: Release, rows: Sequence[Row]) -> Manifest:
    """The manifest of `staged`, with these files added. `rows` are its figures as `plan` settled them."""
    references = bibliography(paper["bibtex"] for paper in staged.papers.values())
    files = {"references": draft.put("references.bib", references.encode())}
    return staged.manifest.model_copy(update={"files": staged.manifest.files | files})
