"""Turns Whisper's safetensors into an 8-bit CTranslate2 model. CTranslate2's own converter needs PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray

FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


class _Weights:
    def __init__(self, file: Path) -> None:
        content = np.memmap(file, np.uint8, "r")
        size = int.from_bytes(content[:8].tobytes(), "little")
        self._index, self._values = json.loads(content[8 : 8 + size].tobytes()), content[8 + size :]

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        entry = self._index[f"model.{name}"]
        stored = self._values[slice(*entry["data_offsets"])].view(
            {"F32": "<f4", "F16": "<f2"}[entry["dtype"]]
        )
        return np.array(stored, np.float32).reshape(entry["shape"])

    def fill(self, layer: Any, *names: str) -> None:
        """Several layers become one. Whisper's keys have no bias."""
        layer.weight = np.concatenate([self[f"{name}.weight"] for name in names])
        nothing = np.zeros(len(layer.weight) // len(names), np.float32)
        layer.bias = np.concatenate(
            [nothing if name.endswith("k_proj") else self[f"{name}.bias"] for name in names]
        )

    def fill_norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self[f"{name}.weight"], self[f"{name}.bias"]


def convert(source: Path, target: Path) -> None:
    config, generation, tokenizer = (json.loads((source / name).read_bytes()) for name in FILES[:3])
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    weights = _Weights(source / "model.safetensors")
    weights.fill(spec.encoder.conv1, "encoder.conv1")
    weights.fill(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for side in ("encoder", "decoder"):
        _fill_stack(getattr(spec, side), side, weights)
    spec.register_vocabulary(_vocabulary(tokenizer, config["vocab_size"]))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.register_file(str(source / "tokenizer.json"))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))


def _fill_stack(stack: Any, side: str, weights: _Weights) -> None:
    stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    weights.fill_norm(stack.layer_norm, f"{side}.layer_norm")
    for number, layer in enumerate(stack.layer):
        name = f"{side}.layers.{number}"
        _fill_attention(layer.self_attention, f"{name}.self_attn", ("qkv",), weights)
        if side == "decoder":
            _fill_attention(layer.attention, f"{name}.encoder_attn", ("q", "kv"), weights)
        weights.fill(layer.ffn.linear_0, f"{name}.fc1")
        weights.fill(layer.ffn.linear_1, f"{name}.fc2")
        weights.fill_norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")


def _fill_attention(attention: Any, name: str, fused: tuple[str, ...], weights: _Weights) -> None:
    for layer, parts in zip(attention.linear[:-1], fused, strict=True):
        weights.fill(layer, *(f"{name}.{part}_proj" for part in parts))
    weights.fill(attention.linear[-1], f"{name}.out_proj")
    weights.fill_norm(attention.layer_norm, f"{name}_layer_norm")


def _vocabulary(tokenizer: dict[str, Any], size: int) -> list[str]:
    numbers = tokenizer["model"]["vocab"] | {
        each["content"]: each["id"] for each in tokenizer["added_tokens"]
    }
    tokens = sorted(numbers, key=numbers.__getitem__)
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]  # Older files lack times.
