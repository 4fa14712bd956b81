"""all-MiniLM-L6-v2 and a cross-encoder, really loaded."""

import contextlib

import numpy as np
import platformdirs
import pytest

from copydesk import Cancelled, ModelCall, ModelError, ModelSetup
from copydesk_plugins.embedded import encoder, register_providers
from copydesk_plugins.embedded.encoder_files import DEFAULT_EMBEDDER, folder_of, manner_of
from support.services import until
from support.site import Desk, write_tree

CACHE = platformdirs.user_cache_path("copydesk")
[PROVIDER] = register_providers()


def opened(name="default", make=PROVIDER.embed):
    setup = ModelSetup(
        settings=PROVIDER.settings(threads=1), connection="here", cache=CACHE, model_id=str(name)
    )
    return contextlib.closing(make(setup))


def vector(model, text):
    model.prepare(ModelCall())
    values = np.array(model.embed([text], ModelCall(), as_queries=False).vectors[0])
    return values / np.linalg.norm(values)


def test_a_site_finds_by_meaning_with_no_set_up(tmp_path):
    with Desk(tmp_path / "home", embeddings="") as site:
        site.add_page("/hours", title="Visiting", body="The café opens at nine.")
        site.add_page(
            "/leave", title="Leave", body="New parents get twelve weeks of paid time away from work."
        )
        site.add_page("/kanji", body="".join(map(chr, range(0x4E00, 0x5000))))
        assert [hit.path for hit in site.search("maternity")] == ["/leave"]
        assert site.search("quantum chromodynamics") == []
        site.edit("/hours", body="The café opens at ten.")
        assert not any("nine" in hit.passage for hit in site.core.search.find(site.admin, "nine"))


def test_safetensors_give_what_onnx_does_and_a_folder_needs_no_hub(monkeypatch):
    text = "Members can borrow drills for a week."
    with opened("sentence-transformers/all-MiniLM-L6-v2") as converted, opened() as default:
        assert vector(converted, text) @ (expected := vector(default, text)) > 0.9999
        assert (default.window, default.count_tokens(["a " * 300], ModelCall())) == (256, [302])
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with opened(folder_of(DEFAULT_EMBEDDER, CACHE)) as local, opened("nobody/absent") as absent:
        assert vector(local, text) @ expected > 0.9999
        with pytest.raises(ModelError, match="hub could not be reached"):
            absent.prepare(ModelCall())


def test_its_process_ends_when_idle_or_cancelled_and_starts_again(monkeypatch):
    monkeypatch.setattr(encoder, "INDEXING_IDLE_SECONDS", 0.05)
    with opened() as model:
        first = vector(model, "tea")
        until(lambda: model._for_passages._process is None)
        call = ModelCall()
        call.cancellation.request()
        with pytest.raises(Cancelled):
            model.embed(["coffee"], call, as_queries=False)
        assert vector(model, "tea") @ first > 0.9999


def test_the_reranker_prefers_the_answer():
    passages = ["Ladders can be borrowed for a week.", "The café opens at nine every morning.", "word " * 900]
    with opened(make=PROVIDER.rank) as model:
        scores = model.score("When does the café open?", passages, ModelCall())
    assert scores[1] > 0.9 > 0.1 > max(scores[0], scores[2])


def test_what_is_no_model_is_explained(tmp_path):
    with opened(tmp_path) as empty, pytest.raises(ModelError, match=r"needs tokenizer\.json"):
        vector(empty, "tea")
    with opened(tmp_path / "absent") as absent, pytest.raises(ModelError, match="There is no model at"):
        vector(absent, "tea")


def test_a_models_files_say_how_to_use_it(tmp_path):
    assert manner_of("intfloat/e5-small-v2", tmp_path).query_prefix == "query: "
    files = {
        "sentence_bert_config.json": '{"max_seq_length": 128}',
        "config_sentence_transformers.json": '{"prompts": {"query": "Q: ", "document": "D: "}}',
        "1_Pooling/config.json": '{"pooling_mode_cls_token": true}',
    }
    assert list(vars(manner_of("own", write_tree(tmp_path, files))).values()) == [128, True, "Q: ", "D: "]
