"""The vector stage: each figure is a task of its own, so one that fails loses only its vector form."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from more_itertools import map_reduce

from diagrambank_builder.executors.local import Executor
from diagrambank_builder.executors.workers import Failure
from diagrambank_builder.extract.model import BBox, Settings, Skip
from diagrambank_builder.store import Store, key_of
from diagrambank_builder.vector.model import Limits, NoVectorForm
from diagrambank_common.files.archive import Archive
from diagrambank_common.progress import Progress

# Part of the work store's key: raise it whenever the same figure would give another result.
VERSION = 4
VECTOR_COLUMNS = ("form", "graph", "graph_coverage", "words", "words_source", "smallest_text", "svg_size")
_PLACE = ("page", "bbox", "figure_number", "pixels_sha256")
Row = dict[str, Any]


@dataclass(frozen=True)
class Task:
    pdf: Path
    page: int
    bbox: BBox
    dpi: int
    limits: Limits


class Vectorized(NamedTuple):
    svg: bytes
    columns: Row


@dataclass(frozen=True)
class Vectors:
    """One paper's archive. The writer reads it as `StoredFigures`."""

    figures: list[Row]
    """Each figure's place, with its columns or with the `reason` for which it has none."""
    settings: str
    heavy: str = "svg"


@dataclass(frozen=True)
class PaperTask:
    pdf: Path
    pdf_sha256: str
    figures: Sequence[Row]
    dpi: int
    limits: Limits
    earlier: str | None = None
    """The key of an archive whose figures need not be done again."""

    @property
    def settings(self) -> str:
        return key_of(self.pdf_sha256, VERSION, self.dpi, [*map(float, astuple(self.limits))])

    @property
    def key(self) -> str:
        return key_of(self.settings, sorted(_where(figure) for figure in self.figures))


def vectors_entry(store: Store, key: str) -> Archive:
    return store.entry("vectors", key)


def vectorize_figures(
    tasks: Iterable[Task], limits: Limits, executor: Executor
) -> Iterator[tuple[Task, Vectorized | Failure]]:
    # The limit is on CPU time. This one only ends a worker that is stuck.
    return executor.run(vectorize_figure, tasks, 4 * limits.max_seconds + 60)


def vectorize_figure(task: Task) -> Vectorized | Failure:
    from diagrambank_builder.extract.pdf.document import open_pdf  # only workers need PyMuPDF
    from diagrambank_builder.vector.figure import vectorize

    if isinstance(document := open_pdf(task.pdf, Settings(max_bytes=2**40, max_pages=2**30)), Skip):
        return Failure("crashed", document.detail)
    try:
        with document:
            found = vectorize(document[task.page - 1], task.bbox, task.dpi, task.limits)
    except NoVectorForm as error:
        return Failure(error.reason, error.detail)
    columns, svg = asdict(found), found.svg.encode()
    del columns["svg"]
    return Vectorized(svg, columns | {"figure_text": found.figure_text, "svg_size": len(svg)})


def vectorize_papers(
    papers: Mapping[str, PaperTask], store: Store, executor: Executor, progress: Progress
) -> dict[str, str]:
    """Each paper's key in the work store. Only what that lacks is done."""
    keys = {paper_id: paper.key for paper_id, paper in papers.items()}
    waiting = {i: paper for i, paper in papers.items() if not vectors_entry(store, keys[i]).read(Vectors)}
    results: dict[str, dict[tuple, Vectorized | Failure]] = {}
    owners: dict[Task, list[str]] = {}
    done, total = 0, sum(len(paper.figures) for paper in waiting.values())

    def store_if_whole(paper_id: str) -> None:
        nonlocal done
        paper = waiting[paper_id]
        if results[paper_id].keys() >= {*map(_where, paper.figures)}:
            keys[paper_id] = _store(paper, results.pop(paper_id), store)
            progress("vector", done := done + len(paper.figures), total)

    def tasks() -> Iterator[Task]:
        for paper_id, paper in waiting.items():
            results[paper_id] = dict(_earlier(paper, store))
            places = sorted({*map(_where, paper.figures)} - results[paper_id].keys())
            store_if_whole(paper_id)
            for task in (Task(paper.pdf, *place, paper.dpi, paper.limits) for place in places):
                owners.setdefault(task, []).append(paper_id)
                yield task

    if limits := next((paper.limits for paper in waiting.values()), None):
        for task, result in vectorize_figures(tasks(), limits, executor):
            results[paper_id := owners[task].pop()][task.page, task.bbox] = result
            store_if_whole(paper_id)
    return keys


def with_vectors(figures: Iterable[Row], vectors: Vectors) -> Iterator[Row]:
    stored = map_reduce((figure for figure in vectors.figures if "stored_as" in figure), _where)
    for figure in figures:
        found = stored.get(_where(figure), [{}])[0] if figure["bbox"] else {}
        text = {"figure_text": found["figure_text"]} if found else {}
        yield figure | {name: found.get(name) for name in VECTOR_COLUMNS} | text


def _where(figure: Row) -> tuple[int, BBox]:
    left, top, right, bottom = map(float, figure["bbox"])
    return figure["page"], (left, top, right, bottom)


def _earlier(paper: PaperTask, store: Store) -> Iterator[tuple[tuple, Vectorized | Failure]]:
    archive = vectors_entry(store, paper.earlier or "")
    if not (paper.earlier and (vectors := archive.read(Vectors)) and vectors.settings == paper.settings):
        return
    for figure in vectors.figures:
        if "stored_as" in figure:
            yield _where(figure), Vectorized(archive.files([figure["stored_as"]])[0], figure)
        elif figure["reason"] != "crashed":
            yield _where(figure), Failure(figure["reason"], figure["detail"])


def _store(paper: PaperTask, results: Mapping[tuple, Vectorized | Failure], store: Store) -> str:
    """A crash may pass, so its paper goes under another key than the next build will look for."""
    crashed = any(isinstance(result, Failure) and result.reason == "crashed" for result in results.values())
    key, figures = key_of(paper.key, "crashed") if crashed else paper.key, []
    with vectors_entry(store, key).writing() as writer:
        for figure in sorted(paper.figures, key=_where):
            place, result = {name: figure[name] for name in _PLACE}, results[_where(figure)]
            if isinstance(result, Failure):
                figures.append(place | vars(result))
            else:
                figures.append(result.columns | place | {"stored_as": writer.add_file(result.svg)})
        writer.set_result(Vectors(figures, paper.settings))
    return key
