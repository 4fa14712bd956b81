"""Calls with SIP programs that others wrote."""

import re

import pytest

from copydesk import Hearing, Sound, Speaking
from support.services import until
from support.telephone import SAYS, Phone, free_udp_port
from support.telephone_peers import addresses_of, baresip, sipp
from support.telephone_speech import texts_in


@pytest.mark.parametrize("speech", [None], ids=["piper-and-whisper"])
def test_a_caller_keys_the_pin_asks_aloud_and_hears_the_answer(site, office, tmp_path):
    engine = site.core.voices.open()
    question = engine.speak(Speaking(text="When does the library open?", rate=8000)).samples
    engine.hear(Hearing(sound=Sound(question, 8000)))  # The first use may download it.
    site.model.script("The library opens **every morning**. It is closed on Sunday.")
    office.open(answerMode="pin", pin="4711", silenceSeconds=600)

    with baresip(tmp_path, codec="PCMA") as phone:
        phone.command("dial", f"sip:desk@127.0.0.1:{office.port}")
        phone.wait_for("CALL_ESTABLISHED")
        assert {each.ip for each in addresses_of(phone.process)} <= {"127.0.0.1", "::1"}
        office.reach("pin")
        phone.command("sndcode", "4711")
        office.reach("listening")
        before = len(phone.heard())
        phone.say(question)
        office.reach("listening", turns=1)
        until(lambda: len(set(phone.heard()[-8000:])) <= 2)  # The recording has caught up.
        phone.command("hangup")
        assert office.ending() == "The other side hung up."

    answer = engine.hear(Hearing(sound=Sound(phone.heard()[before:], 8000), language="en")).text
    assert "library" in site.model.requests[0].messages[-1].text.lower()
    assert re.search("every morning.*closed on sunday", answer.lower()), answer
    until(lambda: office.sessions() == 0)


def test_a_call_to_baresip_is_held_resumed_and_hung_up(office, tmp_path):
    office.open()
    with baresip(tmp_path) as phone:
        office.desk.order("call", phone.uri)
        phone.wait_for("CALL_ESTABLISHED")
        office.reach("listening")
        until(lambda: texts_in(phone.heard()) == [SAYS.greeting])
        phone.command("hold")
        office.reach("held")
        phone.command("resume")
        office.reach("listening")
        before = phone.packets_received()
        until(lambda: phone.packets_received() > before + 20)
        assert office.desk.order("hangup") == {"hungUp": True}
        phone.wait_for("CALL_CLOSED")


def reply(status, *headers, body=""):
    copied = "\n".join(f"[last_{name}:]" for name in ("Via", "From", "Call-ID", "CSeq"))
    lines = "\n".join([f"SIP/2.0 {status}", copied, *headers, "Content-Length: [len]", "", body])
    return f"<send><![CDATA[\n{lines}\n]]></send>"


def verified(method):
    """SIPp challenges the request, and works out for itself whether the digest is right."""
    challenge = 'WWW-Authenticate: Digest realm="provider", nonce="4f2a", qop="auth", algorithm=MD5'
    return f"""
    <recv request="{method}"/>{reply("401 Unauthorized", "[last_To:];tag=p", challenge)}
    {'<recv request="ACK"/>' if method == "INVITE" else ""}
    <recv request="{method}"><action>
      <verifyauth assign_to="right" username="desk" password="s3cret"/>
    </action></recv>
    <recv request="NEVER" timeout="1" condexec="right" condexec_inverse="true"/>
    """


def granted(seconds):
    return verified("REGISTER") + reply("200 OK", "[last_To:];tag=p", f"[last_Contact:];expires={seconds}")


def test_it_registers_at_sipp_and_renews_that(office, tmp_path):
    port = free_udp_port()
    with sipp(tmp_path, granted(2) + granted(60), port):
        office.open(registrar=f"127.0.0.1:{port}", username="desk", password="s3cret")
    assert office.desk.status()["registered"]


def test_it_calls_a_number_through_sipp_as_its_provider(office, tmp_path):
    with Phone(office.port) as earpiece:
        headers = (
            "[last_To:];tag=p",
            "Contact: <sip:ann@[local_ip]:[local_port]>",
            "Content-Type: application/sdp",
        )
        steps = [
            verified("INVITE"),
            reply("200 OK", *headers, body=earpiece.offer().replace("\r", "")),
            '<recv request="ACK"/><recv request="BYE"/>',
            reply("200 OK", "[last_To:]"),
        ]
        provider = office.provider(phase="conn", username="desk", password="s3cret", registerExpiry=3600)
        provider.respond(provider.expect("REGISTER"), 200)
        until(lambda: office.desk.status()["registered"])
        port = provider.sip.getsockname()[1]
        provider.close()  # SIPp follows one call, so it takes the provider's place only now.
        with sipp(tmp_path, "".join(steps), port):
            assert office.desk.order("call", "+15551234567")["answered"]
            assert earpiece.next_sentence() == SAYS.greeting
            office.desk.order("hangup")
