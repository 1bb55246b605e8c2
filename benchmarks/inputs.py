"""What the cases run on, at one size. Each input is made when it is first asked for."""

import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from benchmarks import made_up, peers
from benchmarks.measure import Timing, command, program, returned, whole
from diagrambank_builder.sources.folder.source import SAMPLE

SIZES = ("small", "large")


@dataclass
class Inputs:
    size: str
    folder: Path
    corpus: Path
    rows: int
    part: str = "papers"
    """The corpus's folder of PDFs."""

    @property
    def is_large(self) -> bool:
        return self.size == "large"

    # ---- Papers: the sample's, or the corpus's

    @property
    def papers(self) -> Path:
        return self.corpus / self.part if self.is_large else SAMPLE

    @property
    def of_papers(self) -> str:
        return f"{len(list(self.papers.glob('*.pdf')))} papers"

    @cached_property
    def built(self) -> Path:
        """Holds the papers' `public` and `private` releases, and their `work` store."""

        def build(folder: Path) -> None:
            for kind, *flags in ("public",), ("private", "--private"):
                command("build", self.papers, "--out", folder / kind, "--work", folder / "work", *flags)

        return self._kept("built", build)

    @cached_property
    def yardstick(self) -> dict[str, Timing]:
        """The corpus's fixed workloads on these papers, and their sum as `all`. Empty without the corpus."""
        if not (script := self.corpus / "yardstick.py").is_file():
            return {}
        papers = self.papers if self.is_large else self._kept("labelled", _label_sample)
        seconds = returned(program(sys.executable, script, papers, "--clip"))
        seconds["all"] = seconds["render"] + seconds["clip"]
        return {name: Timing(value) for name, value in seconds.items()}

    # ---- Rows: the sample's, or made-up ones at the published dataset's size

    @property
    def of_rows(self) -> str:
        return f"{self.rows:,} rows"

    def rows_at(self, share: float) -> int:
        """For jobs that make their own rows. The slowest take a share, to keep the whole run short."""
        return round(self.rows * share) if self.is_large else 20

    @property
    def holdout(self) -> str:
        return "ICML" if self.is_large else "MockML"

    @cached_property
    def release(self) -> Path:
        """Do not change it: take a `copy`."""
        if not self.is_large:
            return self.built / "public"
        return self._kept(
            f"release-{self.rows}", lambda out: whole(made_up.write, self.built / "private", out, self.rows)
        )

    @cached_property
    def indexed(self) -> Path:
        """The release with an index, which is brought up to date even if it was kept."""
        folder = self._kept(f"indexed-{self.rows}", lambda out: copy(self.release, out))
        if self.is_large:
            whole(made_up.index, folder)
        else:
            command("index", folder)
        return folder

    def published(self, rows: int) -> Path:
        return self._kept(f"published-{rows}", lambda out: whole(made_up.published, out, rows))

    # ---- Floors that several cases stand beside

    @cached_property
    def hashing(self) -> tuple[str, Timing]:
        return "SHA-256 of the files", whole(peers.hash_files, self.release)

    @cached_property
    def reading_rows(self) -> tuple[str, Timing]:
        return "Arrow reads every row's text", whole(peers.read_candidates, self.release)

    def _kept(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self.folder / name).exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(draft := self.folder / f"unfinished-{name}", ignore_errors=True)
            make(draft)
            draft.rename(path)
        return path


@cache
def loading_models() -> tuple[str, Timing]:
    return "the libraries load both models", whole(peers.load_models, *made_up.model_folders())


def copy(release: Path, to: str | Path = "diagrambank") -> Path:
    """Shards are linked where the disk allows, since no command changes one in place."""

    def link_or_copy(source: str, target: str) -> None:
        same_disk = Path(source).stat().st_dev == Path(target).parent.stat().st_dev
        (os.link if same_disk and source.endswith(".parquet") else shutil.copy2)(source, target)

    return Path(shutil.copytree(release, to, copy_function=link_or_copy))


def _label_sample(folder: Path) -> None:
    """The sample as the yardstick wants a corpus: with its figures' boxes, and pages counted from 0."""
    shutil.copytree(SAMPLE, folder)
    command("extract", SAMPLE, "--no-images", "--out", folder / "found")
    figures = map(json.loads, (folder / "found" / "figures.jsonl").read_text("utf-8").splitlines())
    truth = (json.dumps(figure | {"page": figure["page"] - 1}) for figure in figures)
    (folder / "truth.jsonl").write_text("\n".join(truth))
