import itertools

import pytest

from copydesk import tool
from copydesk.providers.connections import CONNECTION
from support.sessions import control


@pytest.fixture
def site(any_site):
    any_site.add_page("/hours", title="Opening hours")
    numbers = itertools.count(1)
    any_site.model.respond(lambda request: f"Reply {next(numbers)}")
    return any_site


@pytest.fixture
def session(client):
    return control(client, create=True)["session_id"]


@pytest.fixture
def say(client, session):
    """Sends the session only what is new."""

    def send(*messages, tools=(), **extras):
        sent = [{"role": "user", "content": each} if isinstance(each, str) else each for each in messages]
        return client.chat.completions.create(
            model="assistant", messages=sent, tools=list(tools), extra_body={"session_id": session} | extras
        )

    return send


@pytest.fixture
def add_profile(site):
    def add(alias, window=None, **settings):
        return site.define(
            "profile",
            alias,
            capability="Chat",
            connectionId=str(site.core.definitions.get(site.admin, CONNECTION, "scripted").id),
            model={"providerId": "scripted", "modelId": f"{alias}-model"},
            settings={"$type": "chat", "contextWindow": window} | settings,
        )

    return add


@pytest.fixture
def mails(site):
    sent = []

    @tool(scope="content-write", destructive=True)
    def send_mail() -> str:
        """Send a mail."""
        sent.append("mail")
        return "Sent at noon."

    site.add_tools(send_mail)
    return sent
