"""The one line: it takes a call if it is free, and answers all other requests."""

from collections.abc import Callable
from typing import Any

from aiosipua import SipRequest

from copydesk import ChannelContext, Conflict
from copydesk_plugins.telephone import addresses
from copydesk_plugins.telephone.background import Errands, in_thread, within
from copydesk_plugins.telephone.call import Call
from copydesk_plugins.telephone.media.stream import Stream
from copydesk_plugins.telephone.network import Address
from copydesk_plugins.telephone.settings import SipSettings
from copydesk_plugins.telephone.sip import messages, sdp
from copydesk_plugins.telephone.sip.account import Account
from copydesk_plugins.telephone.sip.incoming import IncomingLeg
from copydesk_plugins.telephone.sip.leg import Leg
from copydesk_plugins.telephone.sip.outgoing import OutgoingLeg
from copydesk_plugins.telephone.status import Status

NEWS_SECONDS = 10
"""How long `call` waits to learn whether it rings."""


class Line:
    def __init__(
        self,
        context: ChannelContext[SipSettings],
        account: Account,
        status: Status,
        errands: Errands,
        new_call: Callable[[Leg], Call],
    ) -> None:
        self._context = context
        self._account = account
        self._status = status
        self._errands = errands
        self._new_call = new_call
        self._latest: Call | None = None
        self._is_closed = False

    @property
    def _call(self) -> Call | None:
        return self._latest if self._latest and not self._latest.is_over.is_set() else None

    def take(self, request: SipRequest, source: Address) -> None:
        if status := self._dispatch(request, source):
            self._account.endpoint.respond(request, source, status)

    async def dial(self, uri: str) -> dict[str, Any]:
        target = addresses.target(uri, self._account.settings.provider)
        await in_thread(self._context.caller)  # Ring nobody who could not be served.
        peer = await self._account.next_hop(target)
        if self._call or self._is_closed:
            raise Conflict("The line is busy. Hang up first, or wait.", code="sip_busy")
        leg = OutgoingLeg(self._account, target, peer, self._new_stream())
        self._begin(leg)
        await within(NEWS_SECONDS, leg.has_news)
        await self._status.tell()
        if leg.ended.is_set() and not leg.was_answered:
            raise Conflict(leg.why_ended, code="call_failed")
        return {"peer": leg.party, "answered": leg.was_answered}

    async def hang_up(self, _: str = "") -> dict[str, Any]:
        if call := self._call:
            call.leg.end("An admin hung up.")
            await call.is_over.wait()
            await self._status.tell()
        return {"hungUp": call is not None}

    def close(self) -> None:
        self._is_closed = True
        if self._call:
            self._call.leg.end("The telephone was stopped.")

    def _dispatch(self, request: SipRequest, source: Address) -> int | None:
        """The status to respond with, unless a call does that."""
        leg = self._call.leg if self._call else None
        if request.method not in messages.METHODS:
            return 405
        if (
            isinstance(leg, IncomingLeg)
            and request.method in ("INVITE", "CANCEL")
            and leg.began_with(request)
        ):
            if request.method == "CANCEL":
                leg.cancel(request, source)
            return None
        if request.method == "CANCEL":
            return 200 if self._account.endpoint.has_seen_invite_of(request, source) else 481
        if request.get_header("Require"):
            return 420
        if leg and leg.owns(request):
            leg.take(request, source)
            return None
        if messages.tags_of(request)[1] or request.method not in ("INVITE", "OPTIONS"):
            return 481
        return self._take_call(request, source) if request.method == "INVITE" else 200

    def _take_call(self, invite: SipRequest, source: Address) -> int | None:
        if self._call or self._is_closed:
            return 486
        if invite.body and sdp.description_in(invite) is None:
            return 488
        try:
            stream = self._new_stream()
        except Conflict as error:
            self._status.change(last_call=error.message)
            return 503
        self._begin(IncomingLeg(self._account, invite, source, stream))
        return None

    def _new_stream(self) -> Stream:
        return Stream(self._account.settings.listen_host, self._account.settings.rtp_ports)

    def _begin(self, leg: Leg) -> None:
        self._latest = self._new_call(leg)
        self._errands.start(self._latest.run())
