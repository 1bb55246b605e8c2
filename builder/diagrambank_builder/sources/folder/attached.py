"""Find the PDFs that a library's items are attached to, from the paths that another machine had."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from diagrambank_builder.metadata.exports import Item
from diagrambank_builder.sources.folder.file_names import Parts, path_parts
from diagrambank_builder.sources.folder.stores import STORES
from diagrambank_common.files.pdfs import Pdf

_DEEPEST = 32  # of a path's parts, the last that are compared


class _Claim(NamedTuple):
    item: Item
    place: int
    parts: Parts


@dataclass
class Attached:
    items: dict[Path, list[Item]] = field(default_factory=dict)
    """Those to which each PDF is attached."""
    rivals: dict[Path, list[list[_Claim]]] = field(default_factory=dict)
    """Where the paths leave a doubt. Many PDFs may share one list."""
    first: dict[Item, Path] = field(default_factory=dict)
    """Each item's first PDF that is at hand. Any other may be a supplement or another version."""

    def namesakes(self, path: Path) -> list[Item]:
        """The items to which this PDF may be attached."""
        return [claim.item for claims in self.rivals.get(path, ()) for claim in claims]


def attach(items: Sequence[Item], pdfs: Sequence[Pdf]) -> Attached:
    """A path and a PDF belong together if each ends more like the other than any rival does."""
    here = {pdf.path: _folded(str(pdf.path.absolute())) for pdf in pdfs}
    holders = Counter(key for parts in here.values() for keys in _known_as(parts) for key in keys)
    claims: dict[Parts, list[_Claim]] = defaultdict(list)
    for item in items:
        for place, parts in enumerate(map(_folded, item.paths)):
            if key := next(filter(holders.get, [*_endings(parts), _by_name(parts, _store(parts))]), None):
                claims[key].append(_Claim(item, place, parts))

    attached, places = Attached(), []
    for path, parts in here.items():
        keys = next(filter(None, ([key for key in keys if key in claims] for keys in _known_as(parts))), [])
        if any(holders[key] > 1 for key in keys):
            attached.rivals[path] = [claims[key] for key in keys]
        elif best := [claim for key in keys for claim in claims[key]]:
            if len({claim.item for claim in best}) > 1 and len({claim.parts for claim in best}) > 1:
                attached.rivals[path] = [best]
            else:
                attached.items[path] = [*dict.fromkeys(claim.item for claim in best)]
                places += [(claim.place, path, claim.item) for claim in best]
    for _, path, item in sorted(places, key=lambda place: place[:2]):
        attached.first.setdefault(item, path)
    return attached


def _known_as(parts: Parts) -> list[list[Parts]]:
    """The closest first. Its bare name is no match for a file that lay in another folder of its own store."""
    by_name = [_by_name(parts, store) for store in ("", *STORES) if not store or store != _store(parts)]
    return [*([ending] for ending in _endings(parts)), by_name]


def _endings(parts: Parts) -> list[Parts]:
    return [parts[start:] for start in range(len(parts) - 1)]


def _by_name(parts: Parts, store: str) -> Parts:
    return f"/{store}", parts[-1]  # no folder has such a name


def _store(parts: Parts) -> str:
    return parts[-3] if len(parts) > 2 and re.fullmatch(STORES.get(parts[-3], ""), parts[-2], re.I) else ""


def _folded(path: str) -> Parts:
    """BibTeX loses a name's braces and its double spaces."""
    return path_parts(" ".join(re.sub("[{}]", "", path).split()))[-_DEEPEST:]
