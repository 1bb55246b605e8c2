"""Match the PDFs that a user already has to papers, so that they need no download."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from diagrambank_builder.sources.openreview.notes import Submission
from diagrambank_builder.sources.openreview.pdfs.cache import MAX_PDF_BYTES, holds_pdf, sha1_at, stated_hash
from diagrambank_common.files.pdfs import find_pdfs


class LocalPdfs:
    """A file with the stated hash is the paper's current PDF. One with only its name may be an older one."""

    def __init__(self, papers: Sequence[Submission], have: Sequence[Path]) -> None:
        by_hash: dict[str | None, Path] = {}
        by_name: dict[str | None, dict[str, Path]] = defaultdict(dict)
        for path in (pdf.path for pdf in find_pdfs(have)):
            if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= MAX_PDF_BYTES:
                sha1 = sha1_at(path)
                by_hash.setdefault(sha1, path)
                by_name[path.stem].setdefault(sha1, path)

        self.certain: dict[str, Path] = {}
        self.doubtful: dict[str, Path] = {}
        """Right in name, but not in hash."""
        self.prove_hashes = False
        for paper in papers:
            digest = stated_hash(paper)
            files = {
                sha: path
                for name in (digest, paper.id, *paper.aliases)
                for sha, path in by_name[name].items()
            }
            if digest in by_hash:
                self.certain[paper.id], self.prove_hashes = by_hash[digest], True
            elif len(whole := [path for path in files.values() if holds_pdf(path, paper)]) == 1:
                (self.doubtful if digest else self.certain)[paper.id] = whole[0]
