import pytest
from telethon import types

from copydesk_plugins.telegram import wording
from support.channels import running
from support.site import Desk
from support.telegram import BOT

PIN = "471108"


@pytest.fixture
def eve(telegram):
    return telegram.person("eve")


def test_an_empty_list_admits_nobody_and_a_stranger_gets_no_sign_of_life(site, telegram, eve):
    with running(site, "telegram", **BOT, user="guest"):
        for text in ("Hello", "/start", "1234"):
            eve.says(text)
        eve.says(media=telegram.document("a.txt", b"Read me"))
        telegram.settle(site)
    assert (eve.received, site.model.requests) == ([], [])
    assert not telegram.asked("GetFile") + telegram.asked("SetTyping")


def test_people_are_known_by_id_or_by_any_active_username(site, telegram, bot, desk):
    by_id, by_name = telegram.person(), telegram.person("CAROL")
    collector = telegram.person(
        usernames=[types.Username("x_1", active=True), types.Username("Dan", active=True)]
    )
    lapsed = telegram.person(usernames=[types.Username("dan")])
    desk.configure({"allowedUsers": [str(by_id.id), "@Carol", "@dan"]})

    lapsed.says("Hi")
    assert [each.asks("Hi") for each in (by_id, by_name, collector)] == ["Re: Hi"] * 3
    assert lapsed.received == []


def test_a_sender_who_is_named_only_by_id_is_looked_up_once(telegram, bot, ann, bob):
    bob.asks("Has it caught up?")
    assert [ann.asks(text, is_short=True) for text in ("One", "Two")] == ["Re: One", "Re: Two"]
    assert len(telegram.asked("GetMessages")) == 1


def test_an_entry_says_for_whom_they_act_and_an_id_beats_a_username(site, bot, command, ann):
    site.add_user("vera", role="viewer")
    ann.asks("I am a guest")
    command("allow @ann=admin")
    ann.asks("I am the admin")
    assert "guest" not in " ".join(
        each.text for each in site.model.requests[-1].messages if each.role == "user"
    )

    command(f"allow {ann.id}=vera")
    assert "viewers only read" in ann.asks("I am a viewer")


def test_only_a_persons_private_messages_count(site, telegram, bot, desk, ann):
    service, other_bot = telegram.person(id=777000), telegram.person("a_bot", bot=True, bot_info_version=1)
    myself = telegram.person("desk_bot", id=5_550_001, is_self=True)
    desk.configure({"pin": "12345", "maxPinAttempts": 1, "allowedUsers": "@ann, @a_bot, @desk_bot"})

    ann.says("In a group", peer_id=types.PeerChat(9), from_id=types.PeerUser(ann.id))
    ann.says("In a channel", peer_id=types.PeerChannel(9), from_id=types.PeerUser(ann.id))
    ann.says("From the account's own phone", out=True)
    myself.says("A note to self", fwd_from=types.MessageFwdHeader(None))
    other_bot.says("Beep")
    service.says("52001")

    assert ann.asks("In private") == "Re: In private"
    assert (len(site.model.requests), desk.status()["lockedUntil"]) == (1, None)
    assert service.received == other_bot.received == myself.received == []


def test_the_pin_enrols_and_reaches_no_model_conversation_or_log(site, bot, desk, eve, caplog):
    caplog.set_level(1)  # Telethon traces whole updates below DEBUG.
    pin = "471108915263"  # Too long to turn up in an id or a time by chance.
    desk.configure({"pin": pin})

    assert eve.asks(pin) == wording.welcome(eve.id)
    assert desk.settings()["allowedUsers"] == ["@ann", "@bob", str(eve.id)]
    assert [eve.asks(again) for again in (pin, "471108 915263", f"{0:012}{pin}")] == [wording.ALREADY_IN] * 3
    assert eve.asks(f"Is {pin} right, or 123456123456?") == "Re: Is [PIN] right, or 123456123456?"
    assert eve.asks("Or 12 471108-915263?") == "Re: Or 12 [PIN]?"

    stored = b"".join(file.read_bytes() for file in site.core.config.home.rglob("*") if file.is_file())
    assert (pin in caplog.text, pin.encode() in stored, b"or 123456123456?" in stored) == (False, False, True)


def test_a_listed_persons_numbers_are_no_attempts_and_a_lockout_spares_them(
    site, telegram, bot, desk, ann, eve
):
    desk.configure({"pin": PIN, "maxPinAttempts": 1})
    assert (ann.asks("202700"), desk.status()["lockedUntil"]) == ("Re: 202700", None)
    eve.says("000000")
    assert (ann.asks(PIN), bool(desk.status()["lockedUntil"])) == (wording.ALREADY_IN, True)


@pytest.mark.parametrize(
    ("messages", "is_enrolled", "is_locked"),
    [
        (["Hi", "call 000000", "12345", "-111111", "²²²²²²", "222222?", PIN], True, False),
        ([f"000000 111111{PIN}"], True, False),
        (["٤٧١١٠٨"], True, False),
        ([f"000000111111222222{PIN}"], False, True),
        (["000000", "111111 9", "222222", PIN], False, True),
    ],
)
def test_each_group_of_digits_is_an_attempt_and_chatter_is_none(
    site, telegram, bot, desk, eve, messages, is_enrolled, is_locked
):
    desk.configure({"pin": PIN})
    for text in messages:
        eve.says(text)
    telegram.settle(site)
    assert (str(eve.id) in desk.settings()["allowedUsers"]) == is_enrolled
    assert bool(desk.status()["lockedUntil"]) == is_locked
    assert is_enrolled or eve.received == []


@pytest.mark.parametrize("settings", [{"user": "guest"}, {"pin": PIN}], ids=["no PIN", "no guest user"])
def test_there_is_no_enrolment_with(site, telegram, eve, settings):
    with running(site, "telegram", **BOT, **settings, maxPinAttempts=1) as desk:
        eve.says("000000")
        eve.says(PIN)
        telegram.settle(site)
        assert (eve.received, desk.settings()["allowedUsers"], desk.status()["lockedUntil"]) == ([], [], None)


def test_wrong_pins_lock_across_a_restart(tmp_path, telegram, eve):
    with Desk(tmp_path) as site:
        site.add_user("guest")
        with running(site, "telegram", **BOT, user="guest", pin=PIN):
            eve.says("000000 111111")
            telegram.settle(site)
    with Desk(tmp_path) as site, running(site, "telegram") as desk:
        assert desk.status()["lockedUntil"] is None
        eve.says("222222")
        eve.says(PIN)
        telegram.settle(site)
        assert eve.received == []
        desk.unlock()
        assert eve.asks(PIN).startswith("Welcome")


def test_disallow_holds_for_the_turn_under_way_and_those_that_wait(site, telegram, bot, command, slow, ann):
    slow.hold(ann)
    ann.says("Waiting", media=telegram.document("a.txt", b"Read me"))
    telegram.settle(site)

    command("disallow @ANN")
    slow.release()
    telegram.until_idle()

    assert (ann.received, len(site.model.requests), telegram.asked("GetFile")) == ([], 1, [])
