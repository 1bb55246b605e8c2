"""Scores for a stream of papers' figures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from diagrambank_builder.classify import checkpoints, pixels
from diagrambank_builder.classify.encoder import Encoder
from diagrambank_builder.classify.head import DIAGRAM, OTHER_LABELS, TYPES, Head, probability, settled
from diagrambank_builder.classify.looks import Look
from diagrambank_builder.classify.settings import DIAGRAM_TYPES, LABELS, Settings, head_file, pin
from diagrambank_builder.classify.streams import bundled, threaded
from diagrambank_release.errors import UserError

Key = TypeVar("Key")

BUNDLE = {"cpu": 32, "mps": 128, "cuda": 512}  # figures scored together: enough to fill the batches


@dataclass(frozen=True)
class Picture:
    image: bytes  # an opaque WebP or PNG, 8 bits a channel
    caption: str


@dataclass(frozen=True)
class Scores:
    """Without a head, only `clip` and `look` are set."""

    clip: dict[str, float]  # zero-shot probability of each of LABELS
    diagram_probability: float | None
    head_label: str | None
    diagram_type: str | None  # what it would be as a diagram, since a judge may keep what the head would not
    look: int  # side in pixels of the deepest look taken


class _Figure(NamedTuple):
    square: Tensor
    reading: np.ndarray | None  # the caption's part of the head's outputs


_Paper = tuple[Any, list[_Figure]]


class Classifier:
    def __init__(self, settings: Settings, workers: int) -> None:
        self.settings, self.workers = pin(settings), workers
        self.head = _load_head(self.settings)
        self.encoder = Encoder(self.settings)
        self.precision, self.device = self.encoder.precision, self.encoder.device
        if self.head and (self.head.encoder_sha256, self.head.resize) != (
            self.encoder.sha256,
            settings.resize,
        ):
            raise UserError(
                f"The head {settings.head!r} was not trained on {settings.model} with resize = "
                f'"{settings.resize}": train one with scripts/train_head.py, or set [classify] head = "none".'
            )
        sides = self.head.sides if self.head and settings.first_look else [self.encoder.side]
        self.looks = [Look(self.encoder, self.head, side) for side in sides]

    def score(self, papers: Iterable[tuple[Key, Sequence[Picture]]]) -> Iterator[tuple[Key, list[Scores]]]:
        """Decoding and the model run on their own threads, while the caller's thread waits on `papers`."""
        decoded = threaded(self._decode, papers, self.workers, ahead=4 * self.workers)
        bundles = bundled(decoded, lambda paper: len(paper[1]) or 1, BUNDLE[self.device])
        threads = self.workers if self.device == "cpu" else 1
        for scored in threaded(self._score_bundle, bundles, threads, ahead=2 * threads + 1):
            yield from scored

    def _decode(self, paper: tuple[Any, Sequence[Picture]]) -> _Paper:
        key, pictures = paper
        side = self.encoder.side
        squares = torch.empty(
            len(pictures), side, side, 3, dtype=torch.uint8, pin_memory=self.device == "cuda"
        )
        figures = []
        for picture, square in zip(pictures, squares.unbind(), strict=True):
            image = pixels.decode(picture.image)
            square.copy_(pixels.square(image, side, self.settings.resize))
            height, width, _ = image.shape
            figures.append(
                _Figure(square, self.head.read(picture.caption, width, height) if self.head else None)
            )
        return key, figures

    def _score_bundle(self, papers: list[_Paper]) -> list[tuple[Any, list[Scores]]]:
        waiting = dict(enumerate(figure for _, figures in papers for figure in figures))
        scores: dict[int, Scores] = {}
        for look in self.looks:
            if waiting:
                results = self._look_at(list(waiting.values()), look)
                scores.update(zip(waiting, results, strict=True))
                waiting = {
                    index: figure for index, figure in waiting.items() if not _is_settled(scores[index])
                }
        in_order = iter(scores.values())
        return [(key, list(islice(in_order, len(figures)))) for key, figures in papers]

    def _look_at(self, figures: list[_Figure], look: Look) -> list[Scores]:
        zero_shot, outputs = look.take([figure.square for figure in figures])
        clips = [dict(zip(LABELS, row, strict=True)) for row in zero_shot.tolist()]
        if not self.head:
            return [Scores(clip, None, None, None, look.side) for clip in clips]
        outputs = outputs + np.array([figure.reading for figure in figures])[:, look.index]
        chances = map(probability, outputs[:, DIAGRAM].tolist())
        others, types = outputs[:, OTHER_LABELS].argmax(1).tolist(), outputs[:, TYPES].argmax(1).tolist()
        return [
            Scores(clip, chance, LABELS[0 if chance >= 0.5 else 1 + other], DIAGRAM_TYPES[kind], look.side)
            for clip, chance, other, kind in zip(clips, chances, others, types, strict=True)
        ]


def _is_settled(scores: Scores) -> bool:
    return scores.diagram_probability is None or settled(scores.diagram_probability, scores.clip["diagram"])


def _load_head(settings: Settings) -> Head | None:
    path = head_file(settings)
    if path is None:
        return None
    if checkpoints.digest(path) != settings.head_sha256:
        raise UserError(
            f"The head {path} is not the one that the recipe pins: "
            "restore that file, or remove [classify] head_sha256 to use this one."
        )
    return Head.load(path)
