"""What a reference manager's export says of each PDF: by its path, or else by what its first page says."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from pathlib import Path
from textwrap import shorten

from diagrambank import Row
from diagrambank_builder.extract.model import UNVERSIONED
from diagrambank_builder.metadata.exports import Item
from diagrambank_builder.metadata.rights import outranking, withholds
from diagrambank_builder.sources.folder.attached import attach
from diagrambank_common.errors import UserError
from diagrambank_common.files.pdfs import Pdf
from diagrambank_release.duplicates.versions import (
    DISTINCTIVE_TITLE,
    ids_of,
    is_same_work,
    may_be_one_person,
    surname_of,
    title_of,
)
from diagrambank_release.metadata.provenance import new_paper, with_platform

_BLANK = new_paper("")
_UNCLEAR = "items whose rights notice withholds their images, as it names no licence with its version"
_REMEDIES = {_UNCLEAR: " Only a licence that you state with --metadata lifts that."}


class Library:
    """It lists far more than the folder holds, so an item with no PDF is no fault."""

    def __init__(self, path: Path, items: Sequence[Item], pdfs: Sequence[Pdf]) -> None:
        self.path, self.items = path, items
        self.pdfs = {pdf.path for pdf in pdfs}
        self.attached = attach(items, pdfs)
        self.used = set(self.attached.first)
        self._withholding = [item for item in items if withholds(item.rights)]
        self._unlicensed: dict[Item, None] = {}

    def stated(self) -> Iterator[tuple[Path, Row, bool]]:
        """Each attached PDF with its columns, and whether it is its item's first."""
        for path, items in self.attached.items.items():
            is_first = any(self.attached.first[item] == path for item in items)
            yield path, _merged(item.fields for item in items), is_first

    def may_say_more(self, paths: Sequence[Path]) -> bool:
        """Whether it is worth asking about this PDF once it has been read. `paths` are its copies."""
        if self.pdfs.isdisjoint(paths):
            return False
        if own := self._own(paths):
            return len(self._withholding) > sum(withholds(item.rights) for item in own)
        return bool(self._withholding) or len(self.attached.first) < len(self.items)

    def about(self, known: Row, paths: Sequence[Path] = ()) -> Row:
        """What the items that are not attached to this paper say of it. Any doubt gives no open licence."""
        paper, own = _BLANK | with_platform(known) | {"pdf_sha256": "its own"}, self._own(paths)
        found = dict.fromkeys(item for key in _keys(paper) for item in self._index.get(key, ()))
        found = {item: None for item in found if item not in own and is_same_work(_as_paper(item), paper)}
        certain = [item for item in found if _is_certain(_as_paper(item), paper)]
        likely = [item for item in found if item not in certain and _has_title(_as_paper(item), paper)]
        describing = [item for item in certain or likely if not own and item not in self.attached.first]

        said = [item.fields if item in certain else _without_open_licence(item) for item in describing]
        self._unlicensed |= {i: None for i in describing if i not in certain and not withholds(i.rights)}
        # A notice that may be another version's yields only to one that is known to be this version's.
        doubtful = [*found]
        if not (own or describing):
            doubtful += [item for path in paths for item in self.attached.namesakes(path)]
        is_settled = any(item.rights for item in (*own, *describing) if item in (*own, *certain))
        withholding = [item for item in (certain if is_settled else doubtful) if withholds(item.rights)]
        self.used.update(describing, withholding)
        return _merged([*said, *(item.rights for item in withholding)])

    def check(self, must_match: bool) -> None:
        """Once every paper has been looked up. An item with nothing to know it by was written by hand."""
        if must_match and not self.used:
            raise UserError(
                f"no entry of {self.path} matches a paper by its file, key, DOI, arXiv id or title: "
                "give each a `file` field that names its PDF"
            )
        for item in self._withholding:
            if item not in self.used and not item.identity:
                raise UserError(f"{item.where} withholds images, but matches no PDF: correct or remove it")

    def notes(self) -> Iterator[str]:
        """What the user should know of it, once every paper has been looked up."""
        used = [item for item in self.items if item in self.used]
        unused = [item for item in self.items if item not in self.used]
        groups = {
            "items that match no paper here": [item for item in unused if not withholds(item.rights)],
            "items whose rights notice would withhold images, but which match no paper here": [
                item for item in unused if withholds(item.rights)
            ],
            _UNCLEAR: [item for item in used if item.rights and _is_unclear(item.rights["license"])],
            "items whose open licence is not applied, as only the title matches (attach the PDF to them)": [
                item for item in self._unlicensed if item.rights
            ],
        }
        for name in sorted({name for item in used for name in item.faulty}):
            groups[f"items whose {name} is not understood, and is left out"] = [
                item for item in used if name in item.faulty
            ]
        for what, items in groups.items():
            if items:
                names = ", ".join(map(self._name, items[:5])) + ", …" * (len(items) > 5)
                yield f"{self.path}: {what}: {len(items):,} ({names}).{_REMEDIES.get(what, '')}"

    def _name(self, item: Item) -> str:
        place, title = item.where.removeprefix(f"{self.path} "), item.identity.get("title")
        return f"{place} “{shorten(title, 60, placeholder='…')}”" if title else place

    def _own(self, paths: Sequence[Path]) -> list[Item]:
        return [*dict.fromkeys(item for path in paths for item in self.attached.items.get(path, ()))]

    @cached_property
    def _index(self) -> dict[str, list[Item]]:
        """A notice is also found by its first author, since the page's title may differ or be misread."""
        index = defaultdict(list)
        for item in self.items:
            if withholds(item.rights) or item not in self.attached.first:
                for key in _keys(_as_paper(item) if withholds(item.rights) else _BLANK | item.identity):
                    index[key].append(item)
        return index


def _keys(paper: Row) -> list[str]:
    names = {"title": title_of(paper), "by": surname_of(paper)}
    return [*ids_of(paper), *(f"{kind} {name}" for kind, name in names.items() if name)]


def _as_paper(item: Item) -> Row:
    return _BLANK | with_platform(item.fields)


def _is_certain(item: Row, paper: Row) -> bool:
    """A preprint and its published version have one title, but neither one id nor one licence."""
    ours, theirs = {*ids_of(item)}, {*ids_of(paper)}
    return bool(ours & theirs) if ours or theirs else _has_title(item, paper)


def _has_title(item: Row, paper: Row) -> bool:
    title, surnames = title_of(item), (surname_of(item), surname_of(paper))
    return title == title_of(paper) != "" and (
        len(title) >= DISTINCTIVE_TITLE or may_be_one_person(*surnames)
    )


def _without_open_licence(item: Item) -> Row:
    return {name: value for name, value in item.fields.items() if name != "license" or withholds(item.rights)}


def _is_unclear(license: str | None) -> bool:
    return license is None or license.endswith(UNVERSIONED)


def _merged(statements: Iterable[Row]) -> Row:
    return reduce(outranking, statements, {})
