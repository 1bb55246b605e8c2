"""Read the files that describe a build's papers, and find the paper that each of their rows is about."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from diagrambank import Row
from diagrambank_builder.metadata.exports import is_export, read_export
from diagrambank_builder.metadata.fields import ALIASES, Metadata, parse_metadata
from diagrambank_builder.metadata.rights import RIGHTS, outranking
from diagrambank_builder.metadata.sidecars import (
    UNREAD,
    may_be_passed_over,
    read_rows,
    sidecars_in,
    unread_exports_in,
)
from diagrambank_builder.sources.base import IdClaim
from diagrambank_builder.sources.folder.file_names import PdfIndex
from diagrambank_builder.sources.folder.library import Library
from diagrambank_common.errors import UserError
from diagrambank_common.files.pdfs import Pdf
from diagrambank_common.files.tables import Line
from diagrambank_common.progress import Note
from diagrambank_release.duplicates.versions import PAPER_IDS
from diagrambank_release.metadata.provenance import with_platform

_KNOWN_COLUMNS = {*Metadata.model_fields, *ALIASES, *RIGHTS, "file", "pdf_sha256", "guessed"}


class Statement(NamedTuple):
    about: Path | str
    """A PDF, or the id of a released paper."""
    fields: Row
    claim: IdClaim = "sole"
    is_guesses: bool = False


@dataclass
class Statements:
    """What some files say. The one that is read first outranks the others."""

    note: Note
    released: Mapping[str, Row] | None = None
    """For --metadata, whose rows may name these by `paper_id`."""
    fields: dict[Path | str, Row] = field(default_factory=dict)
    claims: dict[Path | str, IdClaim] = field(default_factory=dict)
    guesses: set[Path | str] = field(default_factory=set)
    libraries: list[Library] = field(default_factory=list)

    def read_folder(self, folder: Path, hash_of: Callable[[Path], str], below: Sequence[Pdf] = ()) -> None:
        """`below` are the build's PDFs, if this folder lies above the one that was named."""
        for path in unread_exports_in(folder):
            self.note(f"{path} {UNREAD}.")
        if sidecars := sidecars_in(folder):
            index = PdfIndex([folder], hash_of, below)
            for sidecar in sidecars:
                if below:
                    self.note(f"{sidecar} lies above these PDFs in Zotero's folder, so it is read too.")
                self.read(sidecar, index)

    def read(self, path: Path, index: PdfIndex) -> None:
        statements = self._export(path, index) if is_export(path) else self._table(path, index)
        for about, fields, claim, is_guesses in statements:
            self.fields[about] = outranking(self.fields.get(about, {}), fields)
            if any(map(with_platform(fields).get, PAPER_IDS)):
                self.claims.setdefault(about, claim)
            if is_guesses:
                self.guesses.add(about)

    def _export(self, path: Path, index: PdfIndex) -> Iterator[Statement]:
        try:
            items = read_export(path)
        except UserError as error:
            if self.released is not None or not may_be_passed_over(path):
                raise
            self.note(f"{error}. It states no rights, and is passed over.")
            return
        self.libraries.append(library := Library(path, items, index.pdfs))
        for pdf, fields, is_first in library.stated():
            yield Statement(pdf, fields, "first" if is_first else "none")
        for item in items if self.released else ():
            if item not in library.used and item.cells.get("paper_id") and self._has(item.fields["paper_id"]):
                library.used.add(item)
                yield Statement(item.fields["paper_id"], item.fields)

    def _has(self, paper_id: str | None) -> bool:
        return paper_id in (self.released or ())

    def _table(self, path: Path, index: PdfIndex) -> Iterator[Statement]:
        seen: dict[Path | str, tuple[str, Row]] = {}
        unknown: set[str] = set()
        for line in read_rows(path):
            if "as_written" in line.cells:
                raise UserError(
                    f"{path} holds an earlier version's guesses, whose cells may be out of date: keep only "
                    "the cells that you corrected, and remove the column as_written"
                )
            about, fields = self._named_by(line, index), parse_metadata(line.cells, line.where)
            where, earlier = seen.setdefault(about, (line.where, fields))
            if earlier != fields:
                name = about.name if isinstance(about, Path) else about
                raise UserError(f"{line.where} and {where} disagree about {name}: keep one")
            unknown |= line.cells.keys() - _KNOWN_COLUMNS
            yield Statement(about, fields, is_guesses="guessed" in line.cells)
        if unknown:
            self.note(f"{path}: ignored the columns {', '.join(sorted(unknown))}, which are no paper column.")

    def _named_by(self, line: Line, index: PdfIndex) -> Path | str:
        paper_id = str(line.cells.get("paper_id") or "").strip()
        if self.released is None or (index.pdfs and (line.cells.get("file") or not paper_id)):
            return index.named_by(line)
        if "guessed" in line.cells:
            raise UserError(
                f"{line.where} holds guesses, which are compared with the PDFs: name their folder"
            )
        if not paper_id:
            raise UserError(
                f"{line.where} has no `paper_id`: give a released paper's, or name the PDFs' folder"
            )
        if not self._has(paper_id):
            raise UserError(
                f"{line.where} names {paper_id}, which is no paper of the release: correct its `paper_id`, "
                "or give its PDF as `file`"
            )
        return paper_id
