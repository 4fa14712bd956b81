"""Where a sentence model or a cross-encoder is on this machine, and what its files say about using it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copydesk import ModelError

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEFAULT_NAME_MODEL = "dslim/distilbert-NER"
WEIGHTS = ("onnx/model.onnx", "model.onnx", "model.safetensors")
"""In the order of preference."""
DESCRIPTIONS = (
    "config.json",
    "tokenizer.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_USUAL_WINDOW = 256  # Sentence models have more positions than they were trained to use.
_MOST_POSITIONS = 512


@dataclass(frozen=True, kw_only=True)
class Manner:
    window: int
    pools_first_token: bool
    query_prefix: str
    passage_prefix: str


def folder_of(name: str, cache: Path) -> Path:
    """It does not exist until a model of the hub has been downloaded."""
    if (own := Path(name).expanduser()).is_dir():
        return own.absolute()
    if not _HUB_NAME.fullmatch(name):
        raise ModelError(
            f"There is no model at {name}. Name a folder, a Hugging Face repository (owner/name) or default.",
            code="unavailable",
        )
    return cache / "models" / f"{name.replace('/', '--')}.encoder"


def read_json(folder: Path, file: str) -> Any:
    try:
        return json.loads((folder / file).read_bytes()) if (folder / file).is_file() else {}
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{folder / file} cannot be read: {error}. Fetch the model again.", code="unavailable"
        ) from error


def manner_of(name: str, folder: Path) -> Manner:
    prompts = read_json(folder, "config_sentence_transformers.json").get("prompts") or {}
    if not any(prompts.values()) and re.search(r"(^|-)e5(-|$)", Path(name).name.lower()):
        prompts = {"query": "query: ", "passage": "passage: "}  # Only its README says so.
    stated = read_json(folder, "sentence_bert_config.json").get("max_seq_length") or _USUAL_WINDOW
    positions = read_json(folder, "config.json").get("max_position_embeddings") or _MOST_POSITIONS
    return Manner(
        window=min(stated, positions, _MOST_POSITIONS),
        pools_first_token=bool(read_json(folder, "1_Pooling/config.json").get("pooling_mode_cls_token")),
        query_prefix=prompts.get("query") or "",
        passage_prefix=prompts.get("passage") or prompts.get("document") or "",
    )
