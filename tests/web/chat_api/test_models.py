import openai
import pytest

from copydesk_web.app import create_app
from support.chat_api import ask, openai_client
from support.embeddings import MeaningSite


def listed(client, owner="ai-orchestrator"):
    return [model.id for model in client.models.list() if model.owned_by == owner]


def test_the_agents_are_listed_and_read(site, client):
    site.add_agent("on-no-surface")
    assert {"assistant", "describer", "on-no-surface"} <= set(listed(client))
    model = client.models.retrieve("assistant")
    assert (model.id, model.object, model.name) == ("assistant", "model", "Assistant")
    assert model.created > 0


def test_only_those_that_the_user_may_run(site, openai_for):
    site.add_user("eve")
    site.add_user("vic", role="viewer")
    site.change("agent", "describer", isActive=False)
    assert "assistant" in listed(openai_for("eve"))
    assert "describer" not in listed(openai_for("eve"))
    assert list(openai_for("vic").models.list()) == []
    with pytest.raises(openai.NotFoundError, match="See /v1/models"):
        openai_for("eve").models.retrieve("describer")


def test_the_profiles_that_the_user_may_choose_are_listed_without_their_connection(site, client, openai_for):
    site.add_user("eve")
    assert (listed(client, "llm-provider"), listed(openai_for("eve"), "llm-provider")) == (["default"], [])
    site.change("profile", "default", settings={"openTo": "editors", "contextWindow": 8000})
    assert openai_for("eve").models.retrieve("default").model_extra == {
        "name": "Default",
        "provider": "default",
        "model_name": "script",
        "protocol": "scripted",
        "context_window": 8000,
        "interaction_mode": "API",
    }


def test_whatever_is_listed_answers_or_says_what_to_do(tmp_path):
    with MeaningSite(tmp_path / "meaning") as site:
        client = openai_client(create_app(site.core), site.core.accounts.create_token(site.admin, "admin"))
        site.model.respond(lambda request: "Hello.")
        refusals = {}
        for model in client.models.list():
            try:
                ask(client, "Hello", model.id)
            except openai.APIStatusError as error:
                refusals[model.id] = error.body["message"]
    assert "assistant" not in refusals
    assert refusals.pop("default").endswith("add llm_provider='default'.")
    for key in "default-embedding", "meaning":
        assert "is for /v1/embeddings. As the model, choose an agent (" in refusals.pop(key)
    assert all(each.endswith("Run it as a bulk job.") for each in refusals.values()), refusals
