"""The head: linear models over an encoder's features and a caption's words, kept as plain arrays."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from diagrambank_builder.classify.model.captions import terms
from diagrambank_common.errors import UserError

# A head's outputs: the log odds of a diagram, then logits for the other LABELS and for DIAGRAM_TYPES.
DIAGRAM, OTHER_LABELS, TYPES, OUTPUTS = 0, slice(1, 4), slice(4, 8), 8
# Added to the log odds of a figure that is only text, rules and frames. It is not learnt, because most
# training figures have no PDF.
TYPESET = -2.0


class Look(NamedTuple):
    """How closely the encoder looks at a figure."""

    side: int  # in pixels
    layers: Sequence[int] = ()  # whose pooled patches are features
    is_glance: bool = False  # it stops at the last of those layers, and gives no embedding


def project(features: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """`features @ vectors.T`, but a row's bits do not depend on its place among the others, as in BLAS."""
    return np.einsum("rf,vf->rv", features, vectors)


@dataclass(frozen=True)
class Head:
    encoder_sha256: str
    resize: str
    sides: list[int]  # in pixels, rising: the arrays have one entry for each look
    layers: list[int]  # of the encoder, whose pooled patches follow the embedding among the features
    vocabulary: dict[str, int]
    rarity: np.ndarray  # (term,): inverse document frequency
    term_weights: np.ndarray  # (term, look, output)
    weights: np.ndarray  # (look, output, feature), where a glance has zeros for the features that it lacks
    bias: np.ndarray  # (look, output)
    prompts: dict[str, list[str]] | None = None
    labels: np.ndarray | None = None  # (label, channel): the text tower's vectors for those prompts
    glance: list[int] = field(default_factory=list)  # the layers of the first look, if that is a glance
    least_norm: float = 0  # of a caption's terms: the few known in another language must not weigh as a whole

    @property
    def looks(self) -> list[Look]:
        looks = [Look(side, self.layers) for side in self.sides]
        return [Look(self.sides[0], self.glance, is_glance=True), *looks[1:]] if self.glance else looks

    def look_up(self, caption: str, width: int, height: int) -> list[int]:
        """A figure's terms, as rows of the vocabulary."""
        known = self.vocabulary.keys() & terms(caption, width, height)
        return sorted(map(self.vocabulary.__getitem__, known))

    def read(self, figures: Sequence[list[int]], typeset: Sequence[bool]) -> np.ndarray:
        """The part of each figure's outputs that needs no encoder: the bias, its terms, its PDF."""
        rows = np.fromiter(chain.from_iterable(figures), int)
        counts = np.fromiter(map(len, figures), int)
        starts = (counts.cumsum() - counts)[counts > 0]
        norms = np.sqrt(np.add.reduceat(self.rarity[rows] ** 2, starts)).clip(min=self.least_norm)
        outputs = self.bias[None].repeat(len(figures), 0)
        outputs[counts > 0] += np.add.reduceat(self.term_weights[rows], starts) / norms[:, None, None]
        outputs[np.array(typeset, bool), :, DIAGRAM] += TYPESET
        return outputs

    def outputs(self, look: Look, features: np.ndarray, readings: np.ndarray) -> np.ndarray:
        """For each figure, from the features of one look and what `read` made of its terms."""
        place = self.looks.index(look)
        return project(features, self.weights[place, :, : features.shape[1]]) + readings[:, place]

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
            raise UserError(f"{path} is not a head: make one with scripts/head.") from error
