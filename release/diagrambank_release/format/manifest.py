"""`manifest.json`: what a release holds and how it was made. `manifests/` has its JSON Schema."""

import json
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from diagrambank import FORMAT, Cell, checked_years, sha256
from diagrambank_release.metadata.policy import LicensePolicy

Kind = Literal["public", "private", "sample"]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Years = Annotated[dict[Literal["validation", "test"], tuple[int, int]], BeforeValidator(checked_years)]


class ShardKey(NamedTuple):
    """Which rows belong in a shard."""

    stem: str
    """Its path without the hash."""
    cell: Cell | None
    recipe: str
    prefix: str


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class File(Strict):
    path: str
    sha256: Sha256
    bytes: int


class ShardCell(Strict):
    venue: str | None
    year: int | None
    kept: bool
    rejected: bool
    band: Literal["high", "medium", "low", "rescued"]
    role: Literal["train", "validation"] | None


class Shard(File):
    kind: str
    """`candidates`, or the heavy column's kind, such as `images`."""
    rows: int
    images: int
    graphs: int | None = None
    """Rows that have one. Null on a shard that is older than this count."""
    cell: ShardCell | None
    """What its rows share, which settles the splits that it is in. Null on a `candidates` shard."""
    recipe: str
    prefix: str
    """It holds the papers whose id's SHA-256 starts with these bits. Empty unless the size cap split it."""
    contents: Sha256
    """A hash of its rows, by which a later build knows that it need not be rewritten."""

    @property
    def key(self) -> ShardKey:
        cell = Cell(**dict(self.cell)) if self.cell else None
        return ShardKey(self.path.rpartition("-")[0], cell, self.recipe, self.prefix)


def hash_bits(paper_id: str) -> str:
    return f"{int(sha256(paper_id.encode()), 16):0256b}"


class Counts(Strict):
    papers: int
    figures: int
    fates: dict[str, int]
    """Figures that are kept, dropped or pending."""
    paths: dict[str, int]
    """Figures by cascade path."""
    licenses: dict[str, int]
    """Papers by licence."""
    restrictions: dict[str, int]
    """Rows of the image views whose image may not be published, by reason."""
    images_not_at_hand: int = 0
    """Rows of the image views that are link-only though this release might hold their image."""
    problems: dict[str, int]
    """Figures and pages that extraction lost from papers that it read, by reason."""
    vector_problems: dict[str, int] = {}
    """Kept figures that have no vector form, by reason."""


class Fingerprint(Strict):
    image_hash: str
    image_signature: Annotated[str, Field(pattern="^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/=]{4})?$")] | None = None
    width: int
    height: int


class Takedown(Strict):
    target: str
    removes: Literal["images", "rows"]
    reason: str
    ids: tuple[str, ...]
    """Hashes of every id that the paper had, and of its PDF's hash. Its title and author are hashed too."""
    title: str | None
    first_author: str | None
    figure: str | None
    """The end of the figure's id, or null for the whole paper."""
    fingerprints: tuple[Fingerprint, ...]
    spares: tuple[str, ...] = ()
    """Near-identical figures of earlier papers, which are the originals."""


class About(Strict):
    """A recipe's `[card]` table, all of it plain text."""

    title: Annotated[str, Field(pattern=r"\S", max_length=200)] = "DiagramBank"
    maintainer: Annotated[str, Field(max_length=500)] | None = None
    introduction: Annotated[str, Field(max_length=20_000)] | None = None


class ReleaseSettings(Strict):
    """The choices that a release carries from one build to the next."""

    kind: Kind
    recipe: str | None
    """The recipe that the next build inherits. A release that was only imported has none."""
    recipes: dict[str, dict[str, Any]]
    """Resolved recipes by id, model revisions included."""
    licenses: LicensePolicy = LicensePolicy()
    temporal: Years | None = None
    about: About = About()
    overrules: dict[str, Literal["kept", "dropped"]] = {}
    """A maintainer's verdicts, by figure id."""
    takedowns: list[Takedown] = []
    originals: dict[str, tuple[str, ...]] = {}
    """Figures that a maintainer has restored as no copies, each with the takedowns that had caught it."""
    withdrawn: dict[str, str | None] = {}
    """The withdrawn licences of pruned papers, by hashes of their PDFs and ids, in case they come back."""
    skipped: dict[Sha256, str] = {}
    """PDFs that gave no paper, by hash, with the reason. One that did not come has its name's hash."""
    copy_of: Sha256 | None = None
    """The release that `hydrate` made this one from, so long as no paper has been added since."""
    audit: dict[str, Any] | None = None

    def revised(self, **changes: Any) -> "ReleaseSettings":
        return ReleaseSettings(
            **{name: getattr(self, name) for name in ReleaseSettings.model_fields} | changes
        )


class Manifest(ReleaseSettings):
    format: int = FORMAT
    precision: dict[str, list[str]]
    """The arithmetic that the encoder ran in, by recipe id."""
    venues: dict[str, str]
    """Venue names by slug."""
    incomplete: list[str]
    """The views that are not offered, because imported papers come with their kept figures alone."""
    counts: Counts
    files: dict[str, File]
    """`papers` has each paper's BibTeX, source link, licence and PDF hash."""
    shards: list[Shard]
    card: dict[str, Any] = {}
    """What the card shows that only the rows can tell, such as its examples' credits."""

    def listed(self) -> list[File]:
        return [*self.files.values(), *self.shards]

    def of_kind(self, kind: str) -> list[Shard]:
        return [shard for shard in self.shards if shard.kind == kind]

    def as_dict(self) -> dict[str, Any]:
        """As it is read from the file, which is how `diagrambank.py` and the card take it."""
        return json.loads(self.to_bytes())

    def to_bytes(self) -> bytes:
        return json.dumps(self.model_dump(mode="json"), indent=1, sort_keys=True).encode() + b"\n"
