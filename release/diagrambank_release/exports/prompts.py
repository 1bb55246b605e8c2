"""What a paper says about a figure, from whichever columns a row's release had."""

from diagrambank import Row


def caption_of(row: Row) -> str:
    return row["caption_text"] or row["figure_caption"] or ""


def description_of(row: Row, text: str = "section") -> str:
    """The caption comes last, so that it stands beside the answer and outlasts a cut from the left."""
    paragraphs = "\n\n".join(row["figure_context"] or ())
    said = {"section": row["section_text"] or paragraphs, "paragraphs": paragraphs, "caption": ""}[text]
    parts = {"Paper": row["title"], "Text": said, "Caption": caption_of(row)}
    return "\n\n".join(f"{name}: {part}" for name, part in parts.items() if part)
