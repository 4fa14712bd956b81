"""BERT and DistilBERT in numpy, for the models that are published as safetensors alone."""

import functools
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from copydesk_plugins.embedded.encoder_files import read_json
from copydesk_plugins.embedded.safetensors import tensors_in

Values = NDArray[np.float32]

_DISTILLED_SETTINGS = {
    "num_hidden_layers": "n_layers",
    "num_attention_heads": "n_heads",
    "hidden_act": "activation",
}
_DISTILLED_WEIGHTS = (
    ("distilbert.", ""),
    ("transformer.", "encoder."),
    ("q_lin", "self.query"),
    ("k_lin", "self.key"),
    ("v_lin", "self.value"),
    ("out_lin", "output.dense"),
    ("sa_layer_norm", "attention.output.LayerNorm"),
    ("ffn.lin1", "intermediate.dense"),
    ("ffn.lin2", "output.dense"),
    ("output_layer_norm", "output.LayerNorm"),
)


class Bert:
    def __init__(self, file: Path) -> None:
        config = read_json(file.parent, "config.json")
        self._tags_tokens = any(
            each.endswith("ForTokenClassification") for each in config.get("architectures", ())
        )
        if self._tags_tokens and config.get("model_type") == "distilbert":
            config |= {ours: config[theirs] for ours, theirs in _DISTILLED_SETTINGS.items()}
            config["model_type"] = "bert"
        kind = [config.get(key) for key in ("model_type", "hidden_act", "position_embedding_type")]
        if kind not in (["bert", "gelu", "absolute"], ["bert", "gelu", None]):
            raise ValueError("it has no ONNX file, and only plain BERT models are read from safetensors")
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config.get("layer_norm_eps", 1e-12)
        self._weights = {
            _as_in_bert(tensor.name): np.concatenate(list(tensor.rows()))
            for tensor in tensors_in(file, ignoring="position_ids")
        }

    def __call__(self, ids: list[int], type_ids: list[int]) -> Values:
        """A vector for each token or, from a classifier, its logits: a tagger's are for each token."""
        weights = self._weights
        types = weights.get("embeddings.token_type_embeddings.weight")
        states = self._normalized(
            "embeddings",
            weights["embeddings.word_embeddings.weight"][ids]
            + weights["embeddings.position_embeddings.weight"][: len(ids)]
            + (0 if types is None else types[type_ids]),
        )
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            states = self._added(f"{layer}.attention.output", states, self._attention(layer, states))
            widened = _gelu(self._dense(f"{layer}.intermediate.dense", states))
            states = self._added(f"{layer}.output", states, widened)
        if self._tags_tokens:
            return self._dense("classifier", states)
        if "classifier.weight" in weights:
            return self._dense("classifier", np.tanh(self._dense("pooler.dense", states[:1]))).ravel()
        return states

    def _attention(self, layer: str, states: Values) -> Values:
        query, key, value = (
            self._dense(f"{layer}.attention.self.{part}", states)
            .reshape(len(states), self._heads, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        shares = (query / math.sqrt(query.shape[-1])) @ key.swapaxes(1, 2)
        shares = np.exp(shares - shares.max(-1, keepdims=True))
        mixed: Values = (shares @ value) / shares.sum(-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _added(self, name: str, states: Values, more: Values) -> Values:
        return self._normalized(name, states + self._dense(f"{name}.dense", more))

    def _dense(self, name: str, values: Values) -> Values:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return np.asarray(values @ weight.T + bias)

    def _normalized(self, name: str, values: Values) -> Values:
        centred = values - values.mean(-1, keepdims=True)
        scaled: Values = centred / np.sqrt(np.square(centred).mean(-1, keepdims=True) + self._epsilon)
        weight, bias = self._weights[f"{name}.LayerNorm.weight"], self._weights[f"{name}.LayerNorm.bias"]
        return np.asarray(scaled * weight + bias)


def _as_in_bert(name: str) -> str:
    return functools.reduce(lambda name, pair: name.replace(*pair), _DISTILLED_WEIGHTS, name).removeprefix(
        "bert."
    )


def _gelu(x: Values) -> Values:
    """The usual approximation, since numpy has no error function."""
    result: Values = 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * x * (1 + 0.044715 * x * x)))
    return result
