"""Who we are to other SIP parties, and the provider to whom we prove it."""

import re
from urllib.parse import unquote

from aiosipua import (
    Dialog,
    SipDigestAuth,
    SipRequest,
    SipResponse,
    build_credentials,
    generate_call_id,
    generate_tag,
    parse_auth,
    stringify_auth,
)

from copydesk_plugins.telephone import addresses, network
from copydesk_plugins.telephone.background import in_thread
from copydesk_plugins.telephone.network import Address
from copydesk_plugins.telephone.settings import SipSettings
from copydesk_plugins.telephone.sip.endpoint import Endpoint, Progress

_CHALLENGES = {401: ("WWW-Authenticate", "Authorization"), 407: ("Proxy-Authenticate", "Proxy-Authorization")}
_MAX_CHALLENGES = 3


class Account:
    def __init__(self, endpoint: Endpoint, settings: SipSettings) -> None:
        self.endpoint = endpoint
        self.settings = settings
        self._user = settings.username or "copydesk"
        self._provider_addresses: list[Address] = []

    async def next_hop(self, target: addresses.Uri) -> Address:
        """With a provider, everything goes through it."""
        provider = self.settings.provider
        found = await in_thread(network.resolve, provider or target, self.settings.listen_host)
        if provider:
            self._provider_addresses = found
        return found[0]

    def host_for(self, peer: Address) -> str:
        return self.settings.advertised_address or network.facing(peer, self.settings.listen_host)

    def contact_for(self, peer: Address) -> str:
        return f"sip:{self._user}@{network.written((self.host_for(peer), self.settings.listen_port))}"

    def dialog_with(self, target: addresses.Uri, peer: Address) -> Dialog:
        provider = self.settings.provider
        return Dialog(
            call_id=generate_call_id("copydesk"),
            local_tag=generate_tag(),
            local_uri=f"sip:{self._user}@{provider.host}" if provider else self.contact_for(peer),
            remote_uri=str(target),
            remote_target=str(target),
        )

    def request_in(self, dialog: Dialog, method: str, peer: Address) -> SipRequest:
        return dialog.create_request(method, via_host=self.host_for(peer), via_port=self.settings.listen_port)

    async def ask(
        self,
        dialog: Dialog,
        method: str,
        peer: Address,
        headers: dict[str, str],
        body: str = "",
        progress: Progress | None = None,
    ) -> SipResponse:
        """Send a request, and again with credentials if the provider asks. Those are added to `headers`."""
        for _ in range(_MAX_CHALLENGES + 1):
            request = self.request_in(dialog, method, peer)
            request.text = body
            for name, value in headers.items():
                request.set_header(name, value)
            response = await self.endpoint.request(request, peer, progress)
            is_given_up = progress and progress.given_up.is_set()
            if is_given_up or not (proof := self._proof(request, response, peer)):
                break
            headers |= proof
        return response

    def asserted_callers(self, request: SipRequest, source: Address) -> list[str]:
        """Numbers and `user@host`s that the provider vouches for. Anyone can write a From."""
        if source not in self._provider_addresses:
            return []
        callers = []
        for header in request.get_header_values("P-Asserted-Identity"):
            # The caller may have chosen the quoted name, and made it look like an address.
            for value in re.sub(r'"(?:[^"\\]|\\.)*"?', "", header).split(","):
                if found := re.search(
                    r"(?i)(?:^\s*|<)(?:sips?|tel):([^@;>]+)[^@>]*(?:@([^:;>?\s]+))?", value
                ):
                    callers.append(addresses.number_in(unquote(found[1])))
                    callers.append(f"{found[1]}@{found[2].lower()}" if found[2] else "")
        return [each for each in callers if each]

    def _proof(self, request: SipRequest, response: SipResponse, peer: Address) -> dict[str, str]:
        """Only for the provider, since a digest lets its receiver guess at the password."""
        if response.status_code not in _CHALLENGES or peer not in self._provider_addresses:
            return {}
        question, answer = _CHALLENGES[response.status_code]
        secret = SipDigestAuth(self.settings.username, self.settings.password)
        for challenge in map(parse_auth, response.get_header_values(question)):
            # Too many wrong passwords get an address banned.
            is_refused = request.get_header(answer) and challenge.params.get("stale", "").lower() != "true"
            credentials = build_credentials(secret, challenge, request.method, request.uri)
            if credentials and secret.password and not is_refused:
                return {answer: stringify_auth(credentials)}
        return {}
