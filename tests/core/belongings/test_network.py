"""The guard. Its resolver is always a stub, and its sockets too unless the address is our own on loopback."""

import errno
import socket

import pytest

from copydesk import CopydeskError, Forbidden, InvalidInput, Network
from copydesk.belongings.network import parsed_entry

PUBLIC = "93.184.216.34"


def answer(address, port):
    return socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)


@pytest.fixture
def dns(monkeypatch):
    """Takes the addresses of each answer in turn."""
    answers = []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, port, **_: [answer(each, port) for each in answers.pop(0)]
    )
    return lambda *addresses: answers.append(addresses)


@pytest.fixture
def dialled(monkeypatch):
    """Where sockets would have connected. The port 1 refuses over IPv6."""
    places = []

    class Unplugged:
        def __init__(self, family, kind):
            self.family = family

        def settimeout(self, seconds):
            pass

        def connect(self, place):
            places.append(place)
            if self.family == socket.AF_INET6 and place[1] == 1:
                raise OSError(errno.ECONNREFUSED, "Connection refused")

        def close(self):
            pass

    monkeypatch.setattr(socket, "socket", Unplugged)
    return places


def guard(*listed):
    return Network(lambda: listed)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
        *("100.64.0.1", "192.0.0.9", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
        *("168.63.129.16", "::", "::1", "fe80::1%eth0", "fc00::1", "fec0::1", "ff02::1", "2001:db8::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::", "2001::1"),
    ],
)
def test_what_is_not_public_is_refused(dns, dialled, address):
    dns(address)
    with pytest.raises(Forbidden, match="privateHosts") as refusal:
        guard().connect("shop.test", 80)
    assert (refusal.value.code, dialled) == ("private_address", [])


@pytest.mark.parametrize(
    "address", [PUBLIC, "172.32.0.1", "2606:2800::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"]
)
def test_what_is_public_is_dialled(dns, dialled, address):
    dns(address)
    guard().connect("shop.test", 80)
    assert dialled == [(address, 80)]


def test_one_private_answer_spoils_the_rest(dns, dialled):
    dns(PUBLIC, "10.0.0.1")
    with pytest.raises(Forbidden):
        guard().connect("shop.test", 80)
    assert not dialled


def test_it_dials_the_answer_that_it_checked_and_checks_the_next(dns, dialled):
    network = guard()
    dns(PUBLIC)
    dns("10.0.0.1")
    network.connect("shop.test", 80)
    with pytest.raises(Forbidden):
        network.connect("shop.test", 80)
    assert dialled == [(PUBLIC, 80)]


@pytest.mark.parametrize(
    ("entry", "address", "is_allowed"),
    [
        ("10.0.0.5", "10.0.0.5", True),
        ("10.0.0.5", "10.0.0.6", False),
        ("10.0.0.5", "::ffff:10.0.0.5", True),
        ("10.0.0.5:80", "10.0.0.5", True),
        ("10.0.0.5:81", "10.0.0.5", False),
        ("10.0.0.5:0", "10.0.0.5", False),
        ("10.0.0.0/24", "10.0.0.5", True),
        ("10.0.0.0/24", "fc00::1", False),
        ("fc00::/7", "fc00::1", True),
        ("[fc00::1]:80", "fc00::1", True),
        ("[fc00::1]:81", "fc00::1", False),
        (" WIKI.test ", "10.0.0.5", True),
        ("wiki.test:81", "10.0.0.5", False),
        ("test", "10.0.0.5", False),
    ],
)
def test_an_entry_allows_only_what_it_names(dns, dialled, entry, address, is_allowed):
    dns(address)
    try:
        guard(entry).connect("Wiki.test.", 80)
    except Forbidden:
        assert not is_allowed
    assert dialled == [(address, 80)] * is_allowed


@pytest.mark.parametrize("entry", ["", "*", "http://wiki.test", "wiki.test/a", "10.0.0.0/33", "a b"])
def test_an_entry_that_is_no_host_is_refused(entry):
    with pytest.raises(InvalidInput, match="is no host"):
        parsed_entry(entry)


@pytest.mark.parametrize(("host", "port"), [("", 80), ("a\0b", 80), ("shop.test", 0), ("shop.test", 65536)])
def test_what_is_no_address_is_not_looked_up(dns, dialled, host, port):
    with pytest.raises(InvalidInput):
        guard().connect(host, port)


def test_the_next_answer_is_tried_and_the_last_failure_is_told(dns, dialled):
    dns("2606:2800::1", PUBLIC)
    guard().connect("shop.test", 1)
    assert dialled[-1] == (PUBLIC, 1)
    dns("2606:2800::1")
    with pytest.raises(CopydeskError, match=r"shop\.test:1 cannot be reached: Connection refused"):
        guard().connect("shop.test", 1)


def test_an_unknown_name_keeps_the_resolvers_reason(dialled, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    with pytest.raises(CopydeskError, match="is not known") as failure:
        guard().connect("shop.test", 80)
    assert (failure.value.code, failure.value.__cause__.errno) == ("unreachable", socket.EAI_NONAME)


def test_the_policy_opens_a_port_on_loopback_at_once(site, dns):
    network = site.core.workbench(site.admin).network
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        dns("127.0.0.1")
        with pytest.raises(Forbidden):
            network.connect("wiki.test", port)

        site.set_policy(privateHosts=[f"127.0.0.1:{port}"])
        dns("127.0.0.1")
        with network.connect("wiki.test", port) as line, server.accept()[0] as accepted:
            assert accepted.getpeername() == line.getsockname()
