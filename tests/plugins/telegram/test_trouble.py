import logging

import pytest

from copydesk_plugins.telegram import line, login
from support.channels import running
from support.services import until
from support.telegram import BOT, Refusal


@pytest.mark.parametrize("short_wait", [20, 0], ids=["Telethon's", "ours"])
def test_a_flood_wait_on_sending_is_sat_out_in_order(site, telegram, ann, monkeypatch, short_wait):
    monkeypatch.setattr(line, "SHORT_WAIT_SECONDS", short_wait)
    with running(site, "telegram", **BOT, user="guest", allowedUsers="@ann"):
        telegram.fail("SendMessage", Refusal(420, "FLOOD_WAIT_1"))
        ann.says("One")
        assert (ann.asks("Two"), ann.hears()) == ("Re: One", "Re: Two")


def test_a_reply_is_given_up_when_the_wait_is_too_long(telegram, bot, ann, caplog):
    telegram.fail("SendMessage", Refusal(420, "FLOOD_WAIT_86400"))
    ann.says("Hello")
    until(lambda: "could not be reached: FloodWaitError" in caplog.text)
    telegram.until_idle()


def test_a_refused_typing_indicator_does_not_matter(telegram, bot, ann):
    telegram.fail("SetTyping", Refusal(420, "FLOOD_WAIT_86400"))
    assert [ann.asks("One"), ann.asks("Two")] == ["Re: One", "Re: Two"]


def test_a_lost_connection_loses_neither_the_reply_nor_what_was_sent_meanwhile(
    telegram, bot, desk, slow, ann
):
    slow.hold(ann)
    telegram.go_down()
    until(lambda: "cannot be reached" in desk.status()["detail"])
    assert desk.status()["phase"] == "conn"
    slow.release()
    ann.says("Still there?")

    telegram.is_reachable = True
    assert (ann.hears(), ann.hears()) == ("Re: slow", "Re: Still there?")
    until(lambda: desk.status()["phase"] == "on")


def test_what_came_during_a_long_pause_is_not_answered(site, ann, monkeypatch):
    with running(site, "telegram", **BOT, user="guest", allowedUsers="@ann"):
        monkeypatch.setattr(line, "CATCH_UP_SECONDS", 0)
    ann.says("Long ago")
    with running(site, "telegram"):
        assert ann.asks("Now") == "Re: Now"


def test_no_message_is_answered_twice_after_a_crash(site, ann, monkeypatch):
    with running(site, "telegram", **BOT, user="guest", allowedUsers="@ann"):
        pass
    with monkeypatch.context() as crash, running(site, "telegram"):
        ann.asks("One")
        crash.setattr(login.Login, "close", lambda self: self._line.close())
    with running(site, "telegram"):
        assert ann.asks("Two") == "Re: Two"


def test_a_message_that_had_arrived_before_a_break_is_not_sent_twice(telegram, bot, ann, monkeypatch):
    # Telethon takes Telegram's refusal of a duplicate for a passing fault, and pauses before each retry.
    monkeypatch.setattr("telethon.client.users.retry_range", lambda _: [1])
    telegram.fail("SendMessage", ConnectionResetError(), is_done=True)
    assert [ann.asks("One"), ann.asks("Two")] == ["Re: One", "Re: Two"]
    assert [each.message for each in telegram.asked("SendMessage")] == ["Re: One", "Re: One", "Re: Two"]


def test_nothing_more_is_worked_out_for_someone_who_has_blocked_the_bot(site, telegram, bot, slow, ann, bob):
    slow.hold(ann)
    ann.says("And this")
    telegram.settle(site)
    telegram.blocked_by.add(ann.id)
    slow.release()
    telegram.until_idle()
    assert (len(site.model.requests), bob.asks("Hi")) == (1, "Re: Hi")

    telegram.blocked_by.clear()
    assert ann.asks("I am back") == "Re: I am back"


def test_a_sender_who_cannot_be_looked_up_does_not_stop_the_channel(telegram, bot, ann, bob):
    bob.asks("Has it caught up?")
    telegram.fail("GetMessages", Refusal(420, "FLOOD_WAIT_86400"))
    ann.says("Lost", is_short=True)
    assert ann.asks("Found") == "Re: Found"


def test_telethons_warnings_are_passed_on_without_their_values(caplog):
    caplog.set_level(logging.DEBUG)
    of_sender = logging.getLogger(f"{line.__name__}.telethon.network.mtprotosender")
    of_sender.debug("Update: 4711")
    of_sender.error("Request caused struct.error: %s: %s", "bad", BOT["botToken"])
    assert [each.getMessage() for each in caplog.records if each.name == line.__name__] == [
        "Telethon: Request caused struct.error: …: …"
    ]
    assert "4711" not in caplog.text
