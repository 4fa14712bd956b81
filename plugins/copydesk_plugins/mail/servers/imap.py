"""A signed-in IMAP session."""

import contextlib
import imaplib
import re
import socket
from collections.abc import Iterator

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from copydesk import CopydeskError
from copydesk_plugins.mail.account import Login
from copydesk_plugins.mail.servers.connection import Dialler, lacks_starttls, refused_sign_in, tls_context

MAX_BYTES = 50_000_000
"""That a server may send on one connection, whatever sizes it has named."""
MAX_LINE_BYTES = 5_000_000
"""Of those, outside messages. Parsing them takes far more time and memory than their size."""


@contextlib.contextmanager
def imap_session(dialler: Dialler, login: Login) -> Iterator[IMAPClient]:
    with dialler.connection(login) as connection:
        client = _Client(login, connection)
        try:
            if login.security == "starttls":
                if not client.has_capability("STARTTLS"):
                    raise lacks_starttls(login)
                client.starttls(tls_context())
            _sign_in(client, login)
            yield client
            with contextlib.suppress(CopydeskError, OSError, imaplib.IMAP4.error):
                client.logout()
        finally:
            with contextlib.suppress(OSError):
                client.shutdown()


def is_refusal(error: Exception) -> bool:
    """Whether the server said no, and is still there."""
    return isinstance(error, imaplib.IMAP4.error) and not isinstance(error, imaplib.IMAP4.abort)


def _sign_in(client: IMAPClient, login: Login) -> None:
    # LOGIN is what every server knows. But it takes only ASCII, and imaplib does not quote the name.
    is_simple = login.password.isascii() and re.fullmatch(r"[A-Za-z0-9@._+/=-]+", login.username)
    try:
        if is_simple and not client.has_capability("LOGINDISABLED"):
            client.login(login.username, login.password)
        else:
            client.plain_login(login.username, login.password)
    except LoginError as error:
        if isinstance(error.__context__, imaplib.IMAP4.abort):
            raise
        raise refused_sign_in(login) from None


class _Client(IMAPClient):  # type: ignore[misc]
    """IMAPClient would look the name up and connect by itself, past the check for private addresses."""

    def __init__(self, login: Login, connection: socket.socket) -> None:
        self._wire = _Wire(login, connection)
        super().__init__(login.host, login.port, ssl=False)
        self._wire.debug = 0  # IMAPClient has it log all that is said.
        self.normalise_times = False

    def _create_IMAP4(self) -> imaplib.IMAP4:  # noqa: N802
        return self._wire


class _Wire(imaplib.IMAP4):
    def __init__(self, login: Login, connection: socket.socket) -> None:
        self._login, self._connection, self._received, self._in_lines = login, connection, 0, 0
        super().__init__(login.host, login.port)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._connection

    def read(self, size: int) -> bytes:
        self._count(size)
        return super().read(size)

    def readline(self) -> bytes:
        try:
            line = super().readline()
        except self.error as error:
            raise self._too_much() from error
        self._in_lines += len(line)
        self._count(len(line))
        return line

    def _count(self, size: int) -> None:
        self._received += size
        if self._received > MAX_BYTES or self._in_lines > MAX_LINE_BYTES:
            raise self._too_much()

    def _too_much(self) -> CopydeskError:
        return CopydeskError(f"{self._login} sent too much at once. If this was a search, narrow it by date.")
