"""A process that holds one sentence model, cross-encoder or name tagger, until its standard input closes.

It reads its settings and then its requests as lines of JSON, and answers each request with one.
"""

import functools
import math
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import tokenizers
from numpy.typing import NDArray

from copydesk import ModelCall, ModelError
from copydesk_plugins.embedded.encoder_files import WEIGHTS, folder_of, manner_of, read_json
from copydesk_plugins.embedded.names import NameTagger
from copydesk_plugins.embedded.weights import made_once

Network = Callable[[list[int], list[int]], NDArray[np.float32]]


class Encoder:
    """Takes one text at a time: on a processor, padding a batch costs more than the batch saves."""

    def __init__(self, name: str, folder: Path, threads: int) -> None:
        weights = next((folder / file for file in WEIGHTS if (folder / file).is_file()), None)
        if weights is None or not (folder / "tokenizer.json").is_file():
            raise ValueError(f"it needs tokenizer.json and one of {', '.join(WEIGHTS)}")
        self._folder = folder
        self._manner = manner_of(name, folder)
        self._has_head = any(m["type"].endswith(".Dense") for m in read_json(folder, "modules.json"))
        self._tokenizer = tokenizers.Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._network = _onnx(weights, threads) if weights.suffix == ".onnx" else _bert(weights)

    def count(self, texts: list[str]) -> list[int]:
        prefix = self._manner.passage_prefix
        return [len(self._tokenizer.encode(prefix + text, padding=None, truncation=None)) for text in texts]

    def embed(self, texts: list[str], as_queries: bool) -> list[NDArray[np.float32]]:
        prefix = self._manner.query_prefix if as_queries else self._manner.passage_prefix
        return [self._pooled(self._run(prefix + text)) for text in texts]

    def score(self, query: str, passages: list[str]) -> list[float]:
        outputs = [self._run((query, passage)) for passage in passages]
        if any(output.size != 1 for output in outputs):
            raise ValueError("it is not a cross-encoder")
        return [0.5 + math.tanh(output.item() / 2) / 2 for output in outputs]

    def names(self, passages: list[str]) -> list[list[str]]:
        return list(map(self._tagger.names, passages))

    @functools.cached_property
    def _tagger(self) -> NameTagger:
        config = read_json(self._folder, "config.json")
        return NameTagger(config, self._tokenizer, lambda ids: self._network(ids, [0] * len(ids)))

    def _run(self, text: str | tuple[str, str]) -> NDArray[np.float32]:
        cut = tokenizers.Truncation(self._manner.window)
        encoding = self._tokenizer.encode(text, padding=None, truncation=cut)
        return self._network(encoding.ids, encoding.type_ids)

    def _pooled(self, output: NDArray[np.float32]) -> NDArray[np.float32]:
        if output.size == 1:
            raise ValueError("it is a cross-encoder, which gives no vectors")
        if output.ndim == 1:
            return output
        if self._has_head:
            raise ValueError("it has a dense layer after pooling, which its weights file leaves out")
        pooled: NDArray[np.float32] = output[0] if self._manner.pools_first_token else output.mean(0)
        return pooled


def _onnx(file: Path, threads: int) -> Network:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    inputs, outputs = ([each.name for each in side] for side in (session.get_inputs(), session.get_outputs()))
    output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def run(ids: list[int], type_ids: list[int]) -> NDArray[np.float32]:
        known = {"input_ids": ids, "token_type_ids": type_ids, "attention_mask": [1] * len(ids)}
        feed = {name: np.array([known[name]], np.int64) for name in inputs}
        return np.asarray(session.run([output], feed)[0][0], np.float32)

    return run


def _bert(file: Path) -> Network:
    from copydesk_plugins.embedded.bert import Bert

    return Bert(file)


def _open(name: str, cache: Path, threads: int, call: ModelCall) -> Encoder:
    def fetch(scratch: Path) -> Path:
        from copydesk_plugins.embedded.hub import fetch_encoder

        return fetch_encoder(name, scratch / "whole", call)

    return Encoder(name, made_once(folder_of(name, cache), fetch, call), threads)


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for an answer.

    def say(**message: Any) -> None:
        answers.write(orjson.dumps(message, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE))
        answers.flush()

    settings, encoder = orjson.loads(sys.stdin.buffer.readline()), None
    name, call = settings["name"], ModelCall(progress=lambda *progress: say(progress=progress))
    for method, *arguments in map(orjson.loads, sys.stdin.buffer):
        try:
            encoder = encoder or _open(name, Path(settings["cache"]), settings["threads"], call)
            say(result=getattr(encoder, method)(*arguments))
        except ModelError as error:
            say(error=error.message)
        except Exception as error:
            reason = " ".join(str(error).split())[:300].rstrip(".")
            say(error=f"The model {name} cannot be used: {reason}. Check its files, or name another.")


if __name__ == "__main__":
    main()
