import openai
import pytest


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
