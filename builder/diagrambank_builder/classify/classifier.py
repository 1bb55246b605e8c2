"""Scores for a stream of papers' figures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, starmap
from typing import Any, NamedTuple, TypeVar

import numpy as np
from more_itertools import constrained_batches
from torch import Tensor

from diagrambank_builder.classify.model import pixels
from diagrambank_builder.classify.model.encoder import Encoder
from diagrambank_builder.classify.model.head import Head, Look
from diagrambank_builder.classify.model.passes import EncoderPass
from diagrambank_builder.classify.model.precision import recorded_name
from diagrambank_builder.classify.model.zero_shot import label_vectors, zero_shot
from diagrambank_builder.classify.scores import Opinions, Scores, settled
from diagrambank_builder.classify.settings import Settings, head_file, pin
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of
from diagrambank_common.threads import threaded

Key = TypeVar("Key")

BUNDLE = {"cpu": 48, "mps": 128, "cuda": 512}  # figures scored together: enough to fill the batches
DECODERS = 12  # at most: more threads only queue for the GIL, ahead of the one that feeds a GPU


@dataclass(frozen=True)
class Picture:
    image: bytes  # an opaque WebP or PNG, 8 bits a channel
    caption: str
    typeset: bool = False  # its PDF draws it with nothing but text, rules and frames


class _Decoded(NamedTuple):
    key: Any
    squares: Tensor
    terms: list[list[int]]  # of each figure, in the head's vocabulary
    typeset: list[bool]


class Classifier:
    def __init__(self, settings: Settings, workers: int) -> None:
        self.settings, self.workers = pin(settings), workers
        self.head = _load_head(self.settings)
        self.encoder = Encoder(self.settings)
        self.precision, self.device = recorded_name(self.encoder.precision), self.encoder.device
        if self.head and (self.head.encoder_sha256, self.head.resize) != (
            self.encoder.sha256,
            settings.resize,
        ):
            raise UserError(
                f"The head {settings.head!r} was not trained on {settings.model} with resize = "
                f'"{settings.resize}": train one with scripts/head, or set [classify] head = "none".'
            )
        self.labels, looks = _labels_and_looks(self.settings, self.head, self.encoder)
        self.looks = [EncoderPass(self.encoder, *look) for look in looks]

    def score(self, papers: Iterable[tuple[Key, Sequence[Picture]]]) -> Iterator[tuple[Key, list[Scores]]]:
        """Decoding and the model run on their own threads, while the caller's thread waits on `papers`."""
        decoders = min(self.workers, DECODERS)
        decoded = threaded(self._decode, papers, decoders, ahead=4 * decoders)
        bundles = constrained_batches(
            decoded, BUNDLE[self.device], get_len=lambda paper: len(paper.squares) or 1, strict=False
        )
        threads = self.workers if self.device == "cpu" else 1
        for scored in threaded(self._score_bundle, bundles, threads, ahead=2 * threads + 1):
            yield from scored

    def _decode(self, paper: tuple[Any, Sequence[Picture]]) -> _Decoded:
        key, pictures = paper
        squares, captions = [], []
        for picture in pictures:
            image = pixels.decode(picture.image)
            squares.append(pixels.square(image, self.encoder.side, self.settings.resize))
            captions.append((picture.caption, image.shape[1], image.shape[0]))
        terms = list(starmap(self.head.look_up, captions)) if self.head else []
        joined = pixels.joined(squares, self.encoder.side, self.device == "cuda")
        return _Decoded(key, joined, terms, [picture.typeset for picture in pictures])

    def _score_bundle(self, papers: Sequence[_Decoded]) -> list[tuple[Any, list[Scores]]]:
        squares = [paper.squares for paper in papers]
        # Once for the bundle, because each call to numpy hands the GIL over.
        terms = [each for paper in papers for each in paper.terms]
        typeset = [each for paper in papers for each in paper.typeset]
        readings = self.head.read(terms, typeset) if self.head else np.empty(0)
        rows = list(range(sum(map(len, squares))))
        scores: dict[int, Scores] = {}
        opinions = Opinions(len(rows))
        for encoding in self.looks:
            if rows:
                look, features = encoding.look, encoding.take(squares, rows)
                clip = None if look.is_glance else zero_shot(features, self.labels)
                outputs = self.head.outputs(look, features, readings[rows]) if self.head else None
                scores.update(zip(rows, opinions.add(look, rows, clip, outputs), strict=True))
                rows = [row for row in rows if not settled(scores[row])]
        in_order = iter(scores.values())
        return [(paper.key, list(islice(in_order, len(paper.squares)))) for paper in papers]


def _labels_and_looks(
    settings: Settings, head: Head | None, encoder: Encoder
) -> tuple[np.ndarray, list[Look]]:
    looks = head.looks if head else [Look(encoder.side)]
    looks = looks if settings.first_look else looks[-1:]
    if head and head.labels is not None and head.prompts == settings.prompts.model_dump(mode="json"):
        return head.labels, looks
    # Whoever writes prompts wants every figure compared with them.
    return label_vectors(encoder.folder, settings), [look for look in looks if not look.is_glance]


def _load_head(settings: Settings) -> Head | None:
    path = head_file(settings)
    if path is None:
        return None
    if sha256_of(path) != settings.head_sha256:
        raise UserError(
            f"The head {path} is not the one that the recipe pins: "
            "restore that file, or remove [classify] head_sha256 to use this one."
        )
    return Head.load(path)
