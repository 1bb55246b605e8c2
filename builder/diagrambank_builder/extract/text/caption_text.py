"""A caption as a prompt. Imported captions come this way too, so it needs no PyMuPDF."""

from diagrambank_builder.extract.pdf.labels import read_label


def without_label(caption: str) -> str:
    return label.rest if (label := read_label(caption)) else caption
