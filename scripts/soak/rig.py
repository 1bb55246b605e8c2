"""What every trial shares: papers, a fake Hub and judges, and what unbroken commands make of them."""

import json
import shutil
import signal
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import fake_hub
import fake_judges
from tiny_encoder import tiny_encoder
from typeset import Paper

REPO = "lab/diagrambank"
RELEASE, STORE = "diagrambank", ".diagrambank"
CALLS_AT_ONCE = 2  # to each judge
FIGURES = 8  # in each paper


@dataclass
class Rig:
    root: Path
    hub: fake_hub.FakeHub
    judges: fake_judges.Judges
    workers: int
    timed: bool
    """Whether to hold commands to their deadlines, which a busy machine can spoil."""
    originals: list[Path]
    """PDFs to mutate."""
    mutants: int
    memory_cap: int
    """In bytes, for each process that is given bad PDFs."""
    jobs: dict = field(default_factory=dict)
    slowest: dict[str, float] = field(default_factory=dict)

    @property
    def pdfs(self) -> Path:
        return self.root / "pdfs"

    @property
    def papers(self) -> list[Path]:
        return sorted(self.pdfs.glob("paper*.pdf"))

    def recipe(self, more: str) -> Path:
        """The rig's encoder, with more tables."""
        path = self.root / f"recipe-{zlib.crc32(more.encode())}.toml"
        path.write_text((self.root / "encoder.toml").read_text() + more)
        return path

    def desk(self, like: Path | None = None) -> Path:
        """A working folder for one trial, in place of the last one's."""
        shutil.rmtree(desk := self.root / "desk", ignore_errors=True)
        shutil.copytree(like, desk) if like else desk.mkdir()
        return desk

    def took(self, what: str, seconds: float) -> None:
        self.slowest[what] = max(seconds, self.slowest.get(what, 0))


@contextmanager
def rigged(
    root: Path,
    *,
    papers: int,
    workers: int,
    mutants: int,
    timed: bool,
    originals: list[Path],
    tiny: bool = True,
) -> Iterator[Rig]:
    # A background job ignores Ctrl-C, and its children would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with fake_hub.serving(root) as hub, fake_judges.serving() as judges:
            judges.script = _answer
            memory_cap = (3 if tiny else 4) * 2**30  # the real model's mapped file counts
            rig = Rig(root, hub, judges, workers, timed, originals, mutants, memory_cap)
            _write_papers(rig.pdfs, papers)
            model = f"model = {json.dumps(tiny_encoder(root / 'model'))}\n" if tiny else ""
            (root / "encoder.toml").write_text(f"[classify]\n{model}")
            judges.recipe(root / "judges.toml", doubt=(0, 1), concurrency=CALLS_AT_ONCE)
            yield rig
    finally:
        signal.signal(signal.SIGINT, before)


def files_in(folder: Path) -> dict[str, bytes]:
    """A lock that outlasts its command holds nothing, and the Hub names each commit at random."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in files
        if not path.name.endswith((".lock", ".origin.json"))
    }


def _answer(call: fake_judges.Call) -> fake_judges.Reply:
    label = "diagram" if zlib.crc32((call.model + call.image).encode()) % 4 else "plot"
    return fake_judges.Reply(fake_judges.completion(label), delay=0.01)


def _write_papers(folder: Path, count: int) -> None:
    """Papers whose figures all differ, and a broken PDF, so that the work store has a skip to remember."""
    rows, chance = ["file,paper_id,title,authors,venue,year,license"], Random(0)
    for n in range(count):
        paper = Paper(folder / f"paper{n:02}.pdf")
        for number in range(1, FIGURES + 1):
            sheet = paper.sheet()
            sheet.figure((150, 100, 460, 220), f"Figure {number}: A step of method {n}.")
            for _ in range(6):
                x, y = chance.uniform(150, 400), chance.uniform(100, 180)
                sheet.page.draw_rect((x, y, x + 60, y + 40), fill=[chance.random() for _ in "rgb"])
            sheet.prose(300, 380)
        venue = ("MockML", "DemoVision")[n % 2]
        rows.append(f"{paper.save().name},p{n},Method {n},Author {n},{venue},{2022 + n % 3},CC-BY-4.0")
    (folder / "papers.csv").write_text("\n".join(rows))
    (folder / "login.pdf").write_text("<html>Please sign in</html>")
