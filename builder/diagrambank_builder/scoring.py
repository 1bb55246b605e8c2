"""The classify stage of a build: from figures in the work store to their scores, beside them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from more_itertools import peekable

from diagrambank_builder.classify.settings import Settings
from diagrambank_builder.crops import Cropped, images_of
from diagrambank_builder.executors import Executor, Stream
from diagrambank_builder.store import Entry, Store, key_of
from diagrambank_release.progress import Progress

if TYPE_CHECKING:
    from diagrambank_builder.classify.classifier import Scores

_DIGITS = 6
_MAY_BE_DIAGRAM = 0.05  # below this, the head's guess at a diagram type is noise


@dataclass(frozen=True)
class Scored:
    precision: str | None
    figures: list[dict[str, Any]]  # each figure's score columns


class _Unscored(NamedTuple):
    crops: Entry
    figures: list[dict[str, Any]]
    scores: Entry


def _entry(store: Store, cropped: Cropped, settings: Settings) -> Entry:
    seen = [(figure["pixels_sha256"], figure["figure_caption"]) for figure in cropped.figures]
    return store.entry("scores", key_of(seen, settings.model_dump(mode="json")))


def stored_scores(store: Store, cropped: Cropped, settings: Settings) -> Scored | None:
    return _entry(store, cropped, settings).read(Scored) if cropped.figures else Scored(None, [])


def score_all(
    papers: Iterable[tuple[Entry, Cropped]],
    settings: Settings,
    store: Store,
    executor: Executor,
    progress: Progress,
) -> None:
    """Score what the store lacks, while `papers` is being extracted. Load a model only then."""
    done = seen = 0

    def unscored() -> Iterator[_Unscored]:
        nonlocal seen
        for crops, cropped in papers:
            if not stored_scores(store, cropped, settings):
                seen += len(cropped.figures)
                yield _Unscored(crops, cropped.figures, _entry(store, cropped, settings))

    if waiting := peekable(unscored()):
        for entry, scored in executor.stream(partial(_scorer, settings), waiting):
            entry.write(scored)
            done += len(scored.figures)
            progress("classify", done, seen)


def _scorer(settings: Settings, threads: int) -> Stream[_Unscored, tuple[Entry, Scored]]:
    from diagrambank_builder.classify.classifier import Classifier, Picture

    classifier = Classifier(settings, threads)

    def pictures(paper: _Unscored) -> tuple[Entry, list[Picture]]:
        pairs = zip(images_of(paper.crops, paper.figures), paper.figures, strict=True)
        return paper.scores, [Picture(image, figure["figure_caption"]) for image, figure in pairs]

    def score(papers: Iterable[_Unscored]) -> Iterator[tuple[Entry, Scored]]:
        for entry, scores in classifier.score(map(pictures, papers)):
            yield entry, Scored(classifier.precision, [*map(_columns, scores)])

    return score


def _columns(scores: "Scores") -> dict[str, Any]:
    clip = {label: round(probability, _DIGITS) for label, probability in scores.clip.items()}
    label = max(clip, key=clip.__getitem__)
    head = scores.diagram_probability
    return {
        "clip_label": label,
        "clip_confidence": clip[label],
        "clip_scores": clip,
        "clip_resolution": scores.look,
        "head_label": scores.head_label,
        "diagram_probability": head and round(head, _DIGITS),
        "diagram_type": scores.diagram_type if label == "diagram" or (head or 0) >= _MAY_BE_DIAGRAM else None,
    }
