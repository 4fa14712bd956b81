import contextlib

import platformdirs
import pytest

from copydesk import ModelCall, ModelError, ModelSetup
from copydesk_plugins.embedded import register_providers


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


def test_a_model_that_tags_no_names_is_refused():
    with (
        name_model("Xenova/all-MiniLM-L6-v2") as model,
        pytest.raises(ModelError, match="no label for people"),
    ):
        model.prepare(ModelCall())
