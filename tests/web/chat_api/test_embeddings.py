import math

import openai
import pytest

from copydesk import ModelError
from copydesk_web.app import create_app
from support.chat_api import openai_client
from support.embeddings import DIMENSIONS, MeaningSite, vector_of
from support.site import Desk

DEFAULT = "default-embedding"


@pytest.fixture
def site(tmp_path):
    with MeaningSite(tmp_path / "home") as site:
        yield site


def expected(text, size=DIMENSIONS, salt="one"):
    vector = vector_of(text, salt=salt)[:size]
    return pytest.approx([each / math.hypot(*vector) for each in vector], abs=1e-6)


@pytest.mark.parametrize("encoding", [openai.omit, "float"])
def test_texts_are_embedded_in_order(client, encoding):
    texts = ["red cars", "a doctor", "dog days"]
    answer = client.embeddings.create(model=DEFAULT, input=texts, encoding_format=encoding)
    assert [(each.index, each.embedding) for each in answer.data] == list(enumerate(map(expected, texts)))
    assert (answer.model, answer.usage.prompt_tokens, answer.usage.total_tokens) == (DEFAULT, 6, 6)


def test_a_model_is_named_by_its_profile_or_its_own_id(site, client):
    for name in "meaning", "one":
        assert client.embeddings.create(model=name, input="red cars").data[0].embedding == expected(
            "red cars"
        )
    with pytest.raises(openai.NotFoundError, match="Choose from: default-embedding, meaning"):
        client.embeddings.create(model="text-embedding-3-small", input="a")


def test_a_user_gets_only_the_models_that_are_open_to_them(site, openai_for):
    site.embed_with(site.define("connection", "other", providerId="bag"), "bag", "two")
    site.add_user("eve")
    site.add_user("vic", role="viewer")
    eve = openai_for("eve")
    assert eve.embeddings.create(model=DEFAULT, input="cars").data[0].embedding == expected(
        "cars", salt="two"
    )
    with pytest.raises(openai.NotFoundError, match=r"Choose from: default-embedding\."):
        eve.embeddings.create(model="meaning", input="cars")
    with pytest.raises(openai.PermissionDeniedError):
        openai_for("vic").embeddings.create(model=DEFAULT, input="cars")


def test_fewer_dimensions_keep_length_one(client):
    (first,) = client.embeddings.create(model=DEFAULT, input="red cars", dimensions=200).data
    assert first.embedding == expected("red cars", 200)


@pytest.mark.parametrize(
    ("wrong", "fault"),
    [
        ({"input": [1, 2]}, "Send the text"),
        ({"input": [[1, 2]]}, "Send the text"),
        ({"input": []}, "Give 1 to 2,048"),
        ({"input": ["a"] * 2049}, "May have 2,048"),
        ({"input": ["a", ""]}, r"input\[1\]: Must have 1 to"),
        ({"input": "a" * 100_001}, "100,000 characters"),
        ({"input": ["a" * 100_000] * 13}, "in all"),
        ({"dimensions": 257}, "This model has 256"),
        ({"encoding_format": "hex"}, "float or base64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_explained(client, wrong, fault):
    with pytest.raises(openai.BadRequestError, match=fault):
        client.embeddings.create(**{"model": DEFAULT, "input": "a"} | wrong)


def test_a_request_is_audited_priced_and_kept_to_the_budget(site, openai_for):
    site.change("profile", "meaning", price={"input": 2, "output": 0})
    site.add_user("eve")
    site.set_policy(userBudget={"tokens": 3})
    for _ in range(2):
        with pytest.raises(openai.RateLimitError, match="budget of eve is spent"):
            openai_for("eve").embeddings.create(model=DEFAULT, input=["red cars"] * 6)
    assert len(site.embedder.news()) == 2
    (entry,) = site.audited("model")
    assert (entry.action, entry.user_name, entry.profile_alias) == ("model.embed", "eve", "meaning")
    assert (entry.input_tokens, entry.cost) == (4, pytest.approx(8e-6))


def test_it_keeps_to_the_limits_of_the_connection(site, client):
    site.change("connection", "bag", limits={"requestsPerMinute": 1})
    client.embeddings.create(model=DEFAULT, input="red cars")
    with pytest.raises(openai.RateLimitError, match="'bag' is at its limits") as raised:
        client.embeddings.create(model=DEFAULT, input="a doctor")
    assert "Retry-After" in raised.value.response.headers
    assert site.embedder.news() == ["red cars"]


@pytest.mark.parametrize("error", [ModelError("Down."), OSError("Down.")])
def test_a_failure_of_the_model_is_502_and_audited(site, client, error):
    def fail(texts):
        raise error

    site.embedder.before = fail
    with pytest.raises(openai.InternalServerError, match="Down") as raised:
        client.embeddings.create(model=DEFAULT, input="a")
    assert (raised.value.status_code, site.audited("model")[0].status) == (502, "Failed")


def test_without_a_model_it_is_501(tmp_path):
    with Desk(tmp_path / "plain") as site:
        client = openai_client(create_app(site.core), site.core.accounts.create_token(site.admin, "admin"))
        with pytest.raises(openai.InternalServerError, match="defaultEmbeddingProfileId") as raised:
            client.embeddings.create(model=DEFAULT, input="a")
    assert raised.value.status_code == 501
