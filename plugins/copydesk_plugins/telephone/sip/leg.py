"""A call's dialog once it is set up: keys by INFO, new offers, hold and BYE."""

import abc
import asyncio
import re
from collections.abc import Callable

from aiosipua import Dialog, SipMessage, SipRequest, SipResponse

from copydesk_plugins.telephone.media.keypad import KEYS
from copydesk_plugins.telephone.media.stream import Stream
from copydesk_plugins.telephone.network import Address
from copydesk_plugins.telephone.sip import messages, sdp
from copydesk_plugins.telephone.sip.account import Account

HOLD_SECONDS = 300
HUNG_UP = "The other side hung up."
_SIGNAL = re.compile(r"\A\s*(\S+)\s*\Z|^\s*Signal\s*=\s*(\S+)", re.IGNORECASE | re.MULTILINE)


class Leg(abc.ABC):
    """It does not own its stream. Whoever runs it calls `close` once it has `ended`."""

    def __init__(self, account: Account, dialog: Dialog, peer: Address, stream: Stream) -> None:
        self.stream = stream
        self.party = messages.printable(dialog.remote_uri)
        self.ended = asyncio.Event()
        self.why_ended = ""
        self.on_hold_changed: Callable[[], None] = lambda: None
        self._account = account
        self._endpoint = account.endpoint
        self._dialog = dialog
        self._peer = peer
        self._describer = sdp.Describer(account.host_for(peer), stream.port)
        self._is_up = False
        self._hold_limit: asyncio.TimerHandle | None = None

    @property
    def is_held(self) -> bool:
        return self._hold_limit is not None

    @abc.abstractmethod
    async def connect(self) -> None:
        """Return once sound flows. Raises `CopydeskError`."""

    def end(self, why: str) -> None:
        self.why_ended = self.why_ended or why
        self.ended.set()

    async def close(self) -> None:
        """Tell the other side, unless it knows."""
        if self._hold_limit:
            self._hold_limit.cancel()
        if self._is_up:
            self._is_up = False
            await self._account.ask(self._dialog, "BYE", self._peer, {})

    def owns(self, request: SipRequest) -> bool:
        theirs = self._dialog.call_id, self._dialog.remote_tag, self._dialog.local_tag
        return (request.call_id, *messages.tags_of(request)) == theirs

    def take(self, request: SipRequest, source: Address) -> None:
        """A request that it `owns`."""
        if messages.number_of(request) <= self._dialog.remote_cseq:
            self._endpoint.respond(request, source, 500)
            return
        self._dialog.remote_cseq = messages.number_of(request)
        if request.method in ("INVITE", "UPDATE"):
            self._renegotiate(request, source)
            return
        self._endpoint.respond(request, source, 200)
        if request.method == "BYE":
            self._is_up = False
            self.end(HUNG_UP)
        elif request.method == "INFO" and (key := _key_in(request)):
            self.stream.keypad.press(key, "info")

    def _renegotiate(self, request: SipRequest, source: Address) -> None:
        offer = sdp.description_in(request)
        if not self._is_up or (request.body and offer is None):
            self._endpoint.respond(request, source, 488)
            return
        self._retarget(request)
        self._peer = source
        if request.method == "INVITE":
            self._accept(request, offer)
            return
        self._endpoint.respond(request, source, self._ok(request, self._answer(offer) if offer else ""))

    def _accept(self, invite: SipRequest, offer: sdp.Description | None) -> asyncio.Task[SipRequest | None]:
        """An INVITE without an offer gets ours, and its ACK has the answer."""

        def acknowledged(task: asyncio.Task[SipRequest | None]) -> None:
            if task.cancelled() or (ack := task.result()) is None:
                self.end("The other side did not confirm the call. Check `advertisedAddress`.")
            elif offer is None:
                self._take_answer(ack)

        response = self._ok(invite, self._answer(offer) if offer else self._describer.offer())
        confirming = self._endpoint.conclude(invite, self._peer, response)
        confirming.add_done_callback(acknowledged)
        return confirming

    def _answer(self, offer: sdp.Description) -> str:
        self._agree(offer)
        return self._describer.answer(offer)

    def _take_answer(self, message: SipMessage) -> None:
        if answer := sdp.description_in(message):
            self._agree(answer)
        else:
            self.end("The other side has no G.711.")

    def _agree(self, description: sdp.Description) -> None:
        self.stream.agree(description.terms, self._peer[0])
        if description.terms.is_held == self.is_held or self.ended.is_set():
            return
        if self._hold_limit:
            self._hold_limit.cancel()
            self._hold_limit = None
        else:
            why = "The call was left on hold."
            self._hold_limit = asyncio.get_running_loop().call_later(HOLD_SECONDS, self.end, why)
        self.on_hold_changed()

    def _retarget(self, message: SipMessage) -> None:
        if uri := messages.address_in(message.get_header("Contact"))[0]:
            self._dialog.remote_target = uri

    def _ok(self, request: SipRequest, description: str) -> SipResponse:
        response = self._response(request, 200)
        if description:
            response.content_type, response.text = sdp.CONTENT_TYPE, description
        return response

    def _response(self, request: SipRequest, status: int) -> SipResponse:
        response = messages.response_to(request, status, self._dialog.local_tag)
        response.set_header("Contact", f"<{self._account.contact_for(self._peer)}>")
        return response


def _key_in(info: SipRequest) -> str:
    """`application/dtmf-relay` has `Signal=5`, and `application/dtmf` only the 5. Some write * as 10."""
    found = _SIGNAL.search(info.text[:200])
    if not found or not (info.content_type or "").lower().startswith("application/dtmf"):
        return ""
    names = {name: key for number, key in enumerate(KEYS) for name in (str(number), key)}
    return names.get((found[1] or found[2]).upper(), "")
