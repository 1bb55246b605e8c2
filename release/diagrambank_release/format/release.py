"""Read a release on disk."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from more_itertools import map_reduce
from pydantic import ValidationError

from diagrambank import FIGURE_FEATURES, STAGED, Cell, Row, Snapshot, cell_of
from diagrambank_common.arrow import among
from diagrambank_common.errors import UserError, explain
from diagrambank_common.files.hashes import Hashes
from diagrambank_release.format.manifest import File, Manifest, Shard, hash_bits
from diagrambank_release.format.origin import Origin
from diagrambank_release.format.upgrade import read_papers
from diagrambank_release.write.plan import own_verdict

CELL_COLUMNS = (
    "figure_id",
    "paper_id",
    "venue",
    "year",
    "decision",
    "fate",
    "repeat",
    "clip_label",
    "clip_confidence",
)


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
        if "README.md" in names and names & {"manifest.json", "references.bib", STAGED}:
            return cls.open(folder)
        unfinished = {"data", "assets"} if STAGED in names else set()
        if any(not name.startswith(".") for name in names - unfinished) or not folder.is_dir():
            raise UserError(f"{folder} holds something other than a release: name a new or empty folder")
        return None

    @cached_property
    def origin(self) -> Origin | None:
        return Origin.of(self.folder)

    def path(self, file: File) -> Path:
        """Where a listed file is, once it is known to be whole. A partial copy fetches what it lacks."""
        if not self.holds(file) and self.origin and self.origin.has(file):
            self.origin.fetch(file, self.folder)
        for path in self._places(file):
            if path.is_file() and self._hashes.of(path) == file.sha256:
                return path
        fault = "does not match its hash in the manifest" if path.exists() else "is missing"
        mend = "build again without it" if isinstance(file, Shard) and file.cell else "restore it from a copy"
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
        manifest = self.manifest
        rows = read_papers(self.path(manifest.files["papers"]), manifest.format, manifest.licenses)
        return {row["paper_id"]: row for row in rows}

    @cached_property
    def candidate_files(self) -> list[Path]:
        return [self.path(shard) for shard in self.manifest.shards if shard.cell is None]

    def candidate_files_not_in(self, other: "Release | None") -> list[Path]:
        shared = {shard.sha256 for shard in other.manifest.shards} if other else set()
        return [self.path(s) for s in self.manifest.shards if not s.cell and s.sha256 not in shared]

    def candidates(self, columns: Iterable[str]) -> pa.Table:
        """Some columns of every figure."""
        return pa.concat_tables(pq.ParquetFile(path).read(list(columns)) for path in self.candidate_files)

    def column(self, name: str, figure_ids: Iterable[str]) -> dict[str, Any]:
        """One column of a few figures, by id."""
        tables = self._rows_with("figure_id", set(figure_ids), ["figure_id", name])
        return {row["figure_id"]: row[name] for table in tables for row in table.to_pylist()}

    def _rows_with(self, key: str, values: Collection[str], columns: list[str]) -> Iterator[pa.Table]:
        """A table for each `candidates` shard that has some of these values. The others are not read."""
        wanted = pa.array(values, pa.string())
        for file in map(pq.ParquetFile, self.candidate_files if values else ()):
            if (found := pc.is_in(file.read([key])[key], wanted)).to_numpy().any():
                yield file.read(columns).filter(found)

    def link_only_ids(self) -> set[str]:
        table = self.candidates(["figure_id", "link_only"])
        return set(table["figure_id"].filter(table["link_only"]).to_pylist())

    def figures_of(self, paper_ids: Iterable[str]) -> Iterator[tuple[str, list[Row]]]:
        """Each of these papers with its figures, as the cascade left them before any overrule."""
        for table in self._rows_with(
            "paper_id", self.papers.keys() & paper_ids, [*FIGURE_FEATURES, "overruled"]
        ):
            papers: dict[str, list[Row]] = {}
            for row in map(own_verdict, table.to_pylist()):
                del row["overruled"]
                papers.setdefault(row["paper_id"], []).append(row)
            yield from papers.items()

    def images(self, figure_ids: Iterable[str]) -> Iterator[Row]:
        """The released images of these figures: rows of `figure_id`, `pixels_sha256` and `image` bytes."""
        by_shard = map_reduce(self.shards_of(figure_ids).items(), itemgetter(1), itemgetter(0))
        for shard, ids in by_shard.items():
            if not (shard.images and self.can_get(shard)):
                continue
            file, wanted = pq.ParquetFile(self.path(shard)), set(ids)
            for group in range(file.num_row_groups):
                if wanted.isdisjoint(file.read_row_group(group, ["figure_id"])["figure_id"].to_pylist()):
                    continue
                for row in file.read_row_group(group, ["figure_id", "pixels_sha256", "image"]).to_pylist():
                    if row["image"] and row["figure_id"] in wanted:
                        yield row | {"image": row["image"]["bytes"]}

    @cached_property
    def shard_of(self) -> dict[str, Shard]:
        """Each shown figure's shard."""
        return self.shards_of(self._placing["figure_id"].to_pylist())

    def shards_of(self, figure_ids: Iterable[str]) -> dict[str, Shard]:
        """From the candidates alone: a partial copy fetches no shard to look."""
        if not (wanted := list(figure_ids)):
            return {}
        return {
            row["figure_id"]: shard
            for row in self._placing.filter(among(self._placing["figure_id"], wanted)).to_pylist()
            for shard in self._by_cell.get((cell_of(row), row["recipe"]), ())
            if hash_bits(row["paper_id"]).startswith(shard.prefix)
        }

    @cached_property
    def _by_cell(self) -> dict[tuple[Cell | None, str], list[Shard]]:
        return map_reduce(self.manifest.shards, lambda shard: shard.key[1:3])

    @cached_property
    def _placing(self) -> pa.Table:
        rows, shards = self.candidates(CELL_COLUMNS), (s for s in self.manifest.shards if not s.cell)
        return rows.append_column("recipe", pa.chunked_array(pa.repeat(s.recipe, s.rows) for s in shards))
