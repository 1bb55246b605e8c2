"""The half of an open_clip model that reads a request. It takes most of a query's time."""

from collections.abc import Callable
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.encoder import _open
from diagrambank_builder.classify.precision import Int8Linear, best_device, best_precision, float_type


class TextTower:
    def __init__(self, name: str, revision: str) -> None:
        torch.set_num_threads(1)  # the other core searches the texts meanwhile
        self.model, self.tokenizer = _open(checkpoints.fetch(name, revision)[0], name)
        del self.model.visual
        self.device = best_device()
        precision = best_precision("auto", self.device, quantisable=True)
        self.model.to(self.device, float_type(precision))
        self.arithmetic = _InIntegers(self.model) if precision == "int8" else nullcontext()

    @torch.inference_mode()
    def __call__(self, request: str) -> np.ndarray:
        tokens = self.tokenizer([request]).to(self.device)
        with self.arithmetic:
            vectors = self.model.encode_text(tokens)
        return functional.normalize(vectors.float())[0].cpu().numpy()


class _InIntegers(TorchFunctionMode):
    """Runs linear maps in int8. Swapping modules would miss attention, whose weights are in no Linear."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.stores = {weight.untyped_storage().data_ptr() for weight in model.parameters()}
        self.layers: dict[tuple[int, torch.Size], Int8Linear] = {}

    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if (
            func is functional.linear
            and len(args) == 3
            and args[1].untyped_storage().data_ptr() in self.stores
        ):
            return self._layer(*args[1:])(args[0])
        return func(*args, **(kwargs or {}))

    def _layer(self, weight: torch.Tensor, bias: torch.Tensor | None) -> Int8Linear:
        key = weight.data_ptr(), weight.shape  # a weight may be a slice that is cut anew at each call
        if key not in self.layers:
            layer: Any = SimpleNamespace(weight=weight.float(), bias=bias)
            self.layers[key] = quantised = Int8Linear(layer, weight.dtype)
            quantised.integers = quantised.integers.contiguous()  # faster for as few tokens as a request has
        return self.layers[key]
