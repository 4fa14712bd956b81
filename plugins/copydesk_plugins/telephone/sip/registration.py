"""Keeping the provider told where we are (RFC 3261, section 10)."""

import asyncio
import contextlib
import re
from collections.abc import Callable

from aiosipua import Dialog, SipResponse, parse_uri

from copydesk import CopydeskError
from copydesk_plugins.telephone.addresses import DEFAULT_PORT, Uri
from copydesk_plugins.telephone.network import Address
from copydesk_plugins.telephone.sip import messages
from copydesk_plugins.telephone.sip.account import Account

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 5, 600
LEAVING_SECONDS = 2


class Registration:
    """Without a username it only follows the provider's address, as a trunk that knows ours needs."""

    def __init__(self, account: Account, provider: Uri, on_change: Callable[[bool, str], None]) -> None:
        self._account = account
        self._provider = provider
        self._on_change = on_change
        self._expiry = account.settings.register_expiry
        self._dialog: Dialog | None = None
        self._bound_at: Address | None = None

    async def keep(self) -> None:
        """`on_change` learns whether we are registered, and what is wrong."""
        pause = FIRST_PAUSE_SECONDS
        while True:
            try:
                peer = await self._account.next_hop(self._provider)
                granted = await self._register(peer) if self._account.settings.username else self._expiry
            except CopydeskError as error:
                self._on_change(False, error.message)
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
            else:
                self._on_change(self._bound_at is not None, "")
                pause = FIRST_PAUSE_SECONDS
                await asyncio.sleep(max(1, granted / 2))

    async def leave(self) -> None:
        if self._bound_at:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._send(self._bound_at, 0), LEAVING_SECONDS)

    async def _register(self, peer: Address) -> int:
        """For how many seconds."""
        response = await self._send(peer, self._expiry)
        if response.status_code == 423 and (least := _seconds(response.get_header("Min-Expires"))):
            self._expiry = least
            response = await self._send(peer, self._expiry)
        if response.status_code >= 300:
            is_unheard = response.status_code == 408
            cure = "`registrar` and the firewall" if is_unheard else "`username` and `password`"
            status = messages.status_of(response)
            raise CopydeskError(f"Registering at {self._provider.host} failed: {status}. Check {cure}.")
        self._bound_at = peer
        ours = parse_uri(self._account.contact_for(peer))
        # It lists the account's other telephones too.
        bindings = [
            parameters
            for uri, parameters in map(messages.address_in, response.get_header_values("Contact"))
            if (parse_uri(uri).host, parse_uri(uri).port or DEFAULT_PORT) == (ours.host, ours.port)
        ]
        stated = [*(each.get("expires") for each in bindings), response.get_header("Expires")]
        return min(next(filter(None, map(_seconds, stated)), self._expiry), self._expiry)

    async def _send(self, peer: Address, expiry: int) -> SipResponse:
        if self._dialog is None:
            self._dialog = self._account.dialog_with(self._provider, peer)
            self._dialog.remote_uri = self._dialog.local_uri
        headers = {"Contact": f"<{self._account.contact_for(peer)}>", "Expires": str(expiry)}
        return await self._account.ask(self._dialog, "REGISTER", peer, headers)


def _seconds(text: str | None) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,9}", text) else 0
