"""The paths of an item's attachments, as each reference manager lists them."""

import re

from diagrambank_builder.metadata.bib import plain

# A name may hold `; ` itself, so one path ends only at its extension, or where the next begins.
_BETWEEN_PATHS = re.compile(r"(?:(?<=\.pdf)|(?<=\.html)); *|; (?=[a-z]:[\\/]|[\\/~])", re.IGNORECASE)
_ATTACHMENT = re.compile(r"(?:\\.|[^;])+")
_PART = re.compile(r"(?:^|:)((?:\\.|[^:])*)")
_LATEX_GROUP = re.compile(r"\{\\(?:[^{}]|\{[^{}]*\})+\}")


def in_csv(cell: str) -> list[str]:
    """Zotero joins absolute paths with `; `, and escapes nothing."""
    return [path for path in _BETWEEN_PATHS.split(cell) if path.lower().endswith(".pdf")]


def in_bibtex(field: str) -> list[str]:
    """Each is `path` or `description:path:type`. Some versions of Better BibTeX leave a lone one as it is."""
    text = _LATEX_GROUP.sub(lambda group: plain(group[0]), field.replace(r"$\backslash$", "\\"))  # Mendeley
    paths = [path for attachment in _ATTACHMENT.findall(text) if (path := _pdf_in(attachment))]
    return [*paths, field] if field and len(paths) < 2 else paths


def _pdf_in(attachment: str) -> str | None:
    first, *others = (re.sub(r"\\([\\:;$_%&#])", r"\1", part).strip() for part in _PART.findall(attachment))
    # The description may end in .pdf too, and JabRef adds the link that the file came from.
    return next((part for part in others[:2] or [first] if part.lower().endswith(".pdf")), None)
