"""What a DiagramBank row is, which rows each view holds, how to load them, and the door to the rest.

    import diagrambank
    splits = diagrambank.load(holdout="ICML")

Loading needs only `datasets`. Each other function imports its package when it is first used.
"""

import hashlib
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from operator import and_
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import datasets
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from datasets import Features, List, Value
from datasets.builder import Key
from datasets.data_files import DataFilesDict, DataFilesList
from datasets.packaged_modules.parquet.parquet import Parquet
from huggingface_hub import hf_hub_download

if TYPE_CHECKING:
    from diagrambank_builder.api.classify import classify as classify
    from diagrambank_builder.api.figures import extract as extract
    from diagrambank_builder.build import build_release as build  # noqa: F401
    from diagrambank_builder.convert.figures import convert as convert
    from diagrambank_evaluation.evaluate import evaluate as evaluate
    from diagrambank_search.drawing import draw as draw
    from diagrambank_search.searcher import search as search

FORMAT = 2
Row = dict[str, Any]

# ---- The rest of the Python API

_API = {
    "extract": "diagrambank_builder.api.figures:extract",
    "classify": "diagrambank_builder.api.classify:classify",
    "build": "diagrambank_builder.build:build_release",
    "convert": "diagrambank_builder.convert.figures:convert",
    "search": "diagrambank_search.searcher:search",
    "evaluate": "diagrambank_evaluation.evaluate:evaluate",
    "draw": "diagrambank_search.drawing:draw",
}


def __getattr__(name: str) -> Any:
    if name not in _API:
        raise AttributeError(f"module 'diagrambank' has no attribute {name!r}")
    return resolve_name(_API[name])


# ---- Columns

SAFE, QUOTATION, WITHHELD = "safe", "quotation", "withheld"
FIGURE, PAPER, RELEASE = "figure", "paper", "release"


class Column(NamedTuple):
    """The schema, card, gate, `verify` and exports follow this. An older shard that lacks it reads null."""

    name: str
    type: Any
    meaning: str
    link_only: str = WITHHELD
    """Whether a link-only row shows it: always, as a credited quotation if the recipe allows, or never."""
    of: str = FIGURE
    """What it describes. The writer fills in those of the `RELEASE`. Those of a `PAPER` must be `SAFE`."""
    shards: str | None = None
    """A heavy column is only in shards of this kind, and `<name>_size` says whether a row has it."""


_TEXT, _INT, _FLOAT, _BOOL = map(Value, ("string", "int32", "float64", "bool"))
_TEXTS = List(_TEXT)
_SCORES = dict.fromkeys(("diagram", "plot", "photo", "other"), _FLOAT)
_VOTES = List(dict.fromkeys(("judge", "model", "prompt", "label"), _TEXT))
_VERDICT = dict.fromkeys(("fate", "cascade_path"), _TEXT)
_POINTS = List(_FLOAT)
_NODE = dict.fromkeys(("id", "label", "shape", "parent", "fill", "stroke"), _TEXT) | {"bbox": _POINTS}
_EDGE = dict.fromkeys(("source", "target", "direction", "label"), _TEXT) | {
    "points": List(_POINTS),
    "dashed": _BOOL,
}
_GRAPH = {"nodes": List(_NODE), "edges": List(_EDGE)}

COLUMNS = (
    Column("figure_id", _TEXT, "Names the figure for good: its paper's id, then its number.", SAFE),
    Column(
        "image",
        datasets.Image(),
        "The figure without its caption, lossless. Null in `candidates`.",
        WITHHELD,
        shards="images",
    ),
    Column("paper_id", _TEXT, "The paper's OpenReview id, DOI or arXiv id, else its PDF's hash.", SAFE),
    Column("figure_number", _TEXT, "As printed, such as `3` or `A.4`.", SAFE),
    Column("figure_caption", _TEXT, "The whole caption.", QUOTATION),
    Column("caption_text", _TEXT, "The caption without its label, such as `Figure 3:`.", QUOTATION),
    Column("figure_context", _TEXTS, "The paragraphs that cite the figure.", QUOTATION),
    Column("section_text", _TEXT, "The section that first cites it, then others, to 20,000 characters."),
    Column("figure_text", _TEXT, "The words inside the figure.", WITHHELD),
    Column("page", _INT, "The PDF's page, from 1.", SAFE),
    Column("bbox", List(_FLOAT), "`[x0, y0, x1, y1]` in points from the page's top left.", SAFE),
    Column("width", _INT, "Of the image, in pixels.", SAFE),
    Column("height", _INT, "Of the image, in pixels.", SAFE),
    Column("image_size", _INT, "Of the encoded image, in bytes.", SAFE),
    Column("image_hash", _TEXT, "A 256-bit perceptual fingerprint, in hexadecimal.", SAFE),
    Column("image_signature", _TEXT, "Keypoints in base 64, by which trimmed copies are found.", SAFE),
    Column("pixels_sha256", _TEXT, "A hash of the exact pixels.", SAFE),
    Column("reproduced", _BOOL, "Whether the caption credits the figure to another source.", SAFE),
    Column(
        "clip_label", _TEXT, "Zero-shot CLIP's `diagram`, `plot`, `photo` or `other`, if it was asked.", SAFE
    ),
    Column("clip_confidence", _FLOAT, "The probability of that label.", SAFE),
    Column("clip_scores", _SCORES, "The zero-shot probability of each label.", SAFE),
    Column("clip_resolution", _INT, "The side, in pixels, at which CLIP scored it, if it did.", SAFE),
    Column("head_label", _TEXT, "The label of the trained head, where the recipe has one.", SAFE),
    Column("diagram_probability", _FLOAT, "The head's probability that the figure is a diagram.", SAFE),
    Column(
        "diagram_type", _TEXT, "The head's guess: `architecture`, `pipeline`, `graph` or `concept`.", SAFE
    ),
    Column("votes", _VOTES, "The answer of each model that was asked to judge the figure.", SAFE),
    Column("cascade_path", _TEXT, "The rule that decided the figure.", SAFE),
    Column("fate", _TEXT, "`kept`, `dropped`, or `pending` while a judge has yet to answer.", SAFE),
    Column("form", _TEXT, "How the PDF holds a kept figure: `vector`, `mixed` or `raster`.", SAFE),
    Column(
        "svg", _TEXT, "The figure alone, with live text. Only the config `vector` has it.", shards="vector"
    ),
    Column("svg_size", _INT, "Of the SVG, in bytes. Null if the figure has no vector form.", SAFE),
    Column("graph", _GRAPH, "Its nodes and arrows, in points from its top left. Null if in doubt."),
    Column("graph_coverage", _FLOAT, "The share of its connectors that were attached at both ends."),
    Column("words", List({"text": _TEXT, "bbox": _POINTS}), "Each line of text in it, with its box."),
    Column("words_source", _TEXT, "`pdf`, or `ocr` if any of the words were read from pixels."),
    Column("smallest_text", _FLOAT, "The height of its small type, in pixels of `image`."),
    Column(
        "overruled", _VERDICT, "The cascade's own verdict, where a maintainer overruled it.", SAFE, RELEASE
    ),
    Column("duplicate_of", _TEXT, "The earliest kept near-identical figure of another paper.", SAFE, RELEASE),
    Column(
        "repeat",
        _TEXT,
        "`figure` or `paper` if it repeats an earlier one, and so is in no protocol.",
        SAFE,
        RELEASE,
    ),
    Column("title", _TEXT, "The paper's title.", SAFE, PAPER),
    Column("abstract", _TEXT, "The paper's abstract.", SAFE, PAPER),
    Column("authors", _TEXTS, "The paper's authors, in order.", SAFE, PAPER),
    Column("author_ids", _TEXTS, "Their ids on the platform.", SAFE, PAPER),
    Column("venue", _TEXT, "The conference or journal.", SAFE, PAPER),
    Column("year", _INT, "The venue's year.", SAFE, PAPER),
    Column("decision", _TEXT, "`accepted`, `rejected` or `withdrawn`. Null is not a rejection.", SAFE, PAPER),
    Column("decision_text", _TEXT, "The decision in the venue's own words.", SAFE, PAPER),
    Column("tldr", _TEXT, "The authors' one-line summary.", SAFE, PAPER),
    Column("keywords", _TEXTS, "The authors' keywords.", SAFE, PAPER),
    Column("areas", _TEXTS, "The paper's subject areas.", SAFE, PAPER),
    Column("scores", List(_FLOAT), "The reviewers' scores.", SAFE, PAPER),
    Column(
        "cdate", Value("date32"), "The day on which the paper was submitted to the platform.", SAFE, PAPER
    ),
    Column("platform", _TEXT, "Where the paper came from, such as OpenReview.", SAFE, PAPER),
    Column("platform_id", _TEXT, "The paper's id there.", SAFE, PAPER),
    Column("doi", _TEXT, "The paper's DOI.", SAFE, PAPER),
    Column("arxiv_id", _TEXT, "The paper's arXiv id.", SAFE, PAPER),
    Column("bibtex", _TEXT, "The entry to cite the paper by.", SAFE, PAPER),
    Column("source_url", _TEXT, "Where the paper can be found.", SAFE, PAPER),
    Column("pdf_sha256", _TEXT, "The hash of the PDF that the figure was cut from.", SAFE, PAPER),
    Column("license", _TEXT, "The paper's licence as an SPDX id. Null if it is not known.", SAFE, PAPER),
    Column("license_source", _TEXT, "Where that licence was read.", SAFE, PAPER),
    Column("redistributable", _BOOL, "Whether the image may be passed on.", SAFE, RELEASE),
    Column("restriction", _TEXT, "Why it may not be.", SAFE, RELEASE),
    Column("link_only", _BOOL, "Whether this release lacks the image.", SAFE, RELEASE),
)
assert all(c.link_only == SAFE for c in COLUMNS if c.of == PAPER), "the table of papers is always published"

HEAVY = {column.shards: column.name for column in COLUMNS if column.shards}
FIGURE_FEATURES = Features({c.name: c.type for c in COLUMNS if c.of == FIGURE and not c.shards})
PAPER_FEATURES = Features(paper_id=_TEXT, **{c.name: c.type for c in COLUMNS if c.of == PAPER})


@cache
def features_of(kind: str) -> Features:
    """The columns of a kind of shard. `candidates` has those of `images`, with every image null."""
    own = (None, "images" if kind == "candidates" else kind)
    return Features({column.name: column.type for column in COLUMNS if column.shards in own})


FEATURES = features_of("images")

# ---- Views

HIGH_CONFIDENCE, MEDIUM_CONFIDENCE = 0.85, 0.70
BANDS = ("high", "medium", "low", "rescued")
REJECTIONS = ("rejected", "withdrawn")
Years = Mapping[str, Sequence[int]]  # "validation" and "test", each [first, last]; earlier years train


class Cell(NamedTuple):
    """All that a view may ask of a row. A shard holds one cell, so a split is a list of whole files."""

    venue: str | None
    year: int | None
    kept: bool
    rejected: bool
    band: str
    role: str | None  # "train" or "validation" when its venue is not held out; None for a repeat


@cache
def slug(venue: str) -> str:
    """A venue as it stands in config and file names."""
    letters = unicodedata.normalize("NFKD", venue.casefold()).encode("ascii", "ignore").decode()
    words = "_".join(re.findall("[a-z0-9]+", letters))
    return words if 0 < len(words) <= 40 else words[:32] + sha256((words or venue).encode())[:8]


def sha256(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()


@cache
def role_of(paper_id: str) -> str:
    return "train" if int(sha256(paper_id.encode()), 16) % 20 else "validation"


def cell_of(row: Row) -> Cell:
    confidence = row["clip_confidence"] or 0
    band = "high" if confidence >= HIGH_CONFIDENCE else "medium" if confidence >= MEDIUM_CONFIDENCE else "low"
    return Cell(
        venue=row["venue"] and slug(row["venue"]),
        year=row["year"],
        kept=row["fate"] == "kept",
        rejected=row["decision"] in REJECTIONS,
        band=band if row["clip_label"] == "diagram" else "rescued",
        role=None if row["repeat"] else role_of(row["paper_id"]),
    )


VIEWS: dict[str, Callable[[Cell], bool]] = {
    "cascade_release": lambda cell: cell.kept and not cell.rejected,
    "all_clip": lambda cell: cell.band != "rescued" and not cell.rejected,
    "high_confidence": lambda cell: cell.band == "high" and not cell.rejected,
    "rejected": lambda cell: cell.kept and cell.rejected,
}


@dataclass(frozen=True)
class Config:
    """A view, and the protocol that splits it."""

    view: str = "cascade_release"
    holdout: frozenset[str] = frozenset()
    temporal: Years | None = None
    by_band: bool = False
    kind: str = "images"
    """Of the shards that hold its rows."""

    def split_of_shard(self, shard: Row) -> str | None:
        if shard["kind"] != self.kind:
            return None
        return "train" if self.kind == "candidates" else self.split_of(Cell(**shard["cell"]))

    def split_of(self, cell: Cell) -> str | None:
        if self.view == "candidates":
            return "train"
        if not VIEWS[self.view](cell):
            return None
        if self.holdout:
            return cell.venue and cell.role and ("test" if cell.venue in self.holdout else cell.role)
        if self.temporal:
            return cell.role and _split_of_year(cell.year, self.temporal)
        return cell.band if self.by_band else "train"

    @property
    def sides(self) -> set[str]:
        """The splits without which a protocol means nothing."""
        return {"train", "test"} if self.holdout or self.temporal else set()

    def require(self, splits: Mapping[str, Any], split: str | None = None) -> None:
        if empty := sorted({*self.sides, *_listed(split)} - splits.keys() or ([] if splits else [self.view])):
            raise ValueError(f"no row of {empty[0]} passes these filters")

    def splits(self, shards: Iterable[Row]) -> dict[str, list[Row]]:
        """The manifest's shards in each split. Empty splits are left out, as is a one-sided protocol."""
        found: dict[str | None, list[Row]] = {}
        for shard in shards:
            found.setdefault(self.split_of_shard(shard), []).append(shard)
        if not found.keys() >= self.sides:
            return {}
        return {name: found[name] for name in ("train", "validation", "test", *BANDS) if name in found}


def _split_of_year(year: int | None, years: Years) -> str | None:
    if year is None:
        return None
    if year < years["validation"][0]:
        return "train"
    return next((name for name, (first, last) in years.items() if first <= year <= last), None)


def configs(manifest: Row) -> dict[str, Config]:
    """A release's named configs, those with no rows included."""
    views = {view: Config(view) for view in VIEWS} | {"candidates": Config("candidates", kind="candidates")}
    return {
        **{view: config for view, config in views.items() if view not in manifest["incomplete"]},
        **{kind: Config(kind=kind) for kind in HEAVY if kind != "images"},
        "confidence": Config(by_band=True),
        **(
            {"temporal": Config(temporal=checked_years(manifest["temporal"]))} if manifest["temporal"] else {}
        ),
        **{f"holdout_{venue}": Config(holdout=frozenset([venue])) for venue in sorted(manifest["venues"])},
    }


def layout(manifest: Row) -> dict[str, dict[str, list[Row]]]:
    """The shards in each split of each config that has rows."""
    found = {name: config.splits(manifest["shards"]) for name, config in configs(manifest).items()}
    return {name: splits for name, splits in found.items() if splits}


def left_out(manifest: Row) -> dict[str, int]:
    """How many rows of `cascade_release` the protocols cannot place, by reason."""
    years, counts = manifest["temporal"], Counter[str]()
    for shard in Config().splits(manifest["shards"]).get("train", ()):
        cell, rows = Cell(**shard["cell"]), shard["rows"]
        if not cell.role:
            counts["of every protocol, as repeats"] += rows
            continue
        if not cell.venue:
            counts["of the holdouts, for want of a venue"] += rows
        if years and not cell.year:
            counts["of temporal, for want of a year"] += rows
        elif years and cell.year and not _split_of_year(cell.year, years):
            when = f"after {years['test'][1]}" if cell.year > years["test"][1] else "between its splits"
            counts[f"of temporal, for a year {when}"] += rows
    return dict(sorted(counts.items()))


# ---- Opening a release

STAGED = ".staged"


class Snapshot(NamedTuple):
    """A release at one moment: where its files are, its manifest and the manifest's hash."""

    root: str
    manifest: Row
    sha256: str

    @classmethod
    def open(cls, source: str | Path, revision: str | None = None) -> "Snapshot":
        folder = Path(source).expanduser()
        if (folder / "README.md").is_file():
            if revision:
                raise ValueError(f"{source} is a folder, and only a Hub dataset has revisions")
            root = folder.resolve().as_posix()
        elif not folder.exists() and (address := hub_address(source)):
            source, revision = address[0], address[1] or revision
            folder = Path(hf_hub_download(source, "README.md", repo_type="dataset", revision=revision)).parent
            hf_hub_download(source, "manifest.json", repo_type="dataset", revision=folder.name)
            root = f"hf://datasets/{source}@{folder.name}"
        elif looks_like_a_release(folder):
            raise FileNotFoundError(f"{folder / 'README.md'} is missing: restore it from a copy")
        else:
            inside = looks_like_a_release(Path())
            mend = "you are inside one, so go up a folder" if inside else "make one with `diagrambank build`"
            raise FileNotFoundError(f"no release at {folder.absolute()}: {mend}")
        # The card commits a build by naming its manifest, which a killed build may have left staged.
        card = (folder / "README.md").read_bytes()
        for path in (folder / STAGED / "manifest.json", folder / "manifest.json"):
            if path.is_file() and (digest := sha256(data := path.read_bytes())).encode() in card:
                return cls(root, _checked(json.loads(data), path), digest)
        raise ValueError(f"{folder / 'manifest.json'} is missing, or is not the one that README.md names")

    def holds(self, shard: Row) -> bool:
        """False for a shard that `pull --config` left on the Hub."""
        return self.root.startswith("hf://") or Path(self.root, shard["path"]).is_file()

    def files(self, shards: Iterable[Row]) -> DataFilesList:
        """The shards for `datasets`, which keys its cache on their hashes."""
        hashes = {f"{self.root}/{shard['path']}": (shard["sha256"],) for shard in shards}
        return DataFilesList(list(hashes), list(hashes.values()))


def hub_address(source: str | Path) -> tuple[str, str | None] | None:
    """The dataset and revision in `ORG/NAME` or `ORG/NAME@REVISION`. A `Path` is always a folder."""
    found = isinstance(source, str) and re.fullmatch(r"(\w[\w.-]*/[\w.-]+)(?:@(.+))?", source)
    return (found[1], found[2]) if found else None


def looks_like_a_release(folder: Path) -> bool:
    return all((folder / name).is_file() for name in ("manifest.json", "croissant.json", "references.bib"))


def _checked(manifest: Row, path: Path) -> Row:
    if manifest["format"] > FORMAT:
        raise ValueError(f"{path} has format {manifest['format']}, newer than {FORMAT}: upgrade diagrambank")
    for file in (*manifest["shards"], *manifest["files"].values()):
        if not re.fullmatch(r"(\w[\w-]*/)*\w[\w-]*\.\w+", file["path"]):
            raise ValueError(f"{path} lists {file['path']!r}, which is not a path inside the release")
    for shard in manifest["shards"]:
        shard.setdefault("kind", "images" if shard["cell"] else "candidates")  # format 1 had only these two
    return manifest


class DiagramBank(Parquet):
    """The `datasets` builder of one config: `DiagramBank("temporal").download_and_prepare()`."""

    def __init__(
        self,
        config_name: str = "cascade_release",
        source: str | Path = "diagrambank",
        *,
        revision: str | None = None,
        data_files: DataFilesDict | None = None,
        **options: Any,
    ) -> None:
        features = FEATURES
        if data_files is None:
            release = Snapshot.open(source, revision)
            config, splits = choose(release.manifest, config_name)
            features = features_of(config.kind)
            data_files = DataFilesDict({name: release.files(shards) for name, shards in splits.items()})
        options = {"dataset_name": "diagrambank", "features": features, **options}
        super().__init__(config_name=config_name, data_files=data_files, **options)

    def _generate_tables(
        self, files: list[str], row_groups_list: list[Any]
    ) -> Iterator[tuple[Key, pa.Table]]:
        """`datasets` fills in a column that an older shard lacks, unless it was asked for by name."""
        for number, (path, groups) in enumerate(zip(files, row_groups_list, strict=True)):
            (reader := object.__new__(type(self))).__dict__.update(vars(self))  # `copy` would take its locks
            if self.config.columns or self.config.filters is not None:
                with open(path, "rb") as file:  # noqa: PTH123  (when streaming, `datasets` replaces `open`)
                    schema = pq.read_schema(file)
                if not can_pass(schema, self.config.filters):
                    continue
            if self.config.columns:
                held = [name for name in schema.names if name in self.config.columns]
                reader.config = replace(self.config, features=None, columns=held or ["figure_id"])
            for batch, (_, table) in enumerate(Parquet._generate_tables(reader, [path], [groups])):
                yield Key(number, batch), table

    def _cast_table(self, table: pa.Table) -> pa.Table:
        return super()._cast_table(table.select([n for n in table.column_names if n in self.info.features]))


# ---- Loading

Names = str | Iterable[str] | None


def load(
    view: str = "cascade_release",
    source: str | Path = "diagrambank",
    *,
    split: str | None = None,
    revision: str | None = None,
    holdout: Names = None,
    temporal: bool | Years = False,
    min_confidence: float | None = None,
    paths: Names = None,
    licenses: Names = None,
    require_image: bool = False,
    form: Names = None,
    diagram_type: Names = None,
    smallest_text: float | None = None,
    graph_coverage: float | None = None,
    vector: bool = False,
    dpi: int | None = None,
    columns: Names = None,
    streaming: bool = False,
) -> Any:
    """Any view or config under any protocol, from a folder or a Hub id.

    It gives what `load_dataset` would: all splits by name, or the one that `split` names.
    `holdout` makes one venue or several the test split. `temporal` is True for the release's years, or
    `{"validation": (2024, 2024), "test": (2025, 2026)}`. `min_confidence` keeps what CLIP calls a diagram
    at that confidence or more, `paths` those cascade paths and `licenses` those SPDX ids.
    `form` and `diagram_type` keep the rows with one of those values, and `smallest_text` and
    `graph_coverage` those with at least that value. `vector` adds each figure's `svg`, and `dpi` draws
    each `image` anew from it at that resolution.
    """
    if "/" in str(view):
        raise ValueError(f"the first argument is a view: pass {str(view)!r} as `source`")
    release = Snapshot.open(source, revision)
    config, splits = choose(release.manifest, view, holdout, temporal)
    wanted = row_filter(release.manifest, min_confidence, paths, licenses, require_image)
    wanted &= content_filter(form, diagram_type, smallest_text, graph_coverage)
    if require_image and view == "candidates":
        raise ValueError("candidates has no images: choose another view")
    if split:
        _require_known([split], splits, "split")
    known = features_of(config.kind)
    beside = vector_shards(release.manifest, config) if vector or dpi or "svg" in _listed(columns) else {}
    asked = _listed(columns) or [*known, *(["svg"] if beside and vector else [])]
    _require_known(asked, [*known, *(["svg"] if beside else [])], "column")
    if dpi is not None and not (36 <= dpi <= 1200 and "image" in asked):
        raise ValueError("dpi must be from 36 to 1200, and needs the column `image`")
    names = [*dict.fromkeys([*asked, "svg", "bbox"])] if dpi else asked
    beside, own = beside if "svg" in names else {}, [name for name in names if name in known] or ["figure_id"]

    def stream(name: str, shards: list[Row], columns: list[str]) -> datasets.IterableDataset:
        files = DataFilesDict({name: release.files(shards)})
        return _builder(view, files, shards[0]["kind"], columns, filters=wanted).as_streaming_dataset(name)

    if streaming:
        streams = {name: stream(name, shards, own) for name, shards in splits.items()}
        for name, shards in splits.items() if beside else ():
            svgs = stream(name, [beside[shard["path"]] for shard in shards], ["svg"])
            streams[name] = datasets.concatenate_datasets([streams[name], svgs], axis=1)
        streams = {name: _at_dpi(rows, dpi, asked) for name, rows in streams.items()}
        return streams[split] if split else datasets.IterableDatasetDict(streams)

    def files_of(shard: Row) -> list[Row]:
        return [shard, beside[shard["path"]]] if beside else [shard]

    needed = (file for shards in splits.values() for shard in shards for file in files_of(shard))
    if absent := [shard for shard in needed if not release.holds(shard)]:
        raise FileNotFoundError(f"{source} lacks {absent[0]['path']}: fetch it with `diagrambank pull`")
    # Every view selects from one prepared copy of the rows, so the images are cached once.
    pool = [shard for shard in release.manifest["shards"] if _pool(shard) == _pool(splits[min(splits)][0])]
    pool = [shard for shard in pool if all(map(release.holds, files_of(shard)))]
    rows = _prepared(release, pool, [name for name in known if name in names or name not in HEAVY.values()])
    if beside:
        svgs = _prepared(release, [beside[shard["path"]] for shard in pool], ["svg"])
        rows = datasets.concatenate_datasets([rows, svgs], axis=1)
    split_names = [[config.split_of_shard(shard) for shard in pool for _ in range(shard["rows"])]]
    index = rows.data.table.select(_FILTER_COLUMNS).append_column("at", pa.arange(0, len(rows)))
    index = index.append_column("split", split_names)
    chosen = {name: index.filter(wanted & (pc.field("split") == name))["at"].to_numpy() for name in splits}
    selected = {name: rows.select_columns(names).select(at) for name, at in chosen.items() if len(at)}
    config.require(selected, split)
    selected = {name: _at_dpi(rows, dpi, asked) for name, rows in selected.items() if split in (None, name)}
    return selected[split] if split else datasets.DatasetDict(selected)


def _builder(name: str, files: DataFilesDict, kind: str, columns: list[str], **options: Any) -> DiagramBank:
    some = None if columns == list(features_of(kind)) else columns
    return DiagramBank(name, data_files=files, features=features_of(kind), columns=some, **options)


def _prepared(release: Snapshot, shards: list[Row], columns: list[str]) -> datasets.Dataset:
    builder = _builder("pool", DataFilesDict(train=release.files(shards)), shards[0]["kind"], columns)
    builder.download_and_prepare()
    return builder.as_dataset("train")


def _at_dpi(rows: Any, dpi: int | None, columns: list[str]) -> Any:
    if not dpi:
        return rows
    if _drawn(_LETTERS, 60).getextrema() == ((255, 255),) * 3:
        raise ValueError("dpi needs a font for the figures' text: install Arial, or the Liberation fonts")
    small = {"writer_batch_size": 50} if isinstance(rows, datasets.Dataset) else {}
    return rows.map(partial(_redrawn, dpi=dpi), features=rows.features, **small).select_columns(columns)


_LETTERS = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20">
<text y="15" font-family="Arial,Liberation Sans,sans-serif">Ab</text></svg>"""
# resvg would open the file that a link names, and a release may be anyone's.
_LINKS_OUT = re.compile(r"""<!|href\s*=(?!"(?:#|data:image/(?:png|jpeg);))""")
_MOST_PIXELS = 80_000_000


def _redrawn(row: Row, dpi: int) -> Row:
    """A figure with no SVG is enlarged, so that all have one scale. An imported one has no known size."""
    if not (image := row["image"]) or not (box := row["bbox"]):
        return {"image": image}
    width = min((box[2] - box[0]) * dpi / 72, (_MOST_PIXELS * image.width / image.height) ** 0.5)
    size = max(round(width), 1), max(round(width * image.height / image.width), 1)
    is_drawn = row["svg"] and not _LINKS_OUT.search(row["svg"])
    return {"image": _drawn(row["svg"], *size).resize(size) if is_drawn else image.resize(size)}


def _drawn(svg: str, width: int, height: int | None = None) -> Any:
    import resvg_py
    from PIL import Image

    png = resvg_py.svg_to_bytes(svg_string=svg, width=width, height=height, background="white", dpi=96)
    return Image.open(io.BytesIO(png)).convert("RGB")


def collate(rows: Sequence[Row]) -> dict[str, list[Any]]:
    """A `collate_fn` that gives a list for each column, since torch's own fails on nulls and ragged lists."""
    return {name: [row[name] for row in rows] for name in rows[0]}


def declaration(view: str = "cascade_release", source: str | Path = "diagrambank", **options: Any) -> str:
    """The sentence that says exactly which rows `load` gives for the same arguments."""
    release = Snapshot.open(source, options.get("revision"))
    config, _ = choose(release.manifest, view, options.get("holdout"), options.get("temporal", False))
    split = options.pop("split", None)
    counting: Row = {"columns": ["link_only", "cascade_path"], "streaming": True, "dpi": None}
    splits = load(view, source, **options | counting)
    sizes, paths = {}, set()
    for name, rows in splits.items():
        if not (table := next(iter(rows.with_format("arrow").iter(batch_size=10**9)), None)):
            continue
        columns = table.to_pydict()
        images = 0 if view == "candidates" else columns["link_only"].count(False)
        sizes[name] = f"{name} {len(columns['link_only']):,} rows ({images:,} with images)"
        paths.update(columns["cascade_path"])
    config.require(sizes, split)
    sizes = {split: sizes[split]} if split else sizes
    threshold = max(options.get("min_confidence") or 0, HIGH_CONFIDENCE if view == "high_confidence" else 0)
    years = [f"{name} years {first}–{last}" for name, (first, last) in (config.temporal or {}).items()]
    terms = [
        f"view {config.view}",
        *(
            [f"{' and '.join(release.manifest['venues'][v] for v in sorted(config.holdout))} held out"]
            if config.holdout
            else years
        ),
        f"CLIP confidence at least {threshold:g}" if threshold else "no CLIP threshold",
        f"cascade paths {', '.join(sorted(paths))}",
        *([f"licences {', '.join(_listed(options['licenses']))}"] if options.get("licenses") else []),
        *(["rows with images only"] if options.get("require_image") else []),
        *(f"{name} {' or '.join(_listed(options[name]))}" for name in _CHOICES if options.get(name)),
        *(f"{name} at least {options[name]:g}" for name in _LEAST if options.get(name) is not None),
        *([f"images drawn at {options['dpi']} dpi"] if options.get("dpi") else []),
    ]
    name = release.sha256[:12]
    if release.root.startswith("hf://"):
        name += f" at {release.root.removeprefix('hf://datasets/')}"
    elif original := release.manifest.get("copy_of"):
        name += f", a hydrated copy of {original[:12]}"
    return f"We use DiagramBank release {name} ({'; '.join(terms)}): {', '.join(sizes.values())}."


def choose(
    manifest: Row, view: str, holdout: Names = None, temporal: bool | Years = False
) -> tuple[Config, dict[str, list[Row]]]:
    """The config that these arguments of `load` mean, and the shards in each of its splits."""
    named = configs(manifest)
    if view in manifest["incomplete"]:
        raise ValueError(
            f"{view} would be incomplete: this release's imported papers lack their dropped figures"
        )
    if view == "temporal" or temporal is True:
        if not manifest["temporal"]:
            raise ValueError("this release has too few years for a temporal split")
        temporal = manifest["temporal"] if temporal is True else temporal
    _require_known([view], named, "view")
    if view == "vector":
        vector_shards(manifest, named[view])
    config, venues = named[view], frozenset(map(slug, _listed(holdout)))
    if venues or temporal:
        if view not in (*VIEWS, *HEAVY) or (venues and temporal):
            raise ValueError(f"choose either holdout or temporal, with one of the views {', '.join(VIEWS)}")
        _require_known(venues, manifest["venues"], "venue")
        config = replace(config, holdout=venues, temporal=checked_years(temporal) if temporal else None)
    if splits := config.splits(manifest["shards"]):
        return config, splits
    side = " for both train and test" if config.sides else ""
    raise ValueError(f"this release has no {view} rows{side}")


def vector_shards(manifest: Row, config: Config) -> dict[str, Row]:
    """By the path of each shard of images, the one that has the same rows, in the same order, with `svg`."""

    def key(shard: Row) -> str:
        return json.dumps([shard[name] for name in ("cell", "recipe", "prefix")])

    found = {key(shard): shard for shard in manifest["shards"] if shard["kind"] == "vector"}
    if config.kind == "candidates":
        raise ValueError("candidates has no SVG: choose another view")
    if not found:
        raise ValueError("this release has no vector forms: a build with its PDFs adds them")
    return {s["path"]: found[key(s)] for s in manifest["shards"] if s["kind"] == config.kind == "images"}


def checked_years(years: Any) -> Years:
    match years:
        case {"validation": [a, b], "test": [c, d]} if len(years) == 2 and a <= b < c <= d:
            return {"validation": (a, b), "test": (c, d)}
    raise ValueError("temporal years are validation = [first, last] and a later test = [first, last]")


_CHOICES = {
    "form": ("vector", "mixed", "raster"),
    "diagram_type": ("architecture", "pipeline", "graph", "concept"),
}
_LEAST = ("smallest_text", "graph_coverage")
_FILTER_COLUMNS = [
    "clip_label",
    "clip_confidence",
    "cascade_path",
    "license",
    "link_only",
    *_CHOICES,
    *_LEAST,
]


def row_filter(
    manifest: Row, min_confidence: float | None, paths: Names, licenses: Names, require_image: bool
) -> pc.Expression:
    terms = [pc.scalar(True)]
    if min_confidence is not None:
        terms += [pc.field("clip_label") == "diagram", pc.field("clip_confidence") >= min_confidence]
    if paths is not None:
        _require_known(_listed(paths), manifest["counts"]["paths"], "cascade path")
        terms.append(pc.field("cascade_path").isin(pa.array(_listed(paths), pa.string())))
    if licenses is not None:
        ids = [name.upper().replace(" ", "-") for name in _listed(licenses)]
        terms.append(pc.utf8_upper(pc.field("license")).isin(pa.array(ids, pa.string())))
    if require_image:
        terms.append(~pc.field("link_only"))
    return reduce(and_, terms)


def content_filter(
    form: Names, diagram_type: Names, smallest_text: float | None, graph_coverage: float | None
) -> pc.Expression:
    """A row whose value is null does not pass."""
    terms = [pc.scalar(True)]
    for name, values in zip(_CHOICES, (form, diagram_type), strict=True):
        if values is not None:
            _require_known(listed := _listed(values), _CHOICES[name], name)
            terms.append(pc.field(name).isin(pa.array(listed, pa.string())))
    for name, least in zip(_LEAST, (smallest_text, graph_coverage), strict=True):
        terms += [] if least is None else [pc.field(name) >= float(least)]
    if graph_coverage is not None and not 0 <= float(graph_coverage) <= 1:
        raise ValueError("graph_coverage is a share: give a number from 0 to 1")
    return reduce(and_, terms)


def can_pass(schema: pa.Schema, wanted: pc.Expression | None) -> bool:
    """False for an older shard that lacks a column of the filter, which is null in all its rows."""
    try:
        return wanted is None or schema.empty_table().filter(wanted) is not None
    except pa.ArrowInvalid:
        return False


def _pool(shard: Row) -> tuple[str, bool]:
    """Each kind of shard, and rejected papers, are prepared apart, so that nobody downloads them unasked."""
    return shard["kind"], shard["kind"] != "candidates" and shard["cell"]["rejected"]


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _require_known(names: Iterable[str], known: Iterable[str], what: str) -> None:
    if unknown := sorted(set(names) - set(known)):
        raise ValueError(f"this release has no {what} {unknown[0]!r}; it has {', '.join(known) or 'none'}")
