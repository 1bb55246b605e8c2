"""Open a PDF, or say why not."""

from pathlib import Path

import pymupdf

from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_builder.extract.pdf.page import PDF_ERRORS


def open_pdf(path: Path, settings: Settings) -> pymupdf.Document | Skip:
    # MuPDF would print a line for each flaw that it mends.
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.reset_mupdf_warnings()
    try:
        if not path.is_file():
            return Skip("unreadable", "it is not a regular file")
        if (size := path.stat().st_size) > settings.max_bytes:
            return Skip("too_large", f"it has {size:,} bytes, and the limit is {settings.max_bytes:,}")
        data = path.read_bytes()
    except OSError as error:
        return Skip("unreadable", error.strerror or str(error))
    if not data:
        return Skip("empty", "the file has no bytes")
    if b"%PDF-" not in data[:1024]:
        web = b"<html" in data[:1024].lower()
        return Skip("not_a_pdf", "it is a web page: download it again" if web else "it has no PDF header")
    try:
        document = pymupdf.open(stream=data, filetype="pdf")
        if document.needs_pass:
            return Skip("encrypted", "it needs a password: save a copy without one")
        pages = document.page_count
    except PDF_ERRORS as error:
        return Skip("corrupt", f"it cannot be parsed ({error})")
    if (document.is_repaired and data.rfind(b"%%EOF") < data.rfind(b"endobj")) or b"%%EOF" not in data:
        return Skip("corrupt", "it is cut short: download it again")
    if not pages:
        return Skip("corrupt" if document.is_repaired else "empty", "it has no pages")
    if pages > settings.max_pages:
        return Skip("too_many_pages", f"it has {pages:,} pages, and the limit is {settings.max_pages:,}")
    return document
