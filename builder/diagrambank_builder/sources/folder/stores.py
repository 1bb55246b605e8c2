"""Zotero's folders of attachments. Their export lies beside them, and so above the folder that is named."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from diagrambank_builder.metadata.sidecars import sidecars_in
from diagrambank_common.files.pdfs import Pdf

# Zotero gives each attachment a folder: `storage/KEY/`, or `files/NUMBER/` in an export.
STORES = {"storage": "[A-Z0-9]{8}", "files": r"\d+"}


def folders_above(pdfs: Sequence[Pdf]) -> set[Path]:
    """Those from the named folder up to the one that holds Zotero's, for PDFs that lie in it."""
    is_zoteros, found = cache(_is_zoteros), set[Path]()
    for folder, depth in {(pdf.path.parent, pdf.name.count("/")) for pdf in pdfs}:
        # A link may lead to the store, or be the store.
        for home in (folder.absolute(), folder.resolve()) if depth < 2 else ():
            store = home.parent
            if store.name in STORES and re.fullmatch(STORES[store.name], home.name) and is_zoteros(store):
                found.update(above.resolve() for above in home.parents[depth:2])
    return found


def _is_zoteros(store: Path) -> bool:
    """Anyone may have a `files/2024/`, so a file beside it has to name it."""
    return os.access(store.parent, os.R_OK) and (
        store.name == "storage"
        or any(re.search(rb"\bfiles[/\\]+\d", path.read_bytes()) for path in sidecars_in(store.parent))
    )
