"""What someone is looking for."""

import io
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from diagrambank_builder.extract.model import Settings, Skip
from diagrambank_release.errors import UserError
from diagrambank_release.files import sha256_of
from diagrambank_release.tables import read_text

MODES = ("fused", "hierarchical", "caption")
MAX_CHARACTERS, MAX_HITS = 20_000, 1_000
NOTHING_FOUND = "no diagram passes these filters: loosen or drop one"


@dataclass(frozen=True)
class Request:
    text: str = ""
    """What the diagram should show."""
    title: str = ""
    abstract: str = ""
    like: Path | bytes | None = None
    """A picture that hits should resemble."""
    like_figure: str | None = None
    """Or a figure of the release, by its id."""
    own: tuple[str, ...] = ()
    """The asker's own paper, by hash or title, which is left out if the release has it."""

    def __post_init__(self) -> None:
        for name in ("text", "title", "abstract"):
            if len(value := getattr(self, name)) > MAX_CHARACTERS:
                raise UserError(
                    f"a request's {name} may have {MAX_CHARACTERS:,} characters at most: shorten it"
                )
            # A terminal in another encoding gives lone surrogates, which tokenizers refuse.
            object.__setattr__(self, name, value.encode(errors="replace").decode().strip())

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.title or self.abstract or self.like is not None or self.like_figure)

    def check(self, mode: str, k: int) -> None:
        if self.is_empty:
            raise UserError(
                "the request is empty: say what the diagram should show, or give a paper or a picture"
            )
        if mode not in MODES:
            raise UserError(f"there is no mode {mode!r}: choose from {', '.join(MODES)}")
        if mode != "fused" and (self.like is not None or self.like_figure):
            raise UserError(f"the {mode} mode does not look at pictures: use the fused mode")
        if not 1 <= k <= MAX_HITS:
            raise UserError(f"a search gives from 1 to {MAX_HITS:,} hits, not {k}")

    def for_paper(self, pdf: Path | None) -> "Request":
        """With the title and abstract of a draft, where the request has none of its own."""
        if pdf is None:
            return self
        from diagrambank_builder.extract.reader import read_paper

        digest = sha256_of(pdf)
        if isinstance(paper := read_paper(pdf, Settings()), Skip):
            raise UserError(f"cannot read {pdf}: {paper.detail}")
        front = paper.front
        title, abstract = self.title or front.title or "", self.abstract or front.abstract or ""
        if not (title or abstract):
            raise UserError(f"found no title or abstract in {pdf}: give --title and --abstract")
        return replace(
            self, title=title, abstract=abstract[:MAX_CHARACTERS], own=(digest, front.title or title)
        )


def read_batch(path: Path, base: Request) -> list[Request]:
    """One request a line: all plain text, or all JSON with `query`, `title` or `abstract`."""
    text = read_text(path, 64 << 20)
    if re.match(r'\s*\[\s*["{]', text):
        raise UserError(f"{path} is a JSON array: write one request a line, with no brackets around them")
    # Beside JSON, a line of text is more likely a comment or a code fence than a request.
    fields = _fields if re.search(r'^[ \t]*{ *"', text, re.MULTILINE) else lambda line: {"text": line}
    requests = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line := line.strip():
            try:
                requests.append(replace(base, **fields(line)))
            except (ValueError, RecursionError, UserError) as error:
                raise UserError(f"{path} line {number}: {error}") from None
    if not requests:
        raise UserError(f"{path} holds no request: write one a line")
    return requests


def _fields(line: str) -> dict:
    if not line.startswith("{"):
        raise ValueError("it is not a JSON object, as other lines are")
    given = json.loads(line)
    fields = {
        "text" if name == "query" else name: given[name]
        for name in ("query", "title", "abstract")
        if given.get(name)
    }
    if not all(isinstance(value, str) for value in fields.values()) or not "".join(fields.values()).strip():
        raise ValueError("it needs a `query`, `title` or `abstract` that is text")
    return fields
