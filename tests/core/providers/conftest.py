from dataclasses import dataclass

import pytest

from copydesk import Provider
from copydesk.providers import model
from copydesk.testing import ScriptedModel


@dataclass(frozen=True)
class NoSettings:
    pass


@pytest.fixture
def add_model(site, monkeypatch):
    """Makes a scripted model, with a connection and a profile of the same alias."""
    monkeypatch.setattr(model, "FIRST_DELAY_SECONDS", 0.001)

    def add(alias, price=None, **settings):
        made = ScriptedModel()
        made.respond(lambda request: f"From {alias}.")
        site.core.registry.providers[alias] = Provider(
            id=alias, name=alias, settings=NoSettings, connect=lambda setup: made
        )
        made.profile_id = site.define(
            "profile",
            alias,
            capability="Chat",
            connectionId=site.define("connection", alias, providerId=alias),
            model={"providerId": alias, "modelId": alias},
            settings=settings,
            price=price,
        )
        return made

    return add


@pytest.fixture
def add_redaction(site):
    def add(word):
        rule = {"name": word, "evaluatorId": "regex", "phase": 0, "action": 2, "config": {"pattern": word}}
        return site.define("guardrail", word, rules=[rule])

    return add


@pytest.fixture
def add_personal(site, model_server):
    site.set_policy(personalEndpoints=[model_server.url])

    def add(owner, alias, **settings):
        address = {"endpoint": model_server.url}
        own = site.define("connection", alias, owner, personal=True, providerId="openai", settings=address)
        model = {"providerId": "openai", "modelId": alias}
        fields = {"capability": "Chat", "connectionId": own, "model": model, "settings": settings}
        return site.define("profile", alias, owner, personal=True, **fields)

    return add
