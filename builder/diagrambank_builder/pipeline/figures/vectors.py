"""Give the kept figures of a build their vector forms, wherever it has their PDF."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, groupby
from operator import itemgetter

import pyarrow.compute as pc
from more_itertools import map_reduce

from diagrambank import Row
from diagrambank_builder.executors.local import Executor
from diagrambank_builder.pipeline.figures.rows import FigureRows
from diagrambank_builder.vector.stage import PaperTask, Vectors, vectorize_papers, vectors_entry, with_vectors
from diagrambank_common.arrow import among
from diagrambank_common.errors import UserError
from diagrambank_release.format.manifest import ReleaseSettings
from diagrambank_release.format.release import own_verdicts
from diagrambank_release.metadata.addresses import masked

_COLUMNS = ("figure_id", "paper_id", "page", "bbox", "figure_number", "pixels_sha256", "fate")


def vectorize_kept(
    figures: FigureRows, deciding: Collection[str], settings: ReleaseSettings, executor: Executor
) -> dict[str, Row]:
    """The papers whose figures are to take their vector columns from the work store, with their new keys."""
    job, pdfs = figures.job, figures.intake.pdfs
    if not job.recipe.vector.enabled:
        return {}
    kept = map_reduce(
        _kept(figures, pdfs.keys() & figures.papers.keys(), deciding, settings), itemgetter("paper_id")
    )
    tasks = {}
    for paper_id, rows in sorted(kept.items()):
        paper, pdf = figures.papers[paper_id], pdfs[paper_id]
        tables = settings.recipes[paper["recipe"]]
        task = PaperTask(
            pdf.path, pdf.sha256, rows, tables["extract"]["dpi"], job.recipe.vector, paper["vectorization"]
        )
        is_done = paper["vectorization"] == task.key and vectors_entry(job.store, task.key).looks_whole()
        if not is_done or paper_id in figures.intake.fresh:
            tasks[paper_id] = task
    keys = vectorize_papers(tasks, job.store, executor, job.progress)
    return {
        paper_id: figures.papers[paper_id]
        | {"vectorization": key, "vector_problems": _problems(figures, key)}
        for paper_id, key in keys.items()
    }


def with_vector_columns(
    rows: Iterable[Row], vectorized: Mapping[str, Row], figures: FigureRows
) -> Iterator[Row]:
    for paper_id, group in groupby(rows, itemgetter("paper_id")):
        own = list(group)
        if paper := vectorized.get(paper_id):
            own = [*map(masked, with_vectors(own, _read(figures, paper["vectorization"])))]
        yield from own


def _kept(
    figures: FigureRows, paper_ids: set[str], deciding: Collection[str], settings: ReleaseSettings
) -> Iterator[Row]:
    rows: Iterable[Row] = figures.decided(paper_ids.intersection(deciding), deciding)
    if (old := figures.job.target.old) and (carried := paper_ids.difference(deciding)):
        released = own_verdicts(old.candidates([*_COLUMNS, "cascade_path", "overruled"]))
        may_be_kept = pc.or_(
            pc.equal(released["fate"], "kept"), among(released["figure_id"], settings.overrules)
        )
        rows = chain(
            rows, released.filter(pc.and_(may_be_kept, among(released["paper_id"], carried))).to_pylist()
        )
    for row in rows:
        if row["bbox"] and settings.overrules.get(row["figure_id"], row["fate"]) == "kept":
            yield {name: row[name] for name in _COLUMNS}


def _problems(figures: FigureRows, key: str) -> list[Row]:
    lost = (figure for figure in _read(figures, key).figures if "reason" in figure)
    return [{name: figure[name] for name in ("reason", "page", "figure_number")} for figure in lost]


def _read(figures: FigureRows, key: str) -> Vectors:
    if not (vectors := vectors_entry(figures.job.store, key).read(Vectors)):
        raise UserError(f"{figures.job.store.folder} was cleared during the build: run it again")
    return vectors
