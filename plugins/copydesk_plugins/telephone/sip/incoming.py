"""A call that someone has placed to us."""

import asyncio

from aiosipua import Dialog, SipRequest, generate_tag

from copydesk import CopydeskError
from copydesk_plugins.telephone.media.stream import Stream
from copydesk_plugins.telephone.network import Address
from copydesk_plugins.telephone.sip import messages, sdp
from copydesk_plugins.telephone.sip.account import Account
from copydesk_plugins.telephone.sip.leg import HUNG_UP, Leg


class IncomingLeg(Leg):
    def __init__(self, account: Account, invite: SipRequest, source: Address, stream: Stream) -> None:
        dialog = Dialog(
            call_id=invite.call_id or "",
            local_tag=generate_tag(),
            remote_tag=messages.tags_of(invite)[0],
            local_uri=messages.address_in(invite.get_header("To"))[0],
            remote_uri=messages.address_in(invite.get_header("From"))[0],
            route_set=invite.get_header_values("Record-Route"),
            remote_cseq=messages.number_of(invite),
        )
        super().__init__(account, dialog, source, stream)
        self._retarget(invite)
        self.asserted_callers = account.asserted_callers(invite, source)
        self.refusal = 480
        """The response if it ends unanswered."""
        self._invite = invite
        self._has_rung = False
        self._confirming: asyncio.Task[SipRequest | None] | None = None

    def ring(self) -> None:
        self._has_rung = True
        self._endpoint.respond(self._invite, self._peer, self._response(self._invite, 180))

    async def connect(self) -> None:
        """No sound is sent or heard before the ACK, which proves that the caller's address is their own."""
        self._is_up = True
        self._confirming = self._accept(self._invite, sdp.description_in(self._invite))
        await asyncio.shield(self._confirming)
        if self.ended.is_set():
            raise CopydeskError(self.why_ended)

    def began_with(self, request: SipRequest) -> bool:
        """Whether that is its INVITE once more, or the CANCEL of it."""
        ours = self._invite.call_id, messages.branch_of(self._invite)
        return (request.call_id, messages.branch_of(request)) == ours

    def cancel(self, request: SipRequest, source: Address) -> None:
        self._endpoint.respond(request, source, self._response(request, 200))
        if self._confirming is None:
            self.refusal = 487
            self.end(HUNG_UP)

    async def close(self) -> None:
        if self._confirming is None:
            response = self._response(self._invite, self.refusal)
            if self._has_rung:  # The caller has then stopped repeating the INVITE.
                self._endpoint.conclude(self._invite, self._peer, response)
            else:
                self._endpoint.respond(self._invite, self._peer, response)
        elif self._is_up:
            await self._confirming
        await super().close()
