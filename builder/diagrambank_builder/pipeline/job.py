"""What every step of one build works with."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path

from diagrambank import Row, looks_like_a_release
from diagrambank_builder.cascade.run import Cascade
from diagrambank_builder.cascade.votes import open_votes
from diagrambank_builder.executors.local import Executor, LocalExecutor
from diagrambank_builder.extract.model import VERSION
from diagrambank_builder.extract.stage import extraction_key
from diagrambank_builder.pipeline.options import Options
from diagrambank_builder.pipeline.target import Target
from diagrambank_builder.recipe import Recipe, resolve
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_builder.store import Store
from diagrambank_builder.vector import stage as vector
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Note, Progress
from diagrambank_release.format.release import Release
from diagrambank_release.licensing.decisions import Decisions


@dataclass(frozen=True)
class Job:
    options: Options
    recipe: Recipe
    store: Store
    target: Target
    decisions: Decisions
    cascade: Cascade
    progress: Progress
    note: Note

    @property
    def released(self) -> Mapping[str, Row]:
        return self.target.papers

    @cached_property
    def marks(self) -> Row:
        """The columns of a paper that is scored and decided under this recipe."""
        return {"recipe": self.recipe.id, "scoring": self.recipe.scoring}

    def has_cropped(self, paper: Row) -> bool:
        """Whether it was cropped under this recipe. Only --rescore minds that an earlier extractor did it."""
        versions = range(VERSION, VERSION - 1 if self.options.rescore else 0, -1)
        keys = (extraction_key(paper["pdf_sha256"], self.recipe.extract, version) for version in versions)
        return paper["imported"] or paper["extraction"] in keys

    def has_scored(self, paper: Row) -> bool:
        """Only then do the recipe's thresholds mean anything for the paper's scores."""
        return self.has_cropped(paper) and paper["scoring"] == self.marks["scoring"]

    def executor(self) -> AbstractContextManager[Executor]:
        if self.options.executor == "local":
            return nullcontext(LocalExecutor(self.options.workers))
        from diagrambank_builder.executors.ray.executor import ray_executor

        return ray_executor(
            self.options.address, self.options.workers, self.store.scratch, self.note, software
        )


@cache
def software() -> str:
    """What decides a crop's pixels. A node with other versions would file other results under one key."""
    stages = f"extractor {VERSION}.{vector.VERSION}"
    return f"diagrambank {version('diagrambank')} ({stages}) and PyMuPDF {version('pymupdf')}"


@contextmanager
def open_job(options: Options, progress: Progress, note: Note) -> Iterator[Job]:
    """It holds the work store until the build ends."""
    options, store = options.checked(), Store(Path(options.work))
    if outer := next(filter(looks_like_a_release, options.out.resolve().parents), None):
        raise UserError(f"{options.out} would lie inside the release {outer}: run this from the folder above")
    with store.held(options.out), open_votes(store.folder) as votes:
        target = _target(options)
        if target.sample:  # it always shows what this version and this recipe make of it
            options = replace(options, sources=[SAMPLE], prune=True, rescore=True)
        recipe = resolve(options.recipe, target.manifest).pinned(store.folder)
        votes.remember(recipe.cascade)
        cascade = Cascade(recipe.cascade, votes)
        if not options.dry_run:
            cascade.check_keys()
        decisions = Decisions() if target.sample else Decisions.load(store.folder, options.out)
        yield Job(options, recipe, store, target, decisions, cascade, progress, note)


def _target(options: Options) -> Target:
    real = Target(Release.at(options.out))
    if options.restore and not real.old:
        raise UserError(f"{options.out} holds no real release to restore a figure in")
    if options.metadata and not options.sources and not real.old:
        raise UserError(f"{options.out} holds no real release for --metadata to correct: name some PDFs")
    if not options.sources and not real.old:
        return Target(real.existing, sample=True)
    amending = (options.private, options.recipe, options.overrule, options.rescore, options.restore)
    if not any((options.sources, options.metadata, *amending)):
        raise UserError(
            f"{options.out} holds a real release, which the sample never replaces: "
            "name some PDFs, or another --out"
        )
    return real
