"""Read a release on disk. A partial copy reaches the Hub only in `download`."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import map_reduce
from pydantic import ValidationError

from diagrambank import FIGURE_FEATURES, HEAVY, STAGED, Row, Snapshot, cell_of, looks_like_a_release
from diagrambank_common.arrow import among, with_columns
from diagrambank_common.errors import UserError, explain
from diagrambank_common.files.hashes import Hashes
from diagrambank_release.format.manifest import File, Manifest, Shard, hash_bits
from diagrambank_release.format.origin import Origin
from diagrambank_release.format.parquet import read_columns, read_heavy

CELL_COLUMNS = (
    *("figure_id", "paper_id", "venue", "year", "decision"),
    *("fate", "repeat", "clip_label", "clip_confidence"),
)
VERDICT = ("fate", "cascade_path")


def own_verdicts(rows: pa.Table) -> pa.Table:
    """The rows as the cascade decided them, before any overrule."""
    own = {name: pc.coalesce(pc.struct_field(rows["overruled"], name), rows[name]) for name in VERDICT}
    return with_columns(rows.drop_columns("overruled"), **own)


@dataclass(frozen=True)
class Release:
    folder: Path
    manifest: Manifest
    sha256: str
    _hashes: Hashes = field(default_factory=Hashes, init=False, compare=False, repr=False)

    @classmethod
    def open(cls, folder: Path) -> "Release":
        try:
            snapshot = Snapshot.open(Path(folder))
            return cls(Path(folder).expanduser(), Manifest.model_validate(snapshot.manifest), snapshot.sha256)
        except ValidationError as error:
            raise UserError(
                f"{folder}/manifest.json is not a DiagramBank manifest: {explain(error)}"
            ) from None
        except (KeyError, TypeError) as error:
            raise UserError(f"{folder}/manifest.json is not a DiagramBank manifest: see {error}") from None
        except (ValueError, FileNotFoundError) as error:
            raise UserError(str(error)) from None

    @classmethod
    def at(cls, folder: Path) -> "Release | None":
        """The release in a folder that is about to be written to, or None if there is none yet."""
        if not folder.exists():
            return None
        names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
        has_card = "README.md" in names and names & {"manifest.json", "references.bib", STAGED}
        if has_card or looks_like_a_release(folder):
            return cls.open(folder)
        unfinished = {"data", "assets"} if STAGED in names else set()
        if any(not name.startswith(".") for name in names - unfinished) or not folder.is_dir():
            raise UserError(f"{folder} holds something other than a release: name a new or empty folder")
        return None

    @cached_property
    def origin(self) -> Origin | None:
        return Origin.of(self.folder)

    def download(self, file: File) -> Path:
        """Like `path`, but a partial copy first fetches the file if it lacks it."""
        if not self.holds(file) and self.origin and self.origin.has(file):
            self.origin.fetch(file, self.folder)
        return self.path(file)

    def path(self, file: File) -> Path:
        """Where a listed file is, once it is known to be whole."""
        for path in self._places(file):
            if path.is_file() and self._hashes.of(path) == file.sha256:
                return path
        fault = "does not match its hash in the manifest" if path.exists() else "is missing"
        can_rewrite = isinstance(file, Shard) and file.kind != "candidates"
        again = f"{'delete it, and ' if path.exists() else ''}run the build again"
        mend = again if can_rewrite else "restore it from a copy"
        if self.origin and self.origin.has(file):
            mend = f"run `diagrambank pull {self.origin.repo}`"
        raise UserError(f"{path} {fault}: {mend}")

    def holds(self, file: File) -> bool:
        """Whether a file is here at its full size. Hashing it is left to those who read it."""
        return any(path.is_file() and path.stat().st_size == file.bytes for path in self._places(file))

    def can_get(self, file: File) -> bool:
        return self.holds(file) or bool(self.origin and self.origin.has(file))

    def _places(self, file: File) -> tuple[Path, Path]:
        return self.folder / STAGED / file.path, self.folder / file.path

    @cached_property
    def papers(self) -> dict[str, Row]:
        from diagrambank_release.format.upgrade import read_papers  # slow to import, and a search needs none

        rows = read_papers(self.path(self.manifest.files["papers"]), self.manifest)
        return {row["paper_id"]: row for row in rows}

    @cached_property
    def candidate_files(self) -> list[Path]:
        return [*map(self.path, self.manifest.of_kind("candidates"))]

    def download_candidates(self, but_for: "Release | None" = None) -> list[Path]:
        """Without the shards that another release has too, in which nothing can differ."""
        shared = {shard.sha256 for shard in but_for.manifest.shards} if but_for else set()
        return [self.download(s) for s in self.manifest.of_kind("candidates") if s.sha256 not in shared]

    def candidates(self, columns: Iterable[str]) -> pa.Table:
        """Some columns of every figure."""
        columns = list(dict.fromkeys(columns))
        return pa.concat_tables(read_columns(path, columns) for path in self.candidate_files)

    def rows(self, figure_ids: Iterable[str], columns: Iterable[str]) -> dict[str, Row]:
        """Some columns of a few figures, by id."""
        tables = self._rows_with("figure_id", set(figure_ids), ["figure_id", *columns])
        return {row["figure_id"]: row for table in tables for row in table.to_pylist()}

    def _rows_with(self, key: str, values: Collection[str], columns: list[str]) -> Iterator[pa.Table]:
        """A table for each `candidates` shard that has some of these values. The others are not read."""
        wanted = pa.array(values, pa.string())
        for path in self.candidate_files if values else ():
            if (found := pc.is_in(read_columns(path, [key])[key], wanted)).to_numpy().any():
                yield read_columns(path, columns).filter(found)

    @cached_property
    def link_only_ids(self) -> set[str]:
        table = self.candidates(["figure_id", "link_only"])
        return set(table["figure_id"].filter(table["link_only"]).to_pylist())

    def figures_of(self, paper_ids: Iterable[str]) -> Iterator[tuple[str, list[Row]]]:
        """Each of these papers with its figures, as the cascade left them."""
        for table in self._rows_with(
            "paper_id", self.papers.keys() & paper_ids, [*FIGURE_FEATURES, "overruled"]
        ):
            yield from map_reduce(own_verdicts(table).to_pylist(), itemgetter("paper_id")).items()

    def download_heavy(self, figure_ids: Iterable[str], kind: str = "images") -> Iterator[tuple[Row, bytes]]:
        """The `figure_id` and `pixels_sha256` of those of these figures that have an image, say, with it."""
        by_shard = map_reduce(self.shards_of(figure_ids, kind).items(), itemgetter(1), itemgetter(0), set)
        for shard, ids in by_shard.items():
            if self.can_get(shard) and (shard.images or kind != "images"):
                rows = read_columns(path := self.download(shard), ["figure_id", "pixels_sha256"]).to_pylist()
                places = [at for at, row in enumerate(rows) if row["figure_id"] in ids]
                cells = zip(places, read_heavy(path, HEAVY[kind], places), strict=True)
                yield from ((rows[at], data) for at, data in cells if data)

    @cached_property
    def shard_of(self) -> dict[str, Shard]:
        """The shard of images of each figure that is in one."""
        return self.shards_of(self._cells["figure_id"].to_pylist())

    def shards_of(self, figure_ids: Iterable[str], kind: str = "images") -> dict[str, Shard]:
        """It needs only the candidates."""
        if not (wanted := list(figure_ids)):
            return {}
        by_cell = map_reduce(self.manifest.of_kind(kind), lambda shard: (shard.key.cell, shard.recipe))
        return {
            row["figure_id"]: shard
            for row in self._cells.filter(among(self._cells["figure_id"], wanted)).to_pylist()
            for shard in by_cell.get((cell_of(row), row["recipe"]), ())
            if hash_bits(row["paper_id"]).startswith(shard.prefix)
        }

    @cached_property
    def _cells(self) -> pa.Table:
        recipes = (pa.repeat(shard.recipe, shard.rows) for shard in self.manifest.of_kind("candidates"))
        return self.candidates(CELL_COLUMNS).append_column("recipe", pa.chunked_array(recipes))
