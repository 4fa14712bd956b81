"""A connection to a mail server: vetted, encrypted, and cut when its time is up."""

import contextlib
import ipaddress
import socket
import ssl
import threading
from collections.abc import Iterator
from dataclasses import dataclass

from copydesk import Cancellation, CopydeskError, Network
from copydesk_plugins.mail.account import Login

CONNECT_SECONDS = 10
SECONDS = 90
"""For all that is said on one connection."""


@dataclass(frozen=True)
class Dialler:
    network: Network
    cancellation: Cancellation
    seconds: float | None = None

    @contextlib.contextmanager
    def connection(self, login: Login) -> Iterator[socket.socket]:
        """What the socket or a mail library raises within the block becomes a `CopydeskError`."""
        seconds, is_late = self.seconds or SECONDS, threading.Event()
        with contextlib.ExitStack() as stack:
            plain = stack.enter_context(self.network.connect(login.host, login.port, CONNECT_SECONDS))
            plain.settimeout(None)
            # TLS takes the socket over, and a timeout on each read would let a server drip for ever.
            handle = stack.enter_context(plain.dup())

            def cut() -> None:
                is_late.set()
                with contextlib.suppress(OSError):
                    handle.shutdown(socket.SHUT_RDWR)

            watch = threading.Timer(seconds, cut)
            watch.daemon = True
            watch.start()
            stack.callback(watch.cancel)
            stack.enter_context(self.cancellation.interrupting(cut))
            try:
                yield stack.enter_context(_secured(plain, login))
            except CopydeskError:
                raise
            except Exception as error:  # The libraries raise all sorts for an answer that they cannot follow.
                self.cancellation.check()
                raise CopydeskError(f"{login} {_cause(error, is_late.is_set(), seconds)}") from None


def tls_context() -> ssl.SSLContext:
    """It verifies the certificate and the name. `SSL_CERT_FILE` can name another authority."""
    return ssl.create_default_context()


def refused_sign_in(login: Login) -> CopydeskError:
    """It leaves the server's words out, since they may repeat the password."""
    return CopydeskError(
        f"{login} refused the user name or the password. Check them at /apps/mail."
        " Many providers want an app password."
    )


def lacks_starttls(login: Login) -> CopydeskError:
    return CopydeskError(f"{login} does not offer STARTTLS, so nothing was sent to it. Try TLS.")


def _secured(plain: socket.socket, login: Login) -> socket.socket:
    if login.security == "tls":
        return tls_context().wrap_socket(plain, server_hostname=login.host)
    if login.security == "none" and not ipaddress.ip_address(plain.getpeername()[0]).is_loopback:
        raise CopydeskError(f"{login} is on another machine, so it needs TLS or STARTTLS.")
    return plain


def _cause(error: Exception, is_late: bool, seconds: float) -> str:
    if is_late:
        return f"did not finish within {seconds:g} seconds. Try again, or check the port and the security."
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"has a certificate that cannot be trusted: {error.verify_message.rstrip('.')}."
    if isinstance(error, ssl.SSLError):
        return "did not agree on TLS. Check the port and the security."
    return "hung up, or answered in a way that cannot be understood. Try again, or check the port."
