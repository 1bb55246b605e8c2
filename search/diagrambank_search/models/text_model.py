"""Embed text with a local sentence-transformers model, or through an OpenAI-compatible endpoint."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from diagrambank import sha256
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of
from diagrambank_common.web.model_apis import explained, key_in
from diagrambank_search.models.device import on_device
from diagrambank_search.models.light.bert import light_bert
from diagrambank_search.models.light.layers import unit

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
API, URL_VARIABLE, KEY_VARIABLE = "api:", "DIAGRAMBANK_EMBEDDINGS_URL", "DIAGRAMBANK_EMBEDDINGS_KEY"
FEW = 200  # texts that NumPy has embedded by the time that torch is ready
_MAY_BE_TOO_MANY = (400, 413, 422)

Embed = Callable[[Sequence[str]], np.ndarray]


class TextModel(Protocol):
    name: str
    identity: str
    """Equal identities give equal vectors."""

    def embedder(self, count: int = 1, *, queries: bool = False) -> Embed:
        """A function from texts to unit vectors, which threads may share. It will be given `count`."""


def text_model(name: str) -> TextModel:
    return EndpointModel(name.removeprefix(API)) if name.startswith(API) else LocalModel(name)


class LocalModel:
    def __init__(self, name: str) -> None:
        self.name, self.folder = name, Path(name).expanduser()
        if self.folder.is_dir():
            files = sorted(path for path in self.folder.rglob("*") if path.is_file())
            self.identity = sha256("".join(map(sha256_of, files)).encode())
            return
        with _loading(name):
            cached = try_to_load_from_cache(name, "modules.json")
            self.folder = Path(
                cached if isinstance(cached, str) else hf_hub_download(name, "modules.json")
            ).parent
        self.identity = f"{name}@{self.folder.name}"  # the Hub's cache names it for its commit

    def embedder(self, count: int = 1, *, queries: bool = False) -> Embed:
        if count <= FEW and (light := light_bert(self.folder, self.identity)):
            return light
        model = on_device(_load, self.name, self.folder, self.identity)
        encode = model.encode_query if queries else model.encode_document
        return lambda texts: unit(on_device(encode, list(texts), batch_size=16, show_progress_bar=False))


@cache
def _load(name: str, folder: Path, identity: str) -> Any:
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    from diagrambank_builder.classify.model.precision import best_device, best_precision, float_type

    disable_progress_bar()
    torch.set_num_threads(1)  # callers bring their own threads
    device = best_device()

    def whole(source: str, revision: str | None = None) -> Any:
        model = SentenceTransformer(source, revision=revision, device=device)
        # Without its files, the tokenizer quietly reads every word as unknown.
        if len(model.tokenizer.get_vocab()) < 100:
            raise FileNotFoundError("its tokenizer is missing")
        return model

    with _loading(name):
        try:  # by name, even a cached model asks the Hub for a dozen files, which stalls offline
            model = whole(str(folder))
        except Exception:  # it is not all here yet
            model = whole(name, folder.name)
    model.to(float_type(best_precision("auto", device, quantisable=False)))
    model.encode("ready", show_progress_bar=False)  # the tokenizer sets itself up, which threads can't share
    return model


@contextmanager
def _loading(name: str) -> Iterator[None]:
    for library in ("huggingface_hub", "sentence_transformers", "transformers"):
        logging.getLogger(library).setLevel(logging.ERROR)
    try:
        yield
    except Exception as error:  # any of three libraries may raise
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise UserError(
            f"cannot load the text model {name} ({cause}): check its name and the network, "
            "or give `diagrambank index --text-model` a folder that holds it"
        ) from error


class EndpointModel:
    """Its address comes from the environment alone, so no copied index can send a key or a query anywhere."""

    def __init__(self, name: str) -> None:
        import openai

        if not (url := os.environ.get(URL_VARIABLE, "").strip()):
            raise UserError(
                f"the text model {API}{name} needs its endpoint: set {URL_VARIABLE}, "
                f"or go back to a local one with `diagrambank index --text-model {DEFAULT}`"
            )
        self.name, self.identity = name, f"{API}{name}@{sha256(url.rstrip('/').encode())[:16]}"
        self.api = openai.OpenAI(base_url=url, api_key=key_in(KEY_VARIABLE) or "no-key", timeout=120)
        self.most = sys.maxsize
        """Texts in one call. Many servers have a limit, which they tell only by refusing."""

    def embedder(self, count: int = 1, *, queries: bool = False) -> Embed:
        return self._embed

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        import openai

        vectors: list[list[float]] = []
        with explained(self.name, KEY_VARIABLE):
            while some := list(texts[len(vectors) :][: self.most]):
                try:
                    reply = self.api.embeddings.create(model=self.name, input=some)
                except openai.APIStatusError as error:
                    if error.status_code not in _MAY_BE_TOO_MANY or len(some) == 1:
                        raise
                    self.most = min(self.most, len(some) // 2)
                    continue
                by_place = {item.index: item.embedding for item in reply.data}
                vectors += [by_place[at] for at in range(len(some))]
            matrix = np.array(vectors, np.float32)
            if matrix.ndim != 2 or not matrix.size or not np.isfinite(matrix).all():
                raise ValueError
        return unit(matrix)
