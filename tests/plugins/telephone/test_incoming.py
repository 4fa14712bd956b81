"""The protocol, as a caller meets it."""

import random
import re
import socket
import threading

import pytest

from copydesk_plugins.telephone import call, network
from copydesk_plugins.telephone.sip import endpoint, leg
from support.services import until
from support.telephone import SAYS, free_udp_port


@pytest.fixture
def ringing(speech):
    """Calls ring until it is set, as they do while the models load."""
    is_warm = threading.Event()
    speech.before_speaking = lambda request: is_warm.wait()
    yield is_warm
    is_warm.set()


def can_bind(port):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
        return True


def even_port():
    return until(lambda: can_bind(port := free_udp_port() // 2 * 2) and port)


def test_a_second_caller_gets_486_until_the_first_hangs_up(office):
    office.open()
    first, second = office.talking(), office.phone()
    assert second.call().status == 486
    first.hang_up()
    assert second.call().status == 200


def test_with_answering_off_callers_get_486(office):
    office.open(answering=False)
    assert office.phone().call().status == 486
    office.desk.configure({"answering": True})
    office.talking()


def test_it_rings_while_the_models_load_and_can_be_cancelled(office, ringing):
    office.open()
    phone = office.phone()
    invite = phone.send("INVITE", phone.offer())
    until(lambda: [each.status for each in phone.responses(invite)] == [180])
    assert phone.final(phone.send("CANCEL", like=invite)).status == 200
    until(lambda: [each.status for each in phone.responses(invite)][:3] == [180, 487, 487])
    ringing.set()
    office.talking()


def test_ringing_has_an_end(office, ringing, monkeypatch):
    monkeypatch.setattr(call, "RINGING_SECONDS", 0.1)
    office.open()
    assert office.phone().call().status == 480


def test_listening_on_all_addresses_it_names_the_one_that_faces_the_peer():
    assert network.facing(("127.0.0.1", free_udp_port()), "0.0.0.0") == "127.0.0.1"


def test_repeated_requests_get_the_same_response_and_no_second_effect(office):
    office.open(answerMode="pin", pin="1234", maxPinAttempts=1)
    phone = office.phone()
    invite = phone.send("INVITE", phone.offer())
    phone.repeat(invite)
    until(lambda: sum(each.status == 200 for each in phone.responses(invite)) >= 2)
    assert phone.packets == []
    phone.theirs = phone.final(invite)["To"]
    assert {each["To"] for each in phone.responses(invite)} == {phone.theirs}

    phone.send("ACK", like=invite)
    assert phone.next_sentence() == SAYS.pin
    for key in "1234":
        phone.repeat(phone.send("INFO", key, Content_Type="application/dtmf"))
    assert phone.next_sentence() == SAYS.greeting
    phone.repeat(bye := phone.send("BYE"))
    until(lambda: [each.status for each in phone.responses(bye)] == [200, 200])


def test_a_call_that_is_never_confirmed_frees_the_line(office, monkeypatch):
    monkeypatch.setattr(endpoint, "PATIENCE", 1)
    office.open()
    phone = office.phone()
    invite = phone.send("INVITE", phone.offer())
    phone.final(invite)
    phone.send("ACK", like=invite, To="<sip:desk@127.0.0.1>;tag=guessed")
    phone.expect("BYE")
    assert "did not confirm" in office.ending()
    assert (phone.packets, office.sessions()) == ([], 0)


def test_routes_are_kept_and_the_advertised_address_is_given(office):
    office.open(advertisedAddress="127.0.0.9")
    phone, routes = office.phone(), ["<sip:near.example;lr>", "<sip:far.example;lr>"]
    answer = phone.call(Record_Route=", ".join(routes))
    assert (answer.all("Record-Route"), answer["Contact"]) == (
        routes,
        f"<sip:copydesk@127.0.0.9:{office.port}>",
    )
    assert "c=IN IP4 127.0.0.9" in answer.body
    office.desk.order("hangup")
    bye = phone.expect("BYE")
    assert (bye.all("Route"), bye.uri) == (routes, f"sip:ann@{phone.address}")


def test_an_invite_without_an_offer_gets_ours(office):
    office.open(answerMode="pin", pin="4711")
    phone = office.phone(laws="8")
    assert re.search(r"RTP/AVP 0 8 101", phone.call("", answer=phone.offer()).body)
    assert phone.next_sentence() == SAYS.pin
    phone.events = 101  # Its answer named 96, but RFC 3264 has it send with the number of our offer.
    phone.press("4711")
    assert phone.next_sentence() == SAYS.greeting


def test_hold_keeps_the_answer_for_later_and_sound_can_move(site, office):
    asked, is_held = threading.Event(), threading.Event()
    site.model.respond(lambda request: (asked.set(), is_held.wait(60), "Still here.")[2])
    office.open()
    phone = office.talking()
    phone.say("Hello")
    until(asked.is_set)
    assert "a=recvonly" in phone.invite(phone.offer("sendonly")).body
    is_held.set()
    until(lambda: office.runs()[0].status == "completed")

    other = office.phone(laws="8")
    assert "a=sendrecv" in phone.invite(other.offer()).body
    assert (other.next_sentence(), phone.sentences) == ("Still here.", [SAYS.greeting])


def test_a_call_left_on_hold_ends(office, monkeypatch):
    monkeypatch.setattr(leg, "HOLD_SECONDS", 0.1)
    office.open()
    phone = office.talking()
    assert phone.ask("UPDATE", phone.offer("inactive")).status == 200
    phone.expect("BYE")
    assert office.ending() == "The call was left on hold."


def test_what_it_cannot_do_is_refused_and_the_call_goes_on(site, office):
    site.model.script("Yes.")
    office.open()
    phone, stranger = office.talking(), office.phone()
    stranger.call_id = phone.call_id
    assert "INFO" in stranger.ask("OPTIONS")["Allow"]
    assert [stranger.ask(method).status for method in ("BYE", "CANCEL", "INFO")] == [481] * 3
    assert [phone.ask(method).status for method in ("REFER", "OPTIONS", "UPDATE")] == [405, 200, 200]
    assert phone.ask("UPDATE", Require="precondition")["Unsupported"] == "precondition"
    assert phone.ask("INFO", CSeq="1 INFO").status == 500
    assert phone.invite(phone.offer().replace("AVP 0 8", "AVP 9")).status == 488
    phone.say("Still there?")
    assert phone.next_sentence() == "Yes."


def test_an_offer_without_plain_g711_gets_488(office):
    office.open()
    phone = office.phone()
    faults = [("AVP 0 8", "AVP 9 18"), ("AVP", "SAVP"), ("audio ", "audio 9"), ("m=", "x="), ("96 t", "x t")]
    for fault in [*faults, ("IP4 127.0.0.1", "IP4 localhost"), ("IP4 127.0.0.1", "IP6 ::1%lo")]:
        assert phone.call(phone.offer().replace(*fault)).status == 488, fault
    assert "m=video 0 " in phone.call(phone.offer() + "m=video 5004 RTP/AVP 97\r\n").body


def test_garbage_on_either_port_disturbs_nothing(site, office, caplog):
    site.model.script("Yes.")
    office.open()
    phone, vandal, chance = office.talking(), office.phone(), random.Random(1)
    whole = vandal.send("INVITE", vandal.offer()).data
    cut = [whole[:length] for length in range(0, len(whole), 9)]
    spoiled = [whole[:at] + chance.randbytes(3) + whole[at + 3 :] for at in range(0, len(whole), 4)]
    odd = [b"\r\n\r\n", b"SIP/2.0 x", whole + b"x" * 60_000, b"a: b\r\n" * 2000]
    for number, data in enumerate([*odd, *cut, *spoiled]):
        vandal.sip.sendto(data, vandal.line)
        phone.rtp.sendto(b"\x90\x7f" + data[:3000], phone.media)
        phone.rtp.sendto(b"\x80\x60" + bytes(10) + data[:3], phone.media)
        if number % 10 == 0:  # Or a full socket would drop the test's own packets.
            assert phone.ask("OPTIONS").status == 200
    phone.say("Still there?")
    assert phone.next_sentence() == "Yes."
    assert caplog.records == []


def test_a_flood_of_invites_gets_486_and_holds_nothing(site, office):
    site.model.script("Yes.")
    office.open()
    phone, flooder = office.talking(), office.phone()
    for _ in range(15):
        sent = [flooder.send("INVITE", flooder.offer(), Call_ID=random.random()) for _ in range(20)]
        assert flooder.final(sent[-1]).status == 486
    assert [each.status for each in flooder.messages] == [486] * 300
    phone.say("Still there?")
    assert (phone.next_sentence(), office.sessions()) == ("Yes.", 1)


def test_a_strangers_rtp_is_ignored(office):
    office.open(answerMode="pin", pin="4711", maxPinAttempts=1)
    phone, far, near = office.phone(), office.phone(host="127.0.0.2"), office.phone()
    phone.call()
    assert phone.next_sentence() == SAYS.pin
    far.media = near.media = phone.media
    far.press("00")
    phone.press("4")
    near.press("99")
    phone.press("711")
    assert phone.next_sentence() == SAYS.greeting
    assert far.packets == near.packets == []


def test_behind_nat_sound_goes_to_where_it_comes_from(office):
    office.open(answerMode="pin", pin="4711")
    phone, private = office.phone(), office.phone(host="127.0.0.2")
    phone.call(private.offer())
    assert private.next_sentence() == SAYS.pin
    phone.press("4711")
    assert phone.next_sentence() == SAYS.greeting


def test_the_rtp_port_is_from_the_range_and_is_freed(office):
    port = even_port()
    office.open(rtpPortRange=f"{port}-{port + 1}")
    phone = office.talking()
    assert phone.media[1] == port
    phone.hang_up()
    until(lambda: can_bind(port))

    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", port))
        assert phone.call().status == 503
    until(lambda: "rtpPortRange" in office.ending())


def test_stopping_hangs_up_and_frees_the_ports(office):
    office.open()
    phone = office.talking()
    office.close()
    phone.expect("BYE")
    until(lambda: can_bind(office.port) and can_bind(phone.media[1]) and office.sessions() == 0)
