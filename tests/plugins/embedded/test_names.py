import contextlib
import json
import shutil

import numpy as np
import platformdirs
import pytest

from copydesk import ModelCall, ModelError, ModelSetup
from copydesk_plugins.embedded import register_providers
from copydesk_plugins.embedded.encoder_files import DEFAULT_NAME_MODEL, folder_of


def name_model(model_id):
    [provider] = register_providers()
    setup = ModelSetup(
        settings=provider.settings(threads=1),
        connection="here",
        model_id=model_id,
        cache=platformdirs.user_cache_path("copydesk"),
    )
    return contextlib.closing(provider.find_names(setup))


def test_the_default_model_finds_people_and_not_places():
    passages = [
        "In Berlin, **Maria Schmidt** met <b>Tom Brown</b>.",
        "We open on Monday.",
        "",
        "- " * 520 + "said Anna Meyer.",
    ]
    with name_model("default") as model:
        people, nobody, empty, late = model.find(passages, ModelCall())
    assert {"Maria Schmidt", "Tom Brown", "schmidt"} <= set(people)
    assert not {"Berlin", "brown"} & set(people)
    assert nobody == empty == []
    assert "Anna Meyer" in late


def protobuf(*fields):
    """Each field is its number and an integer, a text or bytes."""

    def varint(number):
        return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)

    def encoded(number, value):
        if isinstance(value, int):
            return varint(number * 8) + varint(value)
        data = value.encode() if isinstance(value, str) else value
        return varint(number * 8 + 2) + varint(len(data)) + data

    return b"".join(encoded(*field) for field in fields)


def onnx_that_looks_up(table):
    """With the inputs and the output of an exported token classifier. A token's logits are its row."""
    floats, integers = 1, 7

    def port(name, element):
        return protobuf((1, name), (2, protobuf((1, protobuf((1, element))))))

    weights = protobuf(*((1, size) for size in table.shape), (2, floats), (8, "table"), (9, table.tobytes()))
    graph = protobuf(
        (1, protobuf((1, "table"), (1, "input_ids"), (2, "logits"), (4, "Gather"))),
        (2, "tagger"),
        (5, weights),
        (11, port("input_ids", integers)),
        (11, port("attention_mask", integers)),
        (12, port("logits", floats)),
    )
    return protobuf((1, 8), (7, graph), (8, protobuf((2, 13))))


def test_onnx_weights_are_preferred_and_tag_names(tmp_path):
    with name_model("default") as model:
        model.prepare(ModelCall())
    default = folder_of(DEFAULT_NAME_MODEL, platformdirs.user_cache_path("copydesk"))
    shutil.copy(default / "tokenizer.json", tmp_path)
    vocabulary = json.loads((tmp_path / "tokenizer.json").read_bytes())["model"]["vocab"]
    logits = np.tile(np.array([9, 0, 0], np.float32), (len(vocabulary), 1))
    logits[vocabulary["Monday"]], logits[vocabulary["Berlin"]] = (0, 9, 0), (0, 0, 9)
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {0: "O", 1: "B-PER", 2: "B-LOC"}}))
    (tmp_path / "model.safetensors").touch()
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx/model.onnx").write_bytes(onnx_that_looks_up(logits))
    with name_model(str(tmp_path)) as model:
        [names] = model.find(["Maria Schmidt met Monday in Berlin."], ModelCall())
    assert {name.title() for name in names} == {"Monday"}


def test_a_model_that_tags_no_names_is_refused():
    with (
        name_model("Xenova/all-MiniLM-L6-v2") as model,
        pytest.raises(ModelError, match="no label for people"),
    ):
        model.prepare(ModelCall())
