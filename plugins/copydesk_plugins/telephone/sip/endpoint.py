"""The SIP port, and the transactions that make up for UDP's losses (RFC 3261, section 17)."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from aiosipua import SipRequest, SipResponse

from copydesk_plugins.telephone.background import Errands, within
from copydesk_plugins.telephone.network import Address
from copydesk_plugins.telephone.sip import messages

T = TypeVar("T")

FIRST_PAUSE, LONGEST_PAUSE, PATIENCE = 0.5, 4.0, 32.0
"""The RFC's T1, T2 and 64 times T1, in seconds."""
REMEMBERED = 256
MAX_REPEATING = 32
"""Responses that are being repeated at once. In a flood, the others are sent once."""


@dataclass
class Progress:
    """Lets the sender of an INVITE follow it, and take it back."""

    on_provisional: Callable[[SipResponse], None] = lambda response: None
    given_up: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class _Pending:
    progress: Progress
    final: SipResponse
    heard: asyncio.Event = field(default_factory=asyncio.Event)
    answered: asyncio.Event = field(default_factory=asyncio.Event)


class Endpoint(asyncio.DatagramProtocol):
    """`on_request` sees each request once. A response goes to where its request came from, as NAT needs."""

    def __init__(self) -> None:
        self.on_request: Callable[[SipRequest, Address], None] = lambda request, source: None
        self._errands = Errands()
        self._pending: dict[Hashable, _Pending] = {}
        self._responses: dict[Hashable, bytes] = {}
        self._acks: dict[Hashable, tuple[bytes, Address]] = {}
        self._awaited_acks: dict[Hashable, asyncio.Future[SipRequest]] = {}

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, addr: tuple[str | Any, int]) -> None:
        source = addr[0], addr[1]
        message = messages.parsed(data, source)
        if isinstance(message, SipResponse):
            self._take_response(message)
        elif message and message.method == "ACK":
            awaited = self._awaited_acks.get(_ack_key(message))
            if awaited and not awaited.done():
                awaited.set_result(message)
        elif message and (key := _request_key(message, source)) in self._responses:
            self._send(self._responses[key], source)
        elif message:
            _remember(self._responses, _request_key(message, source), b"")
            self.on_request(message, source)

    def respond(self, request: SipRequest, source: Address, response: SipResponse | int) -> None:
        data = bytes(messages.response_to(request, response) if isinstance(response, int) else response)
        _remember(self._responses, _request_key(request, source), data)
        self._send(data, source)

    def has_seen_invite_of(self, cancel: SipRequest, source: Address) -> bool:
        return _request_key(cancel, source, "INVITE") in self._responses

    def conclude(
        self, invite: SipRequest, source: Address, response: SipResponse
    ) -> asyncio.Task[SipRequest | None]:
        """Repeat an INVITE's final response until its ACK. The task gives that, if one came."""
        self.respond(invite, source, response)
        key, ack = _ack_key(response), asyncio.get_running_loop().create_future()
        is_repeated = response.status_code < 300 or len(self._awaited_acks) < MAX_REPEATING
        self._awaited_acks[key] = ack

        async def repeat() -> SipRequest | None:
            for pause in _pauses(LONGEST_PAUSE) if is_repeated else ():
                if (await asyncio.wait([ack], timeout=pause))[0]:
                    break
                self._send(bytes(response), source)
            self._awaited_acks.pop(key, None)
            return ack.result() if ack.done() else None

        return self._errands.start(repeat())

    async def request(
        self, request: SipRequest, peer: Address, progress: Progress | None = None
    ) -> SipResponse:
        """Its final response, which is 408 if none came."""
        key, is_invite = (messages.branch_of(request), request.method), request.method == "INVITE"
        pending = self._pending[key] = _Pending(progress or Progress(), messages.response_to(request, 408))
        try:
            for pause in _pauses(PATIENCE if is_invite else LONGEST_PAUSE):
                if not pending.progress.given_up.is_set():
                    self._send(bytes(request), peer)
                if await within(pause, pending.heard if is_invite else pending.answered):
                    break
            if is_invite and pending.heard.is_set():
                await self._let_ring(request, peer, pending)
        finally:
            del self._pending[key]
        if is_invite and pending.answered.is_set() and pending.final.status_code >= 300:
            ack = messages.sibling_of(request, "ACK")
            ack.set_header("To", pending.final.get_header("To") or "")
            self.acknowledge(pending.final, ack, peer)
        return pending.final

    def acknowledge(self, response: SipResponse, ack: SipRequest, peer: Address) -> None:
        """Now, and whenever that response comes again."""
        _remember(self._acks, _ack_key(response), (bytes(ack), peer))
        self._send(bytes(ack), peer)

    async def _let_ring(self, invite: SipRequest, peer: Address, pending: _Pending) -> None:
        async def cancel() -> None:
            await pending.progress.given_up.wait()
            self._errands.start(self.request(messages.sibling_of(invite, "CANCEL"), peer))
            await asyncio.sleep(PATIENCE)

        if not pending.answered.is_set():
            waits = [asyncio.create_task(each) for each in (pending.answered.wait(), cancel())]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for each in waits:
                    each.cancel()

    def _take_response(self, response: SipResponse) -> None:
        pending = self._pending.get((messages.branch_of(response), response.cseq and response.cseq.method))
        if pending is None:
            is_invites = response.cseq and response.cseq.method == "INVITE"
            if is_invites and response.status_code >= 200 and _ack_key(response) in self._acks:
                self._send(*self._acks[_ack_key(response)])
        elif not pending.answered.is_set():
            pending.heard.set()
            if response.status_code < 200:
                pending.progress.on_provisional(response)
            else:
                pending.final = response
                pending.answered.set()

    def _send(self, data: bytes, peer: Address) -> None:
        if data and not self._transport.is_closing():
            self._transport.sendto(data, peer)


def _pauses(longest: float) -> list[float]:
    pauses = [FIRST_PAUSE]
    while (left := PATIENCE - sum(pauses)) > 0.001:
        pauses.append(min(2 * pauses[-1], longest, left))
    return pauses


def _request_key(request: SipRequest, source: Address, method: str = "") -> Hashable:
    number = messages.number_of(request)
    return source, messages.branch_of(request), request.call_id, number, method or request.method


def _ack_key(message: SipRequest | SipResponse) -> Hashable:
    """It holds our tag, which someone who forges their address never learns."""
    return message.call_id, messages.number_of(message), messages.tags_of(message)


def _remember(memory: dict[Hashable, T], key: Hashable, value: T) -> None:
    memory[key] = value
    if len(memory) > REMEMBERED:
        del memory[next(iter(memory))]
