"""Draw each prediction and its reference."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from diagrambank import Row
from diagrambank_builder.executors.local import Executor
from diagrambank_common.progress import Progress
from diagrambank_evaluation.results import Evaluation
from diagrambank_evaluation.scoring.figure import FigureScores
from diagrambank_evaluation.scoring.predictions import Prediction
from diagrambank_graphs.comparison.trust import trusted_graph
from diagrambank_graphs.graph import Graph
from diagrambank_release.exports.prompts import caption_of

MAX_SECONDS = 60  # for one picture
_Side = tuple[str, str, bytes | Graph | Prediction]  # a figure's id, a field of its view, and what to draw


@dataclass
class View:
    figure: FigureScores
    caption: str
    credit: str
    reference: bytes | None = None
    prediction: bytes | None = None
    """As WebP. None if it is missing, invalid or cannot be drawn."""
    graph: bytes | None = None
    """The reference's graph, if scores came from it."""


def views_of(
    rows: Iterable[Row],
    files: Mapping[str, Prediction],
    result: Evaluation,
    executor: Executor,
    progress: Progress,
    graphs: bool,
) -> list[View]:
    scored, views = {figure.figure_id: figure for figure in result.figures}, {}

    def sides() -> Iterator[_Side]:
        for row in rows:
            if figure := scored.get(name := row["figure_id"]):
                views[name] = View(figure, caption_of(row), row["credit"])
                yield name, "reference", row["image"]
                if graphs and (graph := trusted_graph(row)):
                    yield name, "graph", graph
                if figure.file and not figure.fault:
                    yield name, "prediction", files[name]

    total = 2 * result.rows - result.missing - result.invalid + graphs * result.graph_rows
    for done, ((name, side, _), picture) in enumerate(executor.run(_draw, sides(), MAX_SECONDS), 1):
        setattr(views[name], side, picture if isinstance(picture, bytes) else None)
        progress("draw", done, total)
    return [views[name] for name in scored]


def _draw(side: _Side) -> bytes | None:
    from diagrambank_evaluation.review.drawing import draw  # only workers need PyMuPDF and Graphviz

    return draw(side[2])
