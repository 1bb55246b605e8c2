"""The classify stage of a build: from figures in the work store to their scores, beside them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from more_itertools import peekable

from diagrambank_builder.classify.settings import Settings
from diagrambank_builder.executors.local import Executor, Stream
from diagrambank_builder.extract.crops import Crops, images_of
from diagrambank_builder.store import Store, key_of
from diagrambank_common.files.archive import Archive
from diagrambank_common.progress import Progress

if TYPE_CHECKING:
    from diagrambank_builder.classify.classifier import Scores

_DIGITS = 6
_MAY_BE_DIAGRAM = 0.05  # below this, the head's guess at a diagram type is noise


@dataclass(frozen=True)
class Scored:
    precision: str | None
    figures: list[dict[str, Any]]  # each figure's score columns


_Entries = tuple[Archive, Archive]  # of a paper's crops, and of its scores


class _Unscored(NamedTuple):
    crops: Archive
    figures: list[dict[str, Any]]
    scores: Archive


def scores_entry(store: Store, cropped: Crops, settings: Settings) -> Archive:
    seen = [(figure["pixels_sha256"], *_evidence(figure)) for figure in cropped.figures]
    return store.entry("scores", key_of(seen, settings.model_dump(mode="json")))


def _evidence(figure: dict[str, Any]) -> tuple[str, bool]:
    """Besides its pixels. An imported figure, or one from an earlier extractor, has only its caption."""
    return figure["figure_caption"], figure.get("typeset", False)


def stored_scores(store: Store, cropped: Crops, settings: Settings) -> Scored | None:
    return scores_entry(store, cropped, settings).read(Scored) if cropped.figures else Scored(None, [])


def classify_all(
    papers: Iterable[tuple[Archive, Crops]],
    settings: Settings,
    store: Store,
    executor: Executor,
    progress: Progress,
) -> dict[Archive, str | None]:
    """Score what the store lacks, while `papers` is being extracted. Load a model only then.

    Gives the precision of each paper's scores, by its crops.
    """
    done = seen = 0
    precisions: dict[Archive, str | None] = {}

    def unscored() -> Iterator[_Unscored]:
        nonlocal seen
        for crops, cropped in papers:
            if stored := stored_scores(store, cropped, settings):
                precisions[crops] = stored.precision
            else:
                seen += len(cropped.figures)
                yield _Unscored(crops, cropped.figures, scores_entry(store, cropped, settings))

    if waiting := peekable(unscored()):
        for (crops, scores), scored in executor.stream(partial(_scorer, settings), waiting):
            scores.write(scored)
            precisions[crops] = scored.precision
            done += len(scored.figures)
            progress("classify", done, seen)
    return precisions


def _scorer(settings: Settings, threads: int) -> Stream[_Unscored, tuple[_Entries, Scored]]:
    from diagrambank_builder.classify.classifier import Classifier, Picture

    classifier = Classifier(settings, threads)

    def pictures(paper: _Unscored) -> tuple[_Entries, list[Picture]]:
        pairs = zip(images_of(paper.crops, paper.figures), paper.figures, strict=True)
        return (paper.crops, paper.scores), [Picture(image, *_evidence(f)) for image, f in pairs]

    def score(papers: Iterable[_Unscored]) -> Iterator[tuple[_Entries, Scored]]:
        for entries, scores in classifier.score(map(pictures, papers)):
            yield entries, Scored(classifier.precision, [*map(score_columns, scores)])

    return score


def score_columns(scores: "Scores") -> dict[str, Any]:
    clip = scores.clip and {label: round(chance, _DIGITS) for label, chance in scores.clip.items()}
    label = max(clip, key=clip.__getitem__) if clip else None
    head = scores.diagram_probability
    return {
        "clip_label": label,
        "clip_confidence": max(clip.values()) if clip else None,
        "clip_scores": clip,
        "clip_resolution": scores.look if clip else None,
        "head_label": scores.head_label,
        "diagram_probability": head and round(head, _DIGITS),
        "diagram_type": scores.diagram_type if label == "diagram" or (head or 0) >= _MAY_BE_DIAGRAM else None,
    }
