import threading

import pytest

from copydesk.channels import commands, keeper
from copydesk_plugins.telegram import chat, login
from support.channels import running
from support.services import until
from support.telegram import BOT, Telegram


@pytest.fixture(autouse=True)
def telegram(monkeypatch):
    """In every test, so that none can reach the real one."""
    monkeypatch.setattr(keeper, "LOOK_SECONDS", 0.02)
    monkeypatch.setattr(keeper, "FIRST_PAUSE_SECONDS", 0.02)
    monkeypatch.setattr(keeper, "STOP_SECONDS", 60)
    monkeypatch.setattr(chat, "FAREWELL_SECONDS", 30)
    monkeypatch.setattr(login, "FIRST_PAUSE_SECONDS", 0.02)
    monkeypatch.setattr(chat, "APPROVAL_LOOK_SECONDS", 0.05)
    with Telegram() as stand_in:
        yield stand_in


@pytest.fixture
def site(site):
    site.add_user("guest")
    site.model.respond(lambda request: f"Re: {request.messages[-1].text}")
    return site


@pytest.fixture
def desk(site):
    return site.core.workbench(site.admin).channel("telegram")


@pytest.fixture
def command(desk):
    return lambda line: commands.carry_out(desk, line)


@pytest.fixture
def bot(site, telegram):
    with running(site, "telegram", **BOT, user="guest", allowedUsers="@ann, @bob"):
        yield


@pytest.fixture
def ann(telegram):
    return telegram.person("Ann")


@pytest.fixture
def bob(telegram):
    return telegram.person("bob")


class SlowModel:
    """It answers a message that begins with "slow" only once it is released."""

    def __init__(self):
        self.held, self._released = [], threading.Event()
        self.release = self._released.set

    def __call__(self, request):
        text = request.messages[-1].text
        if text.startswith("slow"):
            self.held.append(text)
            self._released.wait(60)
        return f"Re: {text}"

    def hold(self, person):
        count = len(self.held)
        self._released.clear()
        person.says("slow")
        until(lambda: len(self.held) > count)


@pytest.fixture
def slow(site):
    site.model.respond(model := SlowModel())
    yield model
    model.release()
