"""SIP as other telephones and providers write it."""

import re

import pytest

from support.telephone import SAYS

NAMES = ['"Ann <3"', '"A > B"', '"Ann <ann@example.com>"', r'"Zoë \"Z;tag=z\", Ltd \\"', "Ann Lee"]
URIS = [
    "tel:+15551234567",
    "tel:7042;phone-context=Example.com",
    "sip:+15551234567;npdi;RN=+1555@127.0.0.1:5070;user=phone",
    "sip:ann@127.0.0.1;Line=aB=;ob",
]


def call_from(phone, ours, theirs, **headers):
    phone.forget_call()
    phone.ours, phone.theirs = ours, theirs
    assert phone.invite(**headers).status == 200
    assert phone.next_sentence() == SAYS.greeting


def test_a_caller_can_hang_up_whatever_their_name(office):
    office.open()
    phone, uri = office.phone(), "sip:ann@127.0.0.1"
    for ours in [*(f"{name} <{uri}>;tag=a" for name in NAMES), f"{uri};tag=a", f"<{uri}>"]:
        call_from(phone, ours, '"Desk <1>" <sip:desk@127.0.0.1>')
        office.reach("listening", peer=uri)
        phone.hang_up()
        office.ending()


def test_our_bye_has_the_addresses_as_the_caller_wrote_them(office):
    office.open()
    phone = office.phone()
    for name, uri in zip(NAMES, URIS, strict=False):
        call_from(phone, f"{name} <{uri}>;tag=a", f"{name} <{uri}>", Contact=f"{name} <{uri}>;expires=9")
        office.desk.order("hangup")
        bye = phone.expect("BYE")
        assert (bye.uri, bye["To"]) == (uri, f"<{uri}>;tag=a")
        assert bye["From"] == phone.theirs.removeprefix(f"{name} ")


def test_a_providers_invite_is_understood(office):
    office.open(answerMode="pin", pin="4711")
    phone = office.phone()
    phone.events, far = 127, "SIP/2.0/UDP far.example;branch=z9hG4bKfar"
    offer = re.sub(r"\b96\b", "127", phone.offer()).replace("AVP 0", "AVP 9 13 0") + "a=ptime:30\r\n"
    offer = offer.replace("m=audio", "m=image 5004 udptl t38\r\nm=audio")
    body = f"--x\r\nContent-Type: application/sdp\r\n\r\n{offer}\r\n--x\r\n\r\n<held/>\r\n--x--\r\n"
    lines = [
        "INVITE sip:desk@127.0.0.1 SIP/2.0",
        f"v: SIP/2.0/UDP {phone.address};branch=z9hG4bKnear,\r\n {far}",
        f"f:\r\n\t{phone.ours}",
        f"t : {phone.theirs}",
        f"i: {phone.call_id}",
        "CSEQ: 0 INVITE",
        f"m: sip:ann@{phone.address};expires=60",
        "k: timer, 100rel",
        "x: 1800;refresher=uac",
        "c: multipart/mixed;boundary=x",
        f"l: {len(body)}",
    ]
    for data in ("\r\n\r\n", "\r\n".join([*lines, "", body])):
        phone.sip.sendto(data.encode(), phone.line)
    answer = phone.final({"Call-ID": phone.call_id, "CSeq": "0 INVITE"})
    assert (answer.status, answer.all("Via")[1:]) == (200, [far])
    assert re.search(r"(?s)m=image 0 .*m=audio \d+ RTP/AVP 0 127\r", answer.body)

    phone.theirs = answer["To"]
    phone.take_media(answer)
    phone.send("ACK", like=answer)
    assert phone.next_sentence() == SAYS.pin
    phone.rtp.sendto(phone.packet(13, b"\x40"), phone.media)
    phone.press("4711")
    assert phone.next_sentence() == SAYS.greeting
    office.desk.order("hangup")
    assert phone.expect("BYE").uri == f"sip:ann@{phone.address}"


@pytest.mark.parametrize("contact", ['"Desk <1>" <{}>;expires=1', "{};expires=1"])
def test_a_registration_is_renewed_in_the_time_granted(office, contact):
    provider = office.provider(phase="conn", username="desk", registerExpiry=3600)
    first = provider.expect("REGISTER")
    provider.respond(first, 200, Contact=contact.format(first["Contact"].strip("<>")))
    provider.respond(provider.expect("REGISTER"), 200)
    office.desk.configure({"enabled": False})
    provider.respond(provider.expect("REGISTER"), 200)
