"""A call that we place."""

import asyncio

from aiosipua import SipResponse

from copydesk import Conflict
from copydesk_plugins.telephone.addresses import Uri
from copydesk_plugins.telephone.media.stream import Stream
from copydesk_plugins.telephone.network import Address
from copydesk_plugins.telephone.sip import messages, sdp
from copydesk_plugins.telephone.sip.account import Account
from copydesk_plugins.telephone.sip.endpoint import Progress
from copydesk_plugins.telephone.sip.leg import Leg


class OutgoingLeg(Leg):
    def __init__(self, account: Account, target: Uri, peer: Address, stream: Stream) -> None:
        super().__init__(account, account.dialog_with(target, peer), peer, stream)
        self.has_news = asyncio.Event()
        """Set once it rings, is answered or has ended."""
        self.was_answered = False
        self._dialog.remote_cseq = -1  # Its first request may have the number 0.
        self._dialling: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self._dialling = asyncio.create_task(self._dial())
        await asyncio.shield(self._dialling)
        if self.ended.is_set():
            raise Conflict(self.why_ended)

    def end(self, why: str) -> None:
        super().end(why)
        self.has_news.set()

    async def close(self) -> None:
        """The answer may cross our CANCEL, and then it takes a BYE."""
        if self._dialling:
            await self._dialling
        await super().close()

    async def _dial(self) -> None:
        headers = {
            "Contact": f"<{self._account.contact_for(self._peer)}>",
            "Allow": ", ".join(messages.METHODS),
            "Content-Type": sdp.CONTENT_TYPE,
        }
        offer, progress = self._describer.offer(), Progress(self._take_provisional, given_up=self.ended)
        response = await self._account.ask(self._dialog, "INVITE", self._peer, headers, offer, progress)
        if response.status_code >= 300:
            cure = " Check `username` and `password`." if response.status_code in (401, 407) else ""
            self.end(f"The call to {self.party} failed: {messages.status_of(response)}.{cure}")
            return
        self._confirm(response, {name: value for name, value in headers.items() if "Authorization" in name})
        self._take_answer(response)
        self.was_answered = not self.ended.is_set()
        self.has_news.set()

    def _take_provisional(self, response: SipResponse) -> None:
        if response.status_code > 100:
            self.has_news.set()

    def _confirm(self, response: SipResponse, credentials: dict[str, str]) -> None:
        self._is_up = True
        self._dialog.remote_tag = messages.tags_of(response)[1]
        self._dialog.route_set = response.get_header_values("Record-Route")[::-1]
        self._retarget(response)
        self._dialog.local_cseq -= 1  # An ACK has its INVITE's number.
        ack = self._account.request_in(self._dialog, "ACK", self._peer)
        for name, value in credentials.items():
            ack.set_header(name, value)
        self._endpoint.acknowledge(response, ack, self._peer)
