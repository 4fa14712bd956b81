"""Placing calls, and registering."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from copydesk import Conflict, Forbidden, InvalidInput
from copydesk_plugins.telephone.sip import endpoint, registration
from support.services import until
from support.telephone import SAYS

CHALLENGE = 'Digest realm="provider", nonce="4f2a", qop="auth"'
ACCOUNT = {"username": "desk", "password": "s3cret"}


@pytest.fixture
def dial(office):
    with ThreadPoolExecutor() as pool:
        yield lambda uri: pool.submit(office.desk.order, "call", uri)


def proves_password(request, header):
    given = dict(re.findall(r'(\w+)="?([^",]*)', request[header]))
    md5 = lambda *parts: hashlib.md5(":".join(parts).encode()).hexdigest()  # noqa: E731
    secret, what = md5("desk", "provider", "s3cret"), md5(request.method, request.uri)
    return given["response"] == md5(secret, "4f2a", given["nc"], given["cnonce"], "auth", what)


def registered(office):
    provider = office.provider(phase="conn", **ACCOUNT)
    provider.respond(provider.expect("REGISTER"), 200)
    until(lambda: office.desk.status()["registered"])
    return provider


def test_a_number_is_called_through_the_provider_with_proxy_auth(site, office, dial):
    site.model.script("Fine.")
    provider, routes = registered(office), ["<sip:far.example;lr>", "<sip:near.example;lr>"]
    office.desk.configure({"answerMode": "pin"})
    dialling = dial("+1 (555) 123-4567")
    first = provider.expect("INVITE")
    provider.respond(first, 407, Proxy_Authenticate=CHALLENGE)
    assert provider.expect("ACK")["Via"] == first["Via"]
    second = provider.expect("INVITE")
    assert second.uri == f"sip:+15551234567@{provider.address}"
    assert proves_password(second, "Proxy-Authorization")

    answer = provider.pick_up(second, Record_Route=", ".join(routes))
    ack = provider.expect("ACK")
    assert (ack.uri, ack.all("Route"), ack["CSeq"]) == (f"sip:ann@{provider.address}", routes[::-1], "2 ACK")
    assert dialling.result() == {"peer": second.uri, "answered": True}
    provider.repeat(answer)
    until(lambda: sum(each.lines == ack.lines for each in provider.messages) == 2)

    assert provider.next_sentence() == SAYS.greeting
    office.reach("listening", direction="out")
    provider.say("How are you?")
    assert provider.next_sentence() == "Fine."
    provider.hang_up()
    assert office.ending() == "The other side hung up."


def test_the_password_is_proved_to_nobody_else(office, dial):
    office.open(**ACCOUNT)
    phone = office.phone()
    dialling = dial(f"sip:ann@{phone.address}")
    phone.respond(phone.expect("INVITE"), 401, WWW_Authenticate=CHALLENGE)
    with pytest.raises(Conflict, match="401"):
        dialling.result()
    assert not any(each["Authorization"] for each in phone.messages)


@pytest.mark.parametrize("crosses", [False, True], ids=["cancelled", "answered-meanwhile"])
def test_a_ringing_call_is_taken_back(office, dial, crosses):
    office.open()
    phone = office.phone()
    dialling = dial(f"ann@{phone.address}")
    invite = phone.expect("INVITE")
    phone.respond(invite, 180)
    assert dialling.result()["answered"] is False
    with pytest.raises(Conflict, match="busy"):
        dial(f"ann@{phone.address}").result()

    office.desk.order("hangup")
    cancel = phone.expect("CANCEL")
    assert (cancel["Via"], cancel.uri) == (invite["Via"], invite.uri)
    phone.respond(cancel, 200)
    phone.pick_up(invite) if crosses else phone.respond(invite, 487)
    phone.expect("ACK")
    if crosses:
        phone.expect("BYE")
    assert (office.ending(), office.sessions()) == ("An admin hung up.", 0)


def test_an_unanswered_invite_is_repeated_and_then_fails(office, dial, monkeypatch):
    monkeypatch.setattr(endpoint, "PATIENCE", 1)
    office.open()
    phone = office.phone()
    with pytest.raises(Conflict, match="408"):
        dial(f"sip:{phone.address}").result()
    until(lambda: [each.method for each in phone.messages] == ["INVITE"] * 2)


def test_an_answer_without_g711_is_hung_up(office, dial):
    office.open()
    phone = office.phone(laws="9")
    dialling = dial(f"sip:{phone.address}")
    phone.pick_up(phone.expect("INVITE"))
    phone.expect("BYE")
    with pytest.raises(Conflict, match=r"no G\.711"):
        dialling.result()


def test_a_bad_uri_or_a_missing_user_rings_nobody(office, dial):
    office.open()
    phone = office.phone()
    uri = f"sip:ann@{phone.address}"
    for bad in [
        f"{uri}\r\nX-Evil: 1",
        f"{uri}\n",
        f"{uri}?Route=x",
        f"{uri}>;tag=1",
        "ann",
        "+1555",
        "x" * 9999,
    ]:
        with pytest.raises(InvalidInput):
            dial(bad).result()
    office.desk.configure({"user": ""})
    with pytest.raises(Forbidden, match="Set `user`"):
        dial(uri).result()
    assert phone.messages == []


def test_registering_meets_the_providers_terms_and_is_undone_at_the_end(office):
    provider = office.provider(phase="conn", **ACCOUNT)
    first = provider.expect("REGISTER")
    assert (first["Expires"], first["Contact"]) == ("60", f"<sip:desk@127.0.0.1:{office.port}>")
    provider.respond(first, 423, Min_Expires=120)
    provider.respond(provider.expect("REGISTER"), 401, WWW_Authenticate=CHALLENGE)
    third = provider.expect("REGISTER")
    assert (third["Expires"], proves_password(third, "Authorization")) == ("120", True)
    provider.respond(third, 200, Contact=f"<sip:desk@other.example>;expires=99, {third['Contact']};expires=1")

    renewal = provider.expect("REGISTER")
    assert (renewal["Call-ID"], renewal["CSeq"]) == (first["Call-ID"], "4 REGISTER")
    provider.respond(renewal, 200)
    office.desk.configure({"enabled": False})
    leaving = provider.expect("REGISTER")
    provider.respond(leaving, 200)
    assert leaving["Expires"] == "0"


def test_a_wrong_password_is_reported_and_tried_again_later(office, monkeypatch):
    monkeypatch.setattr(registration, "FIRST_PAUSE_SECONDS", 0.1)
    provider = office.provider(phase="conn", **ACCOUNT)
    for _ in range(2):
        provider.respond(provider.expect("REGISTER"), 401, WWW_Authenticate=CHALLENGE)
    status = until(lambda: (status := office.desk.status())["phase"] == "unreg" and status)
    assert "401 Words. Check `username` and `password`" in status["detail"]

    provider.respond(provider.expect("REGISTER"), 200)
    until(lambda: office.desk.status()["phase"] == "on")
