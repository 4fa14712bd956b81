"""Encryption, private addresses, and servers that misbehave."""

import contextlib
import logging
import socket
import threading
import time
from types import SimpleNamespace

import pytest
import trustme

from copydesk import Cancellation, Cancelled, CopydeskError
from copydesk_plugins.mail.account import Login
from copydesk_plugins.mail.servers.checking import check
from copydesk_plugins.mail.servers.connection import Dialler
from copydesk_plugins.mail.servers.imap import imap_session
from copydesk_plugins.mail.servers.smtp import smtp_session
from support.mail import HOST, PASSWORDS, set_up_mailbox, smtp_server
from support.office import use

SESSIONS = {"imap": imap_session, "smtp": smtp_session}
IMAP_GREETING = b"* OK Hello\r\n"


def checked(site):
    return list(vars(check(site.core.workbench(site.admin))).values())


def at(port, security, host=HOST):
    return {"host": host, "port": port, "security": security}


@contextlib.contextmanager
def serving(behave):
    """A connection whose other end does that."""
    with (
        socket.create_server((HOST, 0)) as listener,
        socket.create_connection(listener.getsockname()) as near,
    ):

        def serve(far):
            with far, contextlib.suppress(OSError):
                behave(far)

        server = threading.Thread(target=serve, args=[listener.accept()[0]])
        server.start()
        yield near
    server.join()


def sign_in(protocol, connection, security="none", seconds=60, cancellation=None):
    dialler = Dialler(SimpleNamespace(connect=lambda *_: connection), cancellation or Cancellation(), seconds)
    with SESSIONS[protocol](dialler, Login(protocol, HOST, 1, security, "ann", "hunter2")):
        pass


def hang(far):
    while far.recv(1000):
        pass


def drip(far):
    while True:
        far.sendall(b"2")
        time.sleep(0.02)


def imap_that(answer, heard):
    def behave(far):
        far.sendall(IMAP_GREETING)
        with far.makefile("rb") as lines:
            for line in lines:
                heard.append(line)
                fine = b"* CAPABILITY IMAP4rev1\r\n%s OK Done\r\n" % line.split()[0]
                far.sendall(fine if b"CAPABILITY" in line else answer(line))

    return behave


@pytest.mark.parametrize("user", PASSWORDS)
@pytest.mark.parametrize("security", ["tls", "starttls", "none"])
def test_each_kind_of_security_works(site, imap, security, user):
    with smtp_server(security) as smtp:
        reading = at(imap.tls_port if security == "tls" else imap.port, security)
        set_up_mailbox(
            site, imap, smtp, user, imap=reading, smtpSignIn="none" if security == "none" else "same"
        )
        assert [each.ok for each in checked(site)] == [True, True]


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_a_certificate_from_an_unknown_authority_is_refused(site, imap, security):
    with (
        smtp_server(security) as smtp,
        trustme.CA().cert_pem.tempfile() as other,
        pytest.MonkeyPatch.context() as patch,
    ):
        set_up_mailbox(site, imap, smtp, imap=at(imap.tls_port if security == "tls" else imap.port, security))
        patch.setenv("SSL_CERT_FILE", other)
        assert all("certificate that cannot be trusted" in each.message for each in checked(site))


def test_a_certificate_for_another_name_is_refused(site, imap, smtp):
    servers = {"imap": at(imap.tls_port, "tls", "localhost"), "smtp": at(smtp.port, "starttls", "localhost")}
    set_up_mailbox(site, imap, smtp, **servers)
    site.set_policy(privateHosts=[f"localhost:{imap.tls_port}", f"localhost:{smtp.port}"])
    assert all("Hostname mismatch" in each.message for each in checked(site))


def test_a_private_host_must_be_listed(site, mailbox):
    site.set_policy(privateHosts=[])
    assert all("privateHosts" in each.message for each in checked(site))
    assert "privateHosts" in use(site, "search_mail")


def test_the_wrong_security_for_a_port_is_explained(site, imap):
    with smtp_server("none") as smtp:
        set_up_mailbox(site, imap, smtp, imap=at(imap.port, "tls"), smtp=at(smtp.port, "starttls"))
        reading, sending = checked(site)
    assert "did not agree on TLS" in reading.message
    assert "does not offer STARTTLS" in sending.message


def test_a_wrong_password_is_explained_and_not_logged(site, imap, smtp, caplog):
    caplog.set_level(logging.DEBUG)
    set_up_mailbox(site, imap, smtp, password="hunter2")
    assert all("refused the user name or the password" in each.message for each in checked(site))
    assert "hunter2" not in caplog.text


def test_a_server_that_repeats_the_password_is_not_quoted():
    heard = []
    with (
        serving(imap_that(lambda line: line.replace(b" ", b" NO ", 1), heard)) as near,
        pytest.raises(CopydeskError, match="refused the user name") as raised,
    ):
        sign_in("imap", near)
    assert b"hunter2" in heard[-1]
    assert "hunter2" not in raised.value.message


def test_no_password_goes_to_a_server_without_starttls():
    heard = []
    with serving(imap_that(bytes, heard)) as near, pytest.raises(CopydeskError, match="not offer STARTTLS"):
        sign_in("imap", near, "starttls")
    assert b"hunter2" not in b"".join(heard)


@pytest.mark.parametrize("protocol", SESSIONS)
def test_another_machine_needs_encryption(protocol):
    class Elsewhere(socket.socket):
        def getpeername(self):
            return "192.0.2.1", 143

    with serving(hang) as near, pytest.raises(CopydeskError, match="needs TLS or STARTTLS"):
        sign_in(protocol, Elsewhere(fileno=near.detach()))


@pytest.mark.parametrize("protocol", SESSIONS)
@pytest.mark.parametrize(("behave", "security"), [(hang, "none"), (hang, "tls"), (drip, "none")])
def test_a_server_that_hangs_or_drips_is_cut_off(protocol, behave, security):
    with serving(behave) as near, pytest.raises(CopydeskError, match=r"did not finish within 0\.2 seconds"):
        sign_in(protocol, near, security, seconds=0.2)


@pytest.mark.parametrize(
    ("said", "times"),
    [(b"* 1 FETCH (BODY[] {9999999999}\r\n", 1), (b"* SEARCH" + b" 1" * 100_000 + b"\r\n", 30)],
    ids=["announced", "in-lines"],
)
def test_a_server_that_floods_is_left(said, times):
    flood = imap_that(lambda line: said * times, [])
    with serving(flood) as near, pytest.raises(CopydeskError, match="sent too much"):
        sign_in("imap", near)


def test_a_reply_without_end_is_left():
    def flood(far):
        while True:
            far.sendall(b"220-More\r\n" * 100)

    with serving(flood) as near, pytest.raises(CopydeskError, match="cannot be understood"):
        sign_in("smtp", near, seconds=5)


def test_cancelling_ends_the_wait():
    cancellation = Cancellation()

    def cancel_once_spoken_to(far):
        far.sendall(IMAP_GREETING)
        far.recv(1000)
        cancellation.request()
        hang(far)

    with serving(cancel_once_spoken_to) as near, pytest.raises(Cancelled):
        sign_in("imap", near, seconds=3600, cancellation=cancellation)
