"""What a DiagramBank row is, which rows each view holds, and how to load them.

    import diagrambank
    splits = diagrambank.load(holdout="ICML")

Needs only `datasets`: no torch, no PyMuPDF and nothing else of DiagramBank.
"""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import and_
from pathlib import Path
from typing import Any, NamedTuple

import datasets
import pyarrow as pa
import pyarrow.compute as pc
from datasets import Features, List, Value
from datasets.data_files import DataFilesDict, DataFilesList
from datasets.packaged_modules.parquet.parquet import Parquet
from huggingface_hub import hf_hub_download

FORMAT = 2
Row = dict[str, Any]

# ---- Columns

_TEXT, _INT, _FLOAT = Value("string"), Value("int32"), Value("float64")

PAPER_FEATURES = Features(
    paper_id=_TEXT,
    title=_TEXT,
    abstract=_TEXT,
    authors=List(_TEXT),
    author_ids=List(_TEXT),
    venue=_TEXT,
    year=_INT,
    decision=_TEXT,
    decision_text=_TEXT,
    tldr=_TEXT,
    keywords=List(_TEXT),
    areas=List(_TEXT),
    scores=List(_FLOAT),
    cdate=Value("date32"),
    platform=_TEXT,
    platform_id=_TEXT,
    doi=_TEXT,
    arxiv_id=_TEXT,
    bibtex=_TEXT,
    source_url=_TEXT,
    pdf_sha256=_TEXT,
    license=_TEXT,
    license_source=_TEXT,
)
FIGURE_FEATURES = Features(
    figure_id=_TEXT,
    paper_id=_TEXT,
    figure_number=_TEXT,
    figure_caption=_TEXT,
    figure_context=List(_TEXT),
    figure_text=_TEXT,
    page=_INT,
    bbox=List(_FLOAT),
    width=_INT,
    height=_INT,
    image_size=_INT,
    image_hash=_TEXT,
    pixels_sha256=_TEXT,
    reproduced=Value("bool"),
    clip_label=_TEXT,
    clip_confidence=_FLOAT,
    clip_scores=dict.fromkeys(("diagram", "plot", "photo", "other"), _FLOAT),
    clip_resolution=_INT,
    head_label=_TEXT,
    diagram_probability=_FLOAT,
    diagram_type=_TEXT,
    votes=List({"judge": _TEXT, "model": _TEXT, "prompt": _TEXT, "label": _TEXT}),
    cascade_path=_TEXT,
    fate=_TEXT,
)
FEATURES = Features(
    {
        "figure_id": _TEXT,
        "image": datasets.Image(),
        **FIGURE_FEATURES,
        "overruled": {"fate": _TEXT, "cascade_path": _TEXT},
        "duplicate_of": _TEXT,
        "repeat": _TEXT,
        **PAPER_FEATURES,
        "redistributable": Value("bool"),
        "restriction": _TEXT,
        "link_only": Value("bool"),
    }
)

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
    confidence = row["clip_confidence"]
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

    def split_of(self, cell: Cell | None) -> str | None:
        """The split that holds a cell's rows. The `candidates` shards have no cell."""
        if cell is None or self.view == "candidates":
            return "train" if cell is None and self.view == "candidates" else None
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

    def require(self, splits: Mapping[str, Any]) -> None:
        if empty := sorted(self.sides - splits.keys() or ([] if splits else [self.view])):
            raise ValueError(f"no row of {empty[0]} passes these filters")

    def splits(self, shards: Iterable[Row]) -> dict[str, list[Row]]:
        """The manifest's shards in each split. Empty splits are left out, as is a one-sided protocol."""
        found: dict[str | None, list[Row]] = {}
        for shard in shards:
            found.setdefault(self.split_of(shard["cell"] and Cell(**shard["cell"])), []).append(shard)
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
    return {
        **{view: Config(view) for view in (*VIEWS, "candidates") if view not in manifest["incomplete"]},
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
HUB_ID = r"\w[\w.-]*/[\w.-]+"


class Snapshot(NamedTuple):
    """A release at one moment: where its files are, its manifest and the manifest's hash."""

    root: str
    manifest: Row
    sha256: str

    @classmethod
    def open(cls, source: str | Path, revision: str | None = None) -> "Snapshot":
        if isinstance(source, str) and re.fullmatch(f"{HUB_ID}@.+", source) and not Path(source).exists():
            source, _, revision = source.partition("@")
        folder = Path(source).expanduser()
        if (folder / "README.md").is_file():
            if revision:
                raise ValueError(f"{source} is a folder, and only a Hub dataset has revisions")
            root = folder.resolve().as_posix()
        elif isinstance(source, str) and re.fullmatch(HUB_ID, source) and not folder.exists():
            folder = Path(hf_hub_download(source, "README.md", repo_type="dataset", revision=revision)).parent
            hf_hub_download(source, "manifest.json", repo_type="dataset", revision=folder.name)
            root = f"hf://datasets/{source}@{folder.name}"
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


def looks_like_a_release(folder: Path) -> bool:
    return all((folder / name).is_file() for name in ("manifest.json", "croissant.json", "references.bib"))


def _checked(manifest: Row, path: Path) -> Row:
    if manifest["format"] > FORMAT:
        raise ValueError(f"{path} has format {manifest['format']}, newer than {FORMAT}: upgrade diagrambank")
    for file in (*manifest["shards"], *manifest["files"].values()):
        if not re.fullmatch(r"(\w[\w-]*/)*\w[\w-]*\.\w+", file["path"]):
            raise ValueError(f"{path} lists {file['path']!r}, which is not a path inside the release")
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
        if data_files is None:
            release = Snapshot.open(source, revision)
            _, splits = choose(release.manifest, config_name)
            data_files = DataFilesDict({name: release.files(shards) for name, shards in splits.items()})
        options = {"dataset_name": "diagrambank", "features": FEATURES, **options}
        super().__init__(config_name=config_name, data_files=data_files, **options)


# ---- Loading

Names = str | Iterable[str] | None


def load(
    view: str = "cascade_release",
    source: str | Path = "diagrambank",
    *,
    revision: str | None = None,
    holdout: Names = None,
    temporal: bool | Years = False,
    min_confidence: float | None = None,
    paths: Names = None,
    licenses: Names = None,
    require_image: bool = False,
    columns: Names = None,
    streaming: bool = False,
) -> datasets.DatasetDict | datasets.IterableDatasetDict:
    """Any view or config under any protocol, from a folder or a Hub id.

    `holdout` makes one venue or several the test split. `temporal` is True for the release's years, or
    `{"validation": (2024, 2024), "test": (2025, 2026)}`. `min_confidence` keeps what CLIP calls a diagram
    at that confidence or more, `paths` those cascade paths and `licenses` those SPDX ids.
    """
    if "/" in str(view):
        raise ValueError(f"the first argument is a view: pass {str(view)!r} as `source`")
    release = Snapshot.open(source, revision)
    config, splits = choose(release.manifest, view, holdout, temporal)
    wanted = row_filter(release.manifest, min_confidence, paths, licenses, require_image)
    if require_image and view == "candidates":
        raise ValueError("candidates has no images: choose another view")
    names = _listed(columns) or list(FEATURES)
    _require_known(names, FEATURES, "column")
    if streaming:
        files = DataFilesDict({name: release.files(shards) for name, shards in splits.items()})
        return DiagramBank(view, data_files=files, columns=names, filters=wanted).as_streaming_dataset()

    if absent := [shard for shards in splits.values() for shard in shards if not release.holds(shard)]:
        raise FileNotFoundError(f"{source} lacks {absent[0]['path']}: fetch it with `diagrambank pull`")
    # Every view selects from one prepared copy of the rows, so the images are cached once.
    pool = [shard for shard in release.manifest["shards"] if _pool(shard) == _pool(splits[min(splits)][0])]
    pool = [shard for shard in pool if release.holds(shard)]
    prepared = [name for name in FEATURES if name != "image" or "image" in names]
    builder = DiagramBank("pool", data_files=DataFilesDict(train=release.files(pool)), columns=prepared)
    builder.download_and_prepare()
    rows = builder.as_dataset("train")
    split_names = [config.split_of(shard["cell"] and Cell(**shard["cell"])) for shard in pool]
    index = rows.data.table.select(_FILTER_COLUMNS).append_column("at", pa.arange(0, len(rows)))
    index = index.append_column(
        "split", [[name for name, shard in zip(split_names, pool, strict=True) for _ in range(shard["rows"])]]
    )
    chosen = {name: index.filter(wanted & (pc.field("split") == name))["at"].to_numpy() for name in splits}
    selected = {name: rows.select_columns(names).select(at) for name, at in chosen.items() if len(at)}
    config.require(selected)
    return datasets.DatasetDict(selected)


def collate(rows: Sequence[Row]) -> dict[str, list[Any]]:
    """A `collate_fn` that gives a list for each column, since torch's own fails on nulls and ragged lists."""
    return {name: [row[name] for row in rows] for name in rows[0]}


def declaration(view: str = "cascade_release", source: str | Path = "diagrambank", **options: Any) -> str:
    """The sentence that says exactly which rows `load` gives for the same arguments."""
    release = Snapshot.open(source, options.get("revision"))
    config, _ = choose(release.manifest, view, options.get("holdout"), options.get("temporal", False))
    splits = load(view, source, **{**options, "columns": ["link_only", "cascade_path"], "streaming": True})
    sizes, paths = {}, set()
    for name, rows in splits.items():
        if not (table := next(iter(rows.with_format("arrow").iter(batch_size=10**9)), None)):
            continue
        columns = table.to_pydict()
        images = 0 if view == "candidates" else columns["link_only"].count(False)
        sizes[name] = f"{name} {len(columns['link_only']):,} rows ({images:,} with images)"
        paths.update(columns["cascade_path"])
    config.require(sizes)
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
    config, venues = named[view], frozenset(map(slug, _listed(holdout)))
    if venues or temporal:
        if view not in VIEWS or (venues and temporal):
            raise ValueError(f"choose either holdout or temporal, with one of the views {', '.join(VIEWS)}")
        _require_known(venues, manifest["venues"], "venue")
        config = Config(view, venues, checked_years(temporal) if temporal else None)
    if splits := config.splits(manifest["shards"]):
        return config, splits
    side = " for both train and test" if config.sides else ""
    raise ValueError(f"this release has no {view} rows{side}")


def checked_years(years: Any) -> Years:
    match years:
        case {"validation": [a, b], "test": [c, d]} if len(years) == 2 and a <= b < c <= d:
            return {"validation": (a, b), "test": (c, d)}
    raise ValueError("temporal years are validation = [first, last] and a later test = [first, last]")


_FILTER_COLUMNS = ["clip_label", "clip_confidence", "cascade_path", "license", "link_only"]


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


def _pool(shard: Row) -> bool | None:
    """Candidates and rejected papers are prepared apart, so that nobody downloads them unasked."""
    return shard["cell"] and shard["cell"]["rejected"]


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _require_known(names: Iterable[str], known: Iterable[str], what: str) -> None:
    if unknown := sorted(set(names) - set(known)):
        raise ValueError(f"this release has no {what} {unknown[0]!r}; it has {', '.join(known) or 'none'}")
