"""`diagrambank.classify`: which figures are diagrams, as a build under the default recipe would have it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from PIL import Image

from diagrambank_builder.api.figures import Figure
from diagrambank_builder.cascade import settings as cascade
from diagrambank_builder.cascade.rules import decide
from diagrambank_builder.classify.classifier import Classifier, Picture
from diagrambank_builder.classify.settings import Settings
from diagrambank_builder.classify.stage import score_columns
from diagrambank_builder.executors.local import cores
from diagrambank_builder.extract.pdf.render import encode
from diagrambank_common.errors import UserError
from diagrambank_common.images import on_white
from diagrambank_common.notebook import Gallery, figure_html


@dataclass(frozen=True)
class Classification:
    is_diagram: bool
    label: str
    """`diagram`, `plot`, `photo` or `other`."""
    diagram_probability: float
    diagram_type: str | None
    figure: Figure | Image.Image = field(repr=False)

    def _repr_html_(self) -> str:
        image = self.figure.image if isinstance(self.figure, Figure) else self.figure
        title = f"{self.label}: {self.diagram_type}" if self.is_diagram else self.label
        return figure_html(image, title, f"The probability of a diagram is {self.diagram_probability:.2f}.")


def classify(figures: Figure | Image.Image | Iterable[Figure | Image.Image]) -> Gallery[Classification]:
    """One result for each figure from `extract`, or PIL image. The model loads once."""
    figures = [figures] if isinstance(figures, Figure | Image.Image) else list(figures)
    if not all(isinstance(figure, Figure | Image.Image) for figure in figures):
        raise UserError("classify takes the figures that `extract` gives, or PIL images")
    results = Gallery[Classification]()
    for figure, (scores,) in _classifier().score((figure, [_picture(figure)]) for figure in figures):
        row = score_columns(scores)
        is_diagram = decide(row, cascade.Settings(), {}).fate == "kept"
        kind = row["diagram_type"] if is_diagram else None
        results.append(
            Classification(is_diagram, row["head_label"], row["diagram_probability"], kind, figure)
        )
    return results


def _picture(figure: Figure | Image.Image) -> Picture:
    return (
        Picture(figure.encoded, figure.caption, figure.typeset)
        if isinstance(figure, Figure)
        else Picture(encode(on_white(figure)), "")
    )


@cache
def _classifier() -> Classifier:
    return Classifier(Settings(), cores())
