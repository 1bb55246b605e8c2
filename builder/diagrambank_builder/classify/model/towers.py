"""Load an open_clip model: whole, or its image tower alone."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import open_clip
from safetensors.torch import load_file
from torch.overrides import TorchFunctionMode

from diagrambank_builder.classify.checkpoints import WEIGHTS
from diagrambank_common.errors import UserError


def open_model(folder: Path, name: str) -> tuple[Any, Callable]:
    """Both towers, and the tokenizer."""
    with _loading(folder, name):
        model = open_clip.create_model(f"local-dir:{folder}", require_pretrained=True)
        return model.eval().requires_grad_(False), open_clip.get_tokenizer(f"local-dir:{folder}")


def open_image_tower(folder: Path, name: str) -> Any:
    """The file is mapped, so the text tower's weights are never read."""
    with _loading(folder, name):
        model = open_clip.create_model(f"local-dir:{folder}", load_weights=False, pretrained_text=False)
        stored = load_file(folder / WEIGHTS[0]) if (folder / WEIGHTS[0]).is_file() else {}
        weights = {key: stored.get(f"visual.{key}") for key in model.visual.state_dict()}
        if all(weight is not None for weight in weights.values()):
            model.visual.load_state_dict(weights)
        else:  # another format, which open_clip converts
            model = open_clip.create_model(f"local-dir:{folder}", require_pretrained=True)
        return model.visual.eval().requires_grad_(False)


@contextmanager
def _loading(folder: Path, name: str) -> Iterator[None]:
    for library in ("open_clip", "timm", "transformers"):
        logging.getLogger(library).setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), _Uninitialised():
            yield
    except Exception as error:  # a broken file can fail in any of four libraries
        cause = str(error).strip().partition("\n")[0]
        no_memory = isinstance(error, MemoryError) or "allocate memory" in cause
        advice = "give it more memory" if no_memory else f"replace the files in {folder}"
        raise UserError(f"Cannot load the model {name} ({cause}): {advice}.") from error


class _Uninitialised(TorchFunctionMode):
    """Skips drawing the random weights that a checkpoint is about to replace, which takes seconds."""

    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__ in {"uniform_", "normal_", "kaiming_uniform_", "erfinv_"}:
            return args[0] if args else kwargs["tensor"]
        return func(*args, **(kwargs or {}))
