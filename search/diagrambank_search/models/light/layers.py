"""The layers of a transformer, for one sequence at a time."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from diagrambank_common.files.arrays import Arrays

# What reading a folder raises if it holds another kind of model, or only part of one.
UNFIT = (OSError, ValueError, LookupError, TypeError)


class Layers:
    def __init__(self, path: Path, heads: int, epsilon: float) -> None:
        self.weights, self.heads, self.epsilon = Arrays(path).mapped(), heads, epsilon

    def linear(self, name: str, tokens: np.ndarray, joint: str = ".") -> np.ndarray:
        weight = self.weights[f"{name}{joint}weight"]
        output = tokens @ weight.reshape(len(weight), -1).T
        output += self.weights[f"{name}{joint}bias"]
        return output

    def norm(self, name: str, tokens: np.ndarray) -> np.ndarray:
        centred = tokens - tokens.mean(1, keepdims=True)
        centred /= np.sqrt(np.square(centred).mean(1, keepdims=True) + self.epsilon)
        return centred * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def mlp(self, first: str, second: str, tokens: np.ndarray) -> np.ndarray:
        """NumPy has no erf, so GELU takes its tanh form, which is within 0.001."""
        hidden = self.linear(first, tokens)
        gate = np.square(hidden)
        gate *= 0.0356774
        gate += 0.7978846
        gate *= hidden
        np.tanh(gate, out=gate)
        gate += 1
        gate *= hidden
        gate *= 0.5
        return self.linear(second, gate)

    def attend(self, *queries_keys_values: np.ndarray) -> np.ndarray:
        queries, keys, values = (
            x.reshape(len(x), self.heads, -1).swapaxes(0, 1) for x in queries_keys_values
        )
        odds = (queries * queries.shape[2] ** -0.5) @ keys.swapaxes(1, 2)
        odds -= odds.max(2, keepdims=True)
        np.exp(np.maximum(odds, -60, out=odds), out=odds)  # smaller numbers are subnormal, and very slow
        mixed = odds @ values / odds.sum(2, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(queries.shape[1], -1)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def tokenizer_of(folder: Path, most_tokens: int) -> Any:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # it raises no narrower class
        raise ValueError(error) from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    return tokenizer
