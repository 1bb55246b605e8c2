"""What someone is looking for."""

from dataclasses import dataclass, replace
from pathlib import Path

from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of
from diagrambank_search.pictures import Source

MODES = ("fused", "hierarchical", "caption")
MAX_CHARACTERS, MAX_HITS = 20_000, 1_000
NOTHING_FOUND = "no diagram passes these filters: loosen or drop one"
NOTHING_FITS = "Nothing in this release fits that request. These diagrams are only the nearest."


@dataclass(frozen=True)
class Request:
    text: str = ""
    """What the diagram should show."""
    title: str = ""
    abstract: str = ""
    like: Source | None = None
    """A picture that hits should resemble."""
    like_figure: str | None = None
    """Or a figure of the release, by its id."""
    own: tuple[str, ...] = ()
    """The asker's own paper, by hash or title, which is left out if the release has it."""

    def __post_init__(self) -> None:
        for name in ("text", "title", "abstract"):
            if len(value := getattr(self, name) or "") > MAX_CHARACTERS:
                raise UserError(
                    f"a request's {name} may have {MAX_CHARACTERS:,} characters at most: shorten it"
                )
            # A terminal in another encoding gives lone surrogates, which tokenizers refuse.
            object.__setattr__(self, name, value.encode(errors="replace").decode().strip())

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.title or self.abstract or self.has_likeness)

    @property
    def has_likeness(self) -> bool:
        return self.like is not None or bool(self.like_figure)

    def check(self, mode: str, k: int) -> None:
        if self.is_empty:
            raise UserError(
                "the request is empty: say what the diagram should show, or give a paper or a picture"
            )
        if mode not in MODES:
            raise UserError(f"there is no mode {mode!r}: choose from {', '.join(MODES)}")
        if mode != "fused" and self.has_likeness:
            raise UserError(f"the {mode} mode does not look at pictures: use the fused mode")
        if not 1 <= k <= MAX_HITS:
            raise UserError(f"a search gives from 1 to {MAX_HITS:,} hits, not {k}")

    def for_paper(self, pdf: Path | None) -> "Request":
        """With the title and abstract of a draft, where the request has none of its own."""
        if pdf is None:
            return self
        from diagrambank_builder.extract.model import Settings, Skip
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
