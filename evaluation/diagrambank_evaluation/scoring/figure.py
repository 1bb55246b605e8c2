"""The scores of one figure."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

from diagrambank_evaluation.scoring.predictions import (
    Invalid,
    Prediction,
    Reading,
    checked,
    graph_in,
    svg_in,
)
from diagrambank_evaluation.scoring.similarity import similarity
from diagrambank_graphs.comparison.labels import overlap, text_of, words_of
from diagrambank_graphs.comparison.structure import compare
from diagrambank_graphs.comparison.trust import is_directed
from diagrambank_graphs.graph import Graph

SCORES = ("node_f1", "arrow_f1", "path_f1", "label_f1", "image_similarity")
MAX_SECONDS = 300  # for one picture. Its reader has limits of its own, so this only ends a stuck worker.


@dataclass(frozen=True)
class Reference:
    figure_id: str
    paper_id: str
    graph: Graph | None
    """None unless it is trusted."""
    readings: tuple[str, ...]
    """Of its text: all of its words, and those of its graph alone. A prediction gets the better score."""
    image: bytes | None
    svg: str | None


@dataclass(frozen=True)
class FigureScores:
    figure_id: str
    paper_id: str
    scores: dict[str, float]
    """Those that its reference allows, whatever was predicted."""
    file: str | None = None
    """None if the prediction is missing."""
    fault: str | None = None
    """Why the prediction is invalid."""
    has_picture: bool = False


def zero(reference: Reference, file: str | None = None, fault: str | None = None) -> FigureScores:
    has_arrows = reference.graph and is_directed(reference.graph)
    allowed = reference.graph, has_arrows, has_arrows, reference.readings, True
    scores = dict.fromkeys(compress(SCORES, allowed), 0.0)
    return FigureScores(reference.figure_id, reference.paper_id, scores, file, fault)


def score(task: tuple[Reference, Prediction]) -> FigureScores:
    reference, prediction = task
    nothing, file = zero(reference, prediction.main.name), prediction.main
    try:
        found = _of_content(reference, prediction)
        if prediction.picture:
            file = prediction.picture
            found["image_similarity"] = _of_picture(reference, prediction)
    except Invalid as fault:
        return zero(reference, file.name, str(fault))
    except OSError as error:
        return zero(reference, file.name, f"it cannot be read ({error.strerror})")
    scores = {name: round(found.get(name, 0.0), 6) for name in nothing.scores}
    return replace(nothing, scores=scores, has_picture=bool(prediction.picture))


def _of_content(reference: Reference, prediction: Prediction) -> dict[str, float]:
    """Readers err, so an SVG or a picture is also held against what its reader makes of the reference."""
    found: Reading
    others: list[Reading] = []
    if prediction.is_graph:
        found = (graph := graph_in(prediction)), text_of(graph)
    else:
        from diagrambank_evaluation.scoring import pictures  # graphs need neither PyMuPDF nor OCR

        is_svg = pictures.is_svg(prediction.main)
        found = pictures.read(svg_in(prediction.main) if is_svg else checked(prediction.main).read_bytes())
        if original := reference.svg if is_svg else reference.image:
            with suppress(Invalid):
                others.append(pictures.read(original))
    texts = [*reference.readings, *(text for _, text in others)]
    graphs = filter(None, [reference.graph, *(graph for graph, _ in others)])
    compared = [vars(compare(found[0], graph)) for graph in graphs] if found[0] and reference.graph else []
    best = max(compared, key=lambda scores: sum(scores.values()), default={})
    words = words_of(found[1])
    return best | {"label_f1": max((overlap(words, words_of(text)) for text in texts), default=0)}


def _of_picture(reference: Reference, prediction: Prediction) -> float:
    """An SVG is drawn in other fonts than the paper's, so it is also held against the reference's SVG."""
    from diagrambank_evaluation.scoring import pictures

    assert prediction.picture and reference.image
    picture, originals = pictures.picture_in(prediction.picture), [pictures.decoded(reference.image)]
    if reference.svg and pictures.is_svg(prediction.picture):
        with suppress(Invalid):
            originals.append(pictures.painted(pictures.drawing_of(reference.svg)))
    return max(similarity(picture, original) for original in originals)
