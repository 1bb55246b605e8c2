"""Draw each prediction and its reference."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from diagrambank import Row
from diagrambank_builder.executors.local import Executor
from diagrambank_common.progress import Progress
from diagrambank_evaluation.results import Evaluation
from diagrambank_evaluation.scoring.figure import FigureScores
from diagrambank_evaluation.scoring.predictions import Prediction
from diagrambank_release.exports.prompts import caption_of

MAX_SECONDS = 60  # for one picture


@dataclass
class View:
    figure: FigureScores
    caption: str
    credit: str
    reference: bytes | None = None
    prediction: bytes | None = None
    """As WebP. None if it is missing, invalid or cannot be drawn."""


def views_of(
    rows: Iterable[Row],
    files: Mapping[str, Prediction],
    result: Evaluation,
    executor: Executor,
    progress: Progress,
) -> list[View]:
    scored, views = {figure.figure_id: figure for figure in result.figures}, {}

    def sides() -> Iterator[tuple[str, str, bytes | Prediction]]:
        for row in rows:
            if figure := scored.get(name := row["figure_id"]):
                views[name] = View(figure, caption_of(row), row["credit"])
                yield name, "reference", row["image"]
                if figure.file and not figure.fault:
                    yield name, "prediction", files[name]

    for done, ((name, side, _), picture) in enumerate(executor.run(_draw, sides(), MAX_SECONDS), 1):
        setattr(views[name], side, picture if isinstance(picture, bytes) else None)
        progress("draw", done, 2 * result.rows - result.missing - result.invalid)
    return [views[name] for name in scored]


def _draw(side: tuple[str, str, bytes | Prediction]) -> bytes | None:
    from diagrambank_evaluation.review.drawing import draw  # only workers need PyMuPDF and Graphviz

    return draw(side[2])
