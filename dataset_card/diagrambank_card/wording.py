"""Numbers and text as the card and its plots print them."""

import re
from typing import Any

from markupsafe import Markup

from diagrambank import Row


def interval(share: Row | None, places: int = 1) -> str:
    """`93.7% [90.1, 97.2]`, from an audit's `estimate`, `low` and `high`."""
    if share is None:
        return "not measured"
    estimate = "unknown" if share["estimate"] is None else f"{share['estimate']:.{places}%}"
    return f"{estimate} [{100 * share['low']:.{places}f}, {100 * share['high']:.{places}f}]"


def one_line(value: Any) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return "".join(filter(str.isprintable, " ".join(str(value).split())))


def as_markdown_text(value: Any) -> str:
    """Whatever a template prints stays text: no Markdown, HTML or table syntax gets through."""
    if isinstance(value, Markup):
        return value
    return re.sub(r"[\\`*\[\]<>|&#!~$]|\b_|_\b", r"\\\g<0>", one_line(value))


def paragraphs(text: str | None) -> list[str]:
    return [part for part in re.split(r"\n\s*\n", text or "") if part.strip()]
