import logging

import pytest

from copydesk_plugins.telephone.media import keypad
from support.services import until
from support.telephone import QUICK_SPEECH, SAYS, free_udp_port, try_pin
from support.telephone_wire import tone_of

ANN = {"P_Asserted_Identity": '"Ann" <sip:+15551234567@provider.example;user=phone>'}


def asked_for_pin(phone, **headers):
    assert phone.call(**headers).status == 200
    assert phone.next_sentence() == SAYS.pin
    return phone


@pytest.mark.parametrize(
    "ways", [["event"], ["info"], ["tone"], ["event", "tone"], ["event", "info", "tone"]], ids="+".join
)
def test_each_key_counts_once_however_it_is_sent(office, ways, monkeypatch):
    monkeypatch.setattr(keypad, "SAME_PRESS_SECONDS", 600)
    office.open(answerMode="pin", pin="4411", maxPinAttempts=1)
    phone = asked_for_pin(office.phone())
    phone.press("4411", ways)
    assert phone.next_sentence() == SAYS.greeting


def test_packets_lost_within_a_tone_do_not_double_its_key(office):
    office.open(answerMode="pin", pin="4711", maxPinAttempts=1)
    phone = asked_for_pin(office.phone())
    for key in "4711":
        phone.play(tone_of(key))
        phone.lose(0.04)
        phone.play(tone_of(key))
        phone.lose(0.1)
    assert phone.next_sentence() == SAYS.greeting


def test_each_group_is_an_attempt_and_a_star_starts_over(office):
    office.open(answerMode="pin", pin="4711")
    phone = asked_for_pin(office.phone())
    phone.press("0471#")
    assert phone.next_sentence() == SAYS.wrong_pin
    phone.press("1*4711")
    assert phone.next_sentence() == SAYS.greeting


def test_nothing_reaches_the_agent_before_the_pin(site, office, speech):
    office.open(answerMode="pin", pin="4711")
    phone = asked_for_pin(office.phone())
    phone.say("Let me in")
    phone.press("0000")
    assert phone.next_sentence() == SAYS.wrong_pin
    assert (office.sessions(), site.model.requests) == (0, [])


def test_partial_digits_clear_between_calls(office):
    office.open(answerMode="pin", pin="4711", maxPinAttempts=1)
    phone = asked_for_pin(office.phone())
    phone.press("99", ["info"])
    phone.hang_up()
    assert try_pin(office.port, "4711") == "admitted"


def test_wrong_pins_add_up_across_calls_and_lock_out_the_right_one(office, caplog):
    caplog.set_level(logging.DEBUG)
    office.open(answerMode="pin", pin="47114711")
    verdicts = [try_pin(office.port, digits) for digits in ["13571357"] * 3 + ["47114711"]]
    assert verdicts == ["wrong", "wrong", "locked", "locked"]
    assert "locked" in office.ending()
    assert not any(digits in caplog.text + str(office.desk.status()) for digits in ("47114711", "13571357"))

    office.desk.unlock()
    assert try_pin(office.port, "47114711") == "admitted"


def test_a_lockout_outlasts_a_restart_of_the_server(home):
    port = free_udp_port()
    home.set_up(plugin=QUICK_SPEECH)
    server = home.serve()
    home.api("POST", "users", {"username": "callers", "role": "editor"})
    for key, value in {
        "listenPort": port,
        "user": "callers",
        "pin": "4711",
        "maxPinAttempts": 1,
        "enabled": True,
    }.items():
        home.api("POST", "/v1/sip/config", {"key": key, "value": value})
    until(lambda: home.api("GET", "/v1/sip/status")["phase"] == "on")
    assert [try_pin(port, "4711"), try_pin(port, "0000")] == ["admitted", "locked"]

    server.terminate()
    server.wait()
    home.serve()
    until(lambda: home.api("GET", "/v1/sip/status")["phase"] == "on")
    assert try_pin(port, "4711") == "locked"


def test_a_caller_who_keys_nothing_is_cut_off(office):
    office.open(answerMode="pin", pin="4711", pinTimeoutSeconds=1)
    phone = asked_for_pin(office.phone())
    phone.expect("BYE")
    assert (phone.next_sentence(), office.ending()) == (SAYS.goodbye, "The PIN was not given in time.")


@pytest.mark.parametrize(("settings", "cure"), [({"answerMode": "pin"}, "`pin`"), ({"user": ""}, "`user`")])
def test_without_a_pin_or_a_user_nobody_gets_in(office, settings, cure):
    office.open(**settings)
    phone = office.phone()
    phone.call()
    phone.expect("BYE")
    assert phone.next_sentence() == SAYS.unavailable
    assert cure in office.ending()


@pytest.mark.parametrize(
    ("entry", "asserted"),
    [
        ("+1 (555) 123-4567", ANN["P_Asserted_Identity"]),
        ("+15551234567", '<sip:ann@provider.example>, "Ann, Ltd" <tel:+1-555-123-4567;cpc=ordinary>'),
        ("sip:ann@Provider.example", "sip:ann@provider.EXAMPLE:5060"),
    ],
)
def test_a_listed_caller_needs_no_pin(office, entry, asserted):
    provider = office.provider(answerMode="allowlist", allowedCallers=[entry])
    office.talking(provider, P_Asserted_Identity=asserted)
    assert office.sessions("guest") == 1


def test_a_listed_caller_acts_as_their_user_even_during_a_lockout(site, office):
    site.add_user("ann")
    listed = ["+15551234567=ann"]
    provider = office.provider(answerMode="allowlist", allowedCallers=listed, pin="4711", maxPinAttempts=1)
    assert try_pin(office.port, "0000") == "locked"
    office.talking(provider, **ANN)
    assert (office.sessions("ann"), office.sessions("guest")) == (1, 0)


def test_only_the_providers_word_counts(office):
    provider = office.provider(answerMode="allowlist", allowedCallers=["+15551234567"], pin="4711")
    via_provider = f"SIP/2.0/UDP {provider.address};branch=z9hG4bK1"
    for phone, headers in [
        (office.phone(), ANN),
        (office.phone(host="127.0.0.2"), ANN | {"Via": via_provider}),
        (provider, {"P_Asserted_Identity": "<sip:+15550000000@provider.example>"}),
        (provider, {"P_Asserted_Identity": '"<sip:+15551234567@x>" <sip:+15550000000@provider.example>'}),
        (provider, {"P_Asserted_Identity": "<sip:+15551234567x@provider.example>"}),
    ]:
        asked_for_pin(phone, **headers).hang_up()

    provider.forget_call()
    provider.ours = "<sip:+15551234567@provider.example>;tag=a"
    provider.invite()
    assert provider.next_sentence() == SAYS.pin


def test_the_list_is_not_used_in_pin_mode(office):
    asked_for_pin(office.provider(answerMode="pin", allowedCallers=["+15551234567"], pin="4711"), **ANN)
