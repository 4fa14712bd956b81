"""Reading messages, and making those that derive from another."""

import logging
import re

from aiosipua import SipMessage, SipRequest, SipResponse, generate_tag, stringify_via
from aiosipua.headers import parse_params

from copydesk_plugins.telephone.network import Address

MAX_BYTES = 16_384
METHODS = ("INVITE", "ACK", "BYE", "CANCEL", "OPTIONS", "INFO", "UPDATE")
_QUOTED_NAME = re.compile(r'\A"(?:[^"\\]|\\.)*"')
_REASONS = {
    180: "Ringing",
    200: "OK",
    405: "Method Not Allowed",
    408: "Request Timeout",
    420: "Bad Extension",
    480: "Temporarily Unavailable",
    481: "Call/Transaction Does Not Exist",
    486: "Busy Here",
    487: "Request Terminated",
    488: "Not Acceptable Here",
    500: "Server Internal Error",
    503: "Service Unavailable",
}

# It warns of each odd packet, with which a stranger could fill the log.
logging.getLogger("aiosipua").setLevel(logging.ERROR)


def parsed(data: bytes, source: Address) -> SipRequest | SipResponse | None:
    """None unless it has all that is needed to answer it, or to match it with a request."""
    if len(data) > MAX_BYTES:
        return None
    try:
        message = SipMessage.parse(data)
        vias, sequence = message.via, message.cseq
        is_whole = len(message.body) >= message.content_length
    except ValueError:
        return None
    if not (is_whole and vias and sequence and message.call_id and message.from_addr and message.to_addr):
        return None
    if isinstance(message, SipResponse):
        return message if 100 <= message.status_code < 700 else None
    # RFC 3581: tell the sender how it looks from here.
    vias[0].received = source[0]
    if "rport" in vias[0].params:
        vias[0].rport = str(source[1])
    message.headers.get("Via")[0] = stringify_via(vias[0])
    return message if sequence.method == message.method else None


def branch_of(message: SipMessage) -> str:
    return message.via[0].branch or ""


def number_of(message: SipMessage) -> int:
    return message.cseq.seq if message.cseq else 0


def tags_of(message: SipMessage) -> tuple[str, str]:
    """Those of From and To."""
    sender, receiver = (address_in(message.get_header(name))[1].get("tag") or "" for name in ("From", "To"))
    return sender, receiver


def address_in(header: str | None) -> tuple[str, dict[str, str | None]]:
    """Its URI as written, and its parameters. aiosipua spoils a `tel:`, and trips on a < or > in a name."""
    text = _QUOTED_NAME.sub("", header or "")
    is_bracketed = "<" in text.partition(";")[0]
    uri, _, parameters = text.partition("<")[2].partition(">") if is_bracketed else text.partition(";")
    return uri.strip(), parse_params(parameters)


def status_of(response: SipResponse) -> str:
    """For an admin to read. The words are a stranger's."""
    return f"{response.status_code} {printable(response.reason_phrase)}".strip()


def printable(text: str) -> str:
    return re.sub("[^ -~]", "", text)[:100]


def response_to(request: SipRequest, status: int, tag: str = "") -> SipResponse:
    response = SipResponse(status_code=status, reason_phrase=_REASONS[status])
    _copy(request, response, "Via", "Record-Route", "From", "To", "Call-ID", "CSeq")
    if not tags_of(request)[1]:
        response.set_header("To", f"{request.get_header('To')};tag={tag or generate_tag()}")
    response.set_header("Allow", ", ".join(METHODS))
    if status == 420:
        response.set_header("Unsupported", ", ".join(request.get_header_values("Require")))
    return response


def sibling_of(invite: SipRequest, method: str) -> SipRequest:
    """Its CANCEL, or the ACK of its refusal: both are part of the same transaction."""
    request = SipRequest(method=method, uri=invite.uri)
    _copy(invite, request, "Via", "Route", "Max-Forwards", "From", "To", "Call-ID")
    request.set_header("CSeq", f"{number_of(invite)} {method}")
    return request


def _copy(source: SipMessage, target: SipMessage, *names: str) -> None:
    for name in names:
        for value in source.get_header_values(name):
            target.add_header(name, value)
