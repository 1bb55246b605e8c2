"""The head: linear models over an encoder's features and a caption's words, kept as plain arrays."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from diagrambank_common.errors import UserError

# A head's outputs: the log odds of a diagram, then logits for the other LABELS and for DIAGRAM_TYPES.
DIAGRAM, OTHER_LABELS, TYPES, OUTPUTS = 0, slice(1, 4), slice(4, 8), 8
CAPTION_LENGTH = 400  # characters: the opening says what a figure is

_WORD = re.compile(r"[a-z]{2,}")


def terms(caption: str, width: int, height: int) -> list[str]:
    """What is known besides the pixels: words, pairs of words, and the shape that squashing hides."""
    words = [
        word for word in _WORD.findall(caption[:CAPTION_LENGTH].lower()) if word not in ("fig", "figure")
    ]
    shape = f"#{round(2 * math.log2(width / height))}"
    return [shape, *words, *map(" ".join, pairwise(["^", *words]))]


def project(features: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """`features @ vectors.T`, but a row's bits do not depend on its place among the others, as in BLAS."""
    return np.einsum("rf,vf->rv", features, vectors)


@dataclass(frozen=True)
class Head:
    encoder_sha256: str
    resize: str
    sides: list[int]  # in pixels, rising: the arrays have one entry for each pass
    layers: list[int]  # of the encoder, whose pooled patches follow the embedding among the features
    vocabulary: dict[str, int]
    rarity: np.ndarray  # (term,): inverse document frequency
    term_weights: np.ndarray  # (term, pass, output)
    weights: np.ndarray  # (pass, output, feature)
    bias: np.ndarray  # (pass, output)
    prompts: dict[str, list[str]] | None = None
    labels: np.ndarray | None = None  # (label, channel): the text tower's vectors for those prompts

    def look_up(self, caption: str, width: int, height: int) -> list[int]:
        """A figure's terms, as rows of the vocabulary."""
        known = self.vocabulary.keys() & terms(caption, width, height)
        return sorted(map(self.vocabulary.__getitem__, known))

    def read(self, figures: Sequence[list[int]]) -> np.ndarray:
        """The part of each figure's outputs that needs no encoder: the bias, and its terms by tf-idf."""
        rows = np.fromiter(chain.from_iterable(figures), int)
        counts = np.fromiter(map(len, figures), int)
        starts = (counts.cumsum() - counts)[counts > 0]
        norms = np.sqrt(np.add.reduceat(self.rarity[rows] ** 2, starts))
        outputs = self.bias[None].repeat(len(figures), 0)
        outputs[counts > 0] += np.add.reduceat(self.term_weights[rows], starts) / norms[:, None, None]
        return outputs

    def save(self, path: Path) -> None:
        fields = vars(self).items()
        arrays = {
            name: np.ascontiguousarray(v, np.float32) for name, v in fields if isinstance(v, np.ndarray)
        }
        about = {name: value for name, value in fields if name not in arrays}
        save_file(arrays, path, {"about": json.dumps(about, separators=(",", ":"))})

    @classmethod
    def load(cls, path: Path) -> "Head":
        try:
            with safe_open(path, "numpy") as file:
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
                return cls(**json.loads(file.metadata()["about"]), **arrays)
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise UserError(f"{path} is not a head: make one with `python -m scripts.head`.") from error
