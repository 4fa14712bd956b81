import contextlib
import logging

import pytest

from copydesk import SpeechEngine
from copydesk.accounts.actor import Actor
from support.channels import running
from support.services import until
from support.site import Desk, offering
from support.telephone import SAYS, Phone, free_udp_port
from support.telephone_speech import QuickSpeech


class Office:
    """A site's telephone, and the phones around it."""

    def __init__(self, site, stack):
        self.site, self.port = site, free_udp_port()
        self.desk = site.core.workbench(site.admin).channel("sip")
        self._stack, self._running = stack, stack.enter_context(contextlib.ExitStack())

    def open(self, phase="on", **settings):
        usual = {"listenPort": self.port, "user": "guest", "answerMode": "none"}
        self._running.enter_context(running(self.site, "sip", phase, **usual | settings))

    def close(self):
        self._running.close()

    def phone(self, **options):
        return self._stack.enter_context(Phone(self.port, **options))

    def talking(self, phone=None, **headers):
        """A phone whose caller has been greeted, and may speak."""
        phone = phone or self.phone()
        assert phone.call(**headers).status == 200
        assert phone.next_sentence() == SAYS.greeting
        self.reach("listening")
        return phone

    def reach(self, state, **facts):
        wanted = {"state": state, **facts}
        until(lambda: wanted.items() <= (self.desk.status().get("call") or {}).items())

    def ending(self):
        """Why the call ended, once it has."""
        return until(lambda: (status := self.desk.status())["phase"] != "call" and status["lastCall"])

    def provider(self, **settings):
        """A phone that stands in for a provider, which knows us by our address unless there is a username."""
        provider = self.phone()
        self.open(registrar=provider.address, **settings)
        return provider

    def sessions(self, username="guest"):
        user = self.site.core.accounts.users.get(self.site.admin, username)
        return self.site.core.inquiries.sessions.count(Actor(user))

    def runs(self):
        return self.site.core.runs.listing(self.site.admin).items


@pytest.fixture
def speech():
    return QuickSpeech()


@pytest.fixture
def site(tmp_path, speech):
    plugins = [offering(speech=[SpeechEngine(id="quick", open=lambda setup: speech)])] if speech else []
    with Desk(tmp_path / "home", plugins=plugins) as opened:
        opened.add_user("guest")
        yield opened


@pytest.fixture
def office(site, caplog):
    """The test fails if anything was raised that nobody expected."""
    with contextlib.ExitStack() as stack:
        made = Office(site, stack)
        yield made
        made.close()
    crashes = [each for each in caplog.get_records("call") + caplog.records if each.exc_info]
    assert [logging.Formatter().format(each) for each in crashes] == []
