"""Match the PDFs that a user already has to papers, so that they need no download."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from diagrambank_builder.sources.downloads.cache import MAX_PDF_BYTES, sha1_at
from diagrambank_builder.sources.openreview.notes import Submission
from diagrambank_builder.sources.openreview.pdfs.hashes import holds_pdf, stated_hash
from diagrambank_common.files.pdfs import find_pdfs


class LocalPdfs:
    """A file is matched by the hash in the paper's note, and by its name only if the note states none."""

    def __init__(self, papers: Sequence[Submission], have: Sequence[Path]) -> None:
        by_hash: dict[str | None, Path] = {}
        by_name: dict[str | None, dict[str, Path]] = defaultdict(dict)
        for path in (pdf.path for pdf in find_pdfs(have)):
            if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= MAX_PDF_BYTES:
                sha1 = sha1_at(path)
                by_hash.setdefault(sha1, path)
                by_name[path.stem].setdefault(sha1, path)

        self.current: dict[str, Path] = {}
        self.outdated: dict[str, Path] = {}
        """Right in name, but not in hash."""
        for paper in papers:
            digest = stated_hash(paper)
            named = {sha: path for name in (paper.id, *paper.aliases) for sha, path in by_name[name].items()}
            if digest in by_hash:
                self.current[paper.id] = by_hash[digest]
            elif len(whole := [path for path in named.values() if holds_pdf(path, paper)]) == 1:
                (self.outdated if digest else self.current)[paper.id] = whole[0]
