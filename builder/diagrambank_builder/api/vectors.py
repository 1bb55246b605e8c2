"""`extract --vector`: every figure's SVG in a file, and its other vector columns on its line."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from diagrambank_builder.executors.local import Executor
from diagrambank_builder.extract.model import Extraction, Problem
from diagrambank_common.progress import Progress

Place = tuple[str, int]  # a PDF's name, and a figure's place among its figures


def write_vectors(
    papers: Mapping[str, tuple[Path, Extraction[str]]],
    out: Path,
    dpi: int,
    debug: bool,
    executor: Executor,
    progress: Progress,
) -> Iterator[tuple[Place, dict[str, Any]]]:
    """A figure with no vector form has these columns null, and its paper a problem."""
    from diagrambank_builder.vector.model import Limits  # a plain `extract` starts faster without these
    from diagrambank_builder.vector.stage import VECTOR_COLUMNS, Task, Vectorized, vectorize_figures

    places: dict[Task, list[Place]] = {}
    for name, (pdf, paper) in papers.items():
        for at, figure in enumerate(paper.figures):
            places.setdefault(Task(pdf, figure.page, figure.bbox, dpi, Limits()), []).append((name, at))
    for done, (task, found) in enumerate(vectorize_figures(places, Limits(), executor), 1):
        progress("vector", done, len(places))
        for name, at in places[task]:
            paper = papers[name][1]
            if not isinstance(found, Vectorized):
                paper.problems.append(
                    Problem(
                        f"no_vector_{found.reason}", task.page, paper.figures[at].figure_number, found.detail
                    )
                )
                yield (name, at), dict.fromkeys((*VECTOR_COLUMNS, "svg"))
                continue
            _write(out / (svg := f"svg/{name}/{at + 1:03}.svg"), found.svg)
            if debug and found.columns["graph"]:
                from diagrambank_builder.api.debug import draw_graph

                _write(
                    out / f"debug/{name}/graph-{at + 1:03}.png",
                    draw_graph(found.svg.decode(), found.columns["graph"]),
                )
            yield (name, at), found.columns | {"svg": svg}


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
