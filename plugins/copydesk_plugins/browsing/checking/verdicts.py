"""What the answers say about a link."""

import socket
import ssl
from typing import Literal, NamedTuple

from copydesk import CopydeskError, InvalidInput

from ..addresses import Address
from ..transfer import MAX_REDIRECTS, status_text
from .asking import Asker

_PERMANENT = (301, 308)
_GONE = (404, 410)
_NO_SUCH_HOST = (socket.EAI_NONAME, socket.EAI_NODATA)
_UNKNOWN_ISSUER = 20  # OpenSSL's code. Browsers fetch an intermediate certificate that a server leaves out.
_MEND = "Replace or remove the link."
_LOOK = "Open it yourself, or check again later."


class Verdict(NamedTuple):
    kind: Literal["ok", "broken", "moved", "unsure"]
    reason: str = ""
    suggestion: str = ""


def verdict_on(target: str, asker: Asker) -> Verdict:
    try:
        first = Address.of(target)
    except InvalidInput as error:
        has_credentials = "@" in target.partition("//")[2].partition("/")[0]
        return Verdict("unsure" if has_credentials else "broken", error.message, _MEND)
    address = home = first
    is_permanent = True
    for _ in range(MAX_REDIRECTS + 1):
        status, location, failure = asker.answer(address)
        if failure or not location:
            verdict = _on_failure(failure) if failure else _on_status(status)
            if verdict.kind == "ok":
                return _on_move(first, home)
            detour = f"It redirects to {str(address)[:300]}. " * (address != first)
            return verdict._replace(reason=detour + verdict.reason)
        try:
            address = address.leading_to(location)
        except InvalidInput:
            return Verdict("unsure", "It redirects to something that is no web address.", _LOOK)
        if is_permanent := is_permanent and status in _PERMANENT:
            home = address
    return Verdict("unsure", "Its redirects do not end. It may need cookies.", _LOOK)


def _on_status(status: int) -> Verdict:
    if 200 <= status < 300:
        return Verdict("ok")
    reason = f"The server answers {status_text(status)}."
    return Verdict("broken", reason, _MEND) if status in _GONE else Verdict("unsure", reason, _LOOK)


def _on_failure(error: CopydeskError) -> Verdict:
    cause = error.__cause__
    if isinstance(cause, socket.gaierror):
        if cause.errno in _NO_SUCH_HOST:
            return Verdict("broken", "There is no such host.", _MEND)
        return Verdict("unsure", "The host's name could not be looked up just now.", _LOOK)
    if isinstance(cause, ssl.SSLCertVerificationError) and cause.verify_code != _UNKNOWN_ISSUER:
        return Verdict("broken", error.message, _MEND)
    return Verdict("unsure", error.message, _LOOK)


def _on_move(old: Address, new: Address) -> Verdict:
    new = new._replace(fragment=new.fragment or old.fragment)
    if new == old:
        return Verdict("ok")
    if new.target == "/" and old.path.count("/") > 1:
        return Verdict("unsure", f"It now leads to the home page {new}, so the page may be gone.", _LOOK)
    return Verdict("moved", "It redirects permanently.", f"Link to {new}")
