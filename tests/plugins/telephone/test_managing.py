"""Settings, commands and routes."""

import dataclasses
import subprocess
import sys
from pathlib import Path

import pytest

from copydesk import InvalidInput, Unavailable
from copydesk.channels.commands import carry_out
from copydesk_plugins import telephone
from copydesk_plugins.telephone.settings import SipSettings
from support.services import until
from support.telephone import Phone, free_udp_port

ROUTES = [
    "GET status",
    "GET config",
    "POST config",
    "POST config/reload",
    "POST call",
    "POST hangup",
    "POST answer",
]


@pytest.fixture
def sip(client_for):
    admin = client_for("admin")

    def request(route, status=200, **body):
        method, path = route.split()
        answer = admin.open(f"/v1/sip/{path}", method=method, json=body)
        assert answer.status_code == status, answer.text
        return answer.json

    return request


def test_it_is_off_closed_and_on_loopback_by_default(sip):
    config = sip("GET config")
    expected = {
        "enabled": False,
        "listenHost": "127.0.0.1",
        "listenPort": 5060,
        "answerMode": "pin",
        "pin": "",
    }
    expected |= {"maxPinAttempts": 3, "lockoutHours": 24, "pinTimeoutSeconds": 60, "registerExpiry": 60}
    assert {key: config[key] for key in expected} == expected
    assert sip("GET status")["phase"] == "off"
    assert sip("POST call", 501, uri="sip:ann@127.0.0.1")["error"]["code"] == "sip_disabled"


@pytest.mark.parametrize("route", ROUTES)
def test_only_admins_reach_the_routes(app, client_for, route):
    method, path = route.split()
    statuses = [
        each.open(f"/v1/sip/{path}", method=method) for each in (app.test_client(), client_for("guest"))
    ]
    assert [each.status_code for each in statuses] == [401, 403]


def test_secrets_are_never_shown(sip):
    sip("POST config", key="Pin", value="471147")
    shown = sip("POST config", key="Password", value="s3cret")
    assert (shown["pin"], shown["password"]) == ("********", "********")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("listenHost", "everywhere"),
        ("listenPort", 70_000),
        ("advertisedAddress", "127.0.0.1\r\nX: 1"),
        ("rtpPortRange", "20000-10000"),
        ("rtpPortRange", "10001-10001"),
        ("registrar", "ann@provider.example"),
        ("username", 'a"b'),
        ("allowedCallers", "+1555, ann"),
        ("answerMode", "open"),
        ("lang", "xx"),
    ],
)
def test_a_bad_setting_is_refused_by_name(sip, key, value):
    assert sip("POST config", 400, key=key, value=value)["error"]["param"] == key


def test_a_bad_body_names_what_is_missing(office, sip):
    office.open()
    faults = [sip("POST call", 400), sip("POST answer", 400, on="no"), sip("POST config", 400, key="lang")]
    assert [each["error"]["param"] for each in faults] == ["uri", "on", "value"]


def test_a_transport_change_is_refused_during_a_call_and_made_after_it(office, sip):
    office.open()
    phone, port = office.talking(), free_udp_port()
    assert sip("GET status")["call"] == {
        "direction": "in",
        "peer": "sip:ann@127.0.0.1",
        "state": "listening",
        "turns": 0,
    }
    assert sip("POST config", 409, key="ListenPort", value=port)["error"]["code"] == "channel_busy"
    sip("POST config/reload", 409)
    assert sip("POST answer", on=False)["answering"] is False

    assert [sip("POST hangup"), sip("POST hangup")] == [{"hungUp": True}, {"hungUp": False}]
    phone.expect("BYE")
    sip("POST config", key="ListenPort", value=port)
    office.close()
    office.open(listenPort=port)
    with Phone(port) as other:
        assert other.call().status == 486


def test_the_commands(office):
    office.open()
    assert carry_out(office.desk, "answer off") == "Callers get the busy signal."
    assert office.phone().call().status == 486
    assert carry_out(office.desk, "answer ON") == "Calls are answered."
    office.talking()
    assert [carry_out(office.desk, "hangup") for _ in range(2)] == [
        "The call has ended.",
        "There is no call.",
    ]
    with pytest.raises(InvalidInput, match="answer on"):
        carry_out(office.desk, "answer maybe")
    with pytest.raises(InvalidInput, match="cannot be called"):
        carry_out(office.desk, "call nobody")


def test_a_busy_port_is_reported_and_taken_once_it_is_free(office):
    with Phone(0) as other:
        office.open("err", listenPort=other.sip.getsockname()[1])
        assert "Set another `listenPort`" in office.desk.status()["detail"]
    until(lambda: office.desk.status()["phase"] == "on")


def test_without_the_extra_it_reports_the_cure(office, monkeypatch):
    monkeypatch.setattr(telephone, "find_spec", lambda name: None)
    office.open("err")
    assert "pip install 'copydesk[telephone]'" in office.desk.status()["detail"]


def test_models_that_cannot_be_loaded_are_reported(office, speech):
    def fail(request):
        raise Unavailable("The voice could not be fetched.")

    speech.before_speaking = fail
    office.open("err")
    assert office.desk.status()["detail"] == "The voice could not be fetched."


def test_an_idle_site_loads_none_of_its_libraries():
    code = "import sys, copydesk_plugins.telephone; print({'aiosipua', 'aiortp', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_setting_is_documented(sip):
    manual = (Path(__file__).parents[3] / "docs/telephone.md").read_text()
    own = list(sip("GET config"))[-len(dataclasses.fields(SipSettings)) :]
    assert [key for key in own if f"`{key}`" not in manual] == []
