"""A signed-in SMTP session, and handing a message over in it."""

import base64
import contextlib
import io
import smtplib
import socket
from collections.abc import Iterator, Sequence

from copydesk import CopydeskError
from copydesk_plugins.mail.account import Login
from copydesk_plugins.mail.servers.connection import Dialler, lacks_starttls, refused_sign_in, tls_context

MAX_REPLY_LINES = 1000
"""On one connection."""

_ACCEPTED = range(200, 300)
_REFUSED = range(400, 600)
_CLOSING = 421
_SIGNED_IN = 235


class OutcomeUnknown(CopydeskError):
    """The server may have taken the message."""


@contextlib.contextmanager
def smtp_session(dialler: Dialler, login: Login) -> Iterator[smtplib.SMTP]:
    with dialler.connection(login) as connection, contextlib.closing(_Client(login, connection)) as client:
        client.ehlo_or_helo_if_needed()
        if login.security == "starttls":
            if not client.has_extn("starttls"):
                raise lacks_starttls(login)
            client.starttls(context=tls_context())
            client.ehlo_or_helo_if_needed()
        if login.username:
            _sign_in(client, login)
        yield client
        with contextlib.suppress(OSError):  # What was sent stays sent.
            client.quit()


def hand_over(client: smtplib.SMTP, sender: str, recipients: Sequence[str], data: bytes) -> dict[str, str]:
    """To those whom the server accepts. Returns the others, each with the server's reason."""
    code, words = client.mail(sender, [f"SIZE={len(data)}"] if client.has_extn("size") else [])
    if code not in _ACCEPTED:
        raise CopydeskError(f"The server refused this message from {sender}: {_reason(code, words)}")
    refused = {}
    for address in recipients:
        code, words = client.rcpt(address)
        if code == _CLOSING:
            raise CopydeskError(f"The server is closing: {_reason(code, words)}")
        if code not in _ACCEPTED:
            refused[address] = _reason(code, words)
    if len(refused) == len(recipients):
        raise CopydeskError(f"The server refused every recipient: {listed(refused)}.")
    try:
        code, words = client.data(data)
    except smtplib.SMTPDataError as error:
        code, words = error.smtp_code, b"It would not take the text."
    except OSError:
        code = 0
    if code in _REFUSED:
        raise CopydeskError(f"The server refused the message: {_reason(code, words)}")
    if code not in _ACCEPTED:
        raise OutcomeUnknown(
            "The outcome is unknown: the server was given the message, but never said whether it took it."
            " It may have been sent, so ask the user before sending it again."
            + (f" It did not go to: {listed(refused)}." if refused else "")
        )
    return refused


def listed(refused: dict[str, str]) -> str:
    return ", ".join(f"{address} ({reason})" for address, reason in refused.items())


def _reason(code: int, words: bytes) -> str:
    return " ".join([str(code), *words.decode(errors="replace").replace("\0", "").split()])[:160]


def _sign_in(client: smtplib.SMTP, login: Login) -> None:
    if not client.has_extn("auth"):
        raise CopydeskError(f"{login} offers no sign-in. Check its security, or send without signing in.")
    try:
        if (plain := f"\0{login.username}\0{login.password}").isascii():
            client.login(login.username, login.password)
        elif client.docmd("AUTH", f"PLAIN {base64.b64encode(plain.encode()).decode()}")[0] != _SIGNED_IN:
            raise refused_sign_in(login)  # smtplib's own way takes only ASCII.
    except smtplib.SMTPAuthenticationError:
        raise refused_sign_in(login) from None


class _Client(smtplib.SMTP):
    """smtplib would look the name up and connect by itself, past the check for private addresses."""

    def __init__(self, login: Login, connection: socket.socket) -> None:
        self._connection = connection
        # Recipients can read this name, so it is not the machine's.
        super().__init__(login.host, login.port, local_hostname="[127.0.0.1]")

    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        return self._connection

    def getreply(self) -> tuple[int, bytes]:
        if self.sock and not self.file:
            self.file = _Replies(self.sock.makefile("rb", buffering=0))
        return super().getreply()


class _Replies(io.BufferedReader):
    """smtplib would gather a reply's lines without end."""

    _lines = 0

    def readline(self, size: int | None = -1, /) -> bytes:
        self._lines += 1
        if self._lines > MAX_REPLY_LINES:
            raise OSError("The reply does not end.")
        return super().readline(size)
