"""A sentence-transformers model that is a BERT with mean pooling and no prompts, as MiniLM is."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from diagrambank_search.models.light.layers import UNFIT, Layers, read_json, tokenizer_of, unit


class Bert:
    def __init__(self, folder: Path) -> None:
        config, settings = read_json(folder / "config.json"), read_json(folder / "sentence_bert_config.json")
        modules = [module["type"].rpartition(".")[2] for module in read_json(folder / "modules.json")]
        pooling = [
            name for name, value in read_json(folder / "1_Pooling/config.json").items() if value is True
        ]
        prompts = folder / "config_sentence_transformers.json"
        if (
            (config["model_type"], config["hidden_act"]) != ("bert", "gelu")
            or config.get("position_embedding_type", "absolute") != "absolute"
            or {*modules, "Normalize"} != {"Transformer", "Pooling", "Normalize"}
            or {*pooling} - {"include_prompt"} != {"pooling_mode_mean_tokens"}
            or settings.get("do_lower_case")
            or (prompts.is_file() and any((read_json(prompts).get("prompts") or {}).values()))
        ):
            raise ValueError("another kind of model")
        self.layers = Layers(
            folder / "model.safetensors", config["num_attention_heads"], config["layer_norm_eps"]
        )
        self.words = self.layers.weights["embeddings.word_embeddings.weight"]
        self.tokenizer = tokenizer_of(folder, settings["max_seq_length"])
        self.depth = config["num_hidden_layers"]

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return unit(np.array([self._tokens(text).mean(0) for text in texts]))

    def _tokens(self, text: str) -> np.ndarray:
        layers, ids = self.layers, self.tokenizer.encode(text).ids
        tokens = self.words[ids] + layers.weights["embeddings.position_embeddings.weight"][: len(ids)]
        tokens += layers.weights["embeddings.token_type_embeddings.weight"][0]
        tokens = layers.norm("embeddings.LayerNorm", tokens)
        for block in (f"encoder.layer.{number}" for number in range(self.depth)):
            parts = (
                layers.linear(f"{block}.attention.self.{part}", tokens) for part in ("query", "key", "value")
            )
            tokens += layers.linear(f"{block}.attention.output.dense", layers.attend(*parts))
            tokens = layers.norm(f"{block}.attention.output.LayerNorm", tokens)
            tokens += layers.mlp(f"{block}.intermediate.dense", f"{block}.output.dense", tokens)
            tokens = layers.norm(f"{block}.output.LayerNorm", tokens)
        return tokens


@cache
def light_bert(folder: Path, identity: str) -> Bert | None:
    with suppress(*UNFIT):
        return Bert(folder)
    return None
