"""Look papers up in their libraries, once their first pages have been read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from diagrambank import Row
from diagrambank_builder.metadata.rights import only_withholding, outranking
from diagrambank_builder.metadata.sidecars import NAMES
from diagrambank_builder.sources.base import Lookup, SourcePdf
from diagrambank_builder.sources.folder.library import Library
from diagrambank_release.duplicates.versions import PAPER_IDS
from diagrambank_release.metadata.provenance import with_platform


@dataclass(frozen=True)
class LibraryLookup(Lookup):
    beside: Sequence[Library] = ()
    """The libraries that lie in the PDFs' folders."""
    correcting: Sequence[Library] = ()
    """The one that is given as --metadata."""
    copies: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    """Where each PDF lies, by its hash."""

    def may_say_more(self, pdf: SourcePdf) -> bool:
        paths = self.copies.get(pdf.sha256, ())
        return any(library.may_say_more(paths) for library in (*self.beside, *self.correcting))

    def completed(self, pdf: SourcePdf, read: Row) -> SourcePdf:
        """The PDF with what the libraries say of a paper whose first page says this."""
        paths = self.copies.get(pdf.sha256, ())

        def added(stated: Row, libraries: Sequence[Library]) -> Row:
            for library in (library for library in libraries if library.may_say_more(paths)):
                found = library.about(read | pdf.columns, paths)
                if pdf.columns and "license" not in found:  # a notice may go by the page's own title
                    found |= only_withholding(library.about(read, paths))
                stated = outranking(stated, found)
            return stated

        has_id = any(map(with_platform(pdf.columns).get, PAPER_IDS))
        return replace(
            pdf,
            listed=added(pdf.listed or {}, self.beside) or pdf.listed,
            corrections=added(pdf.corrections, self.correcting),
            id_claim=pdf.id_claim if has_id else "none",  # the page may have been misread
        )

    def notes(self) -> Iterator[str]:
        """Once every paper has been looked up. A file that was meant for these PDFs must match one."""
        libraries = {library.path.resolve(): library for library in (*self.beside, *self.correcting)}
        for library in libraries.values():
            library.check(must_match=library in self.correcting or library.path.name.lower() in NAMES)
            yield from library.notes()
