"""The authorization code flow with PKCE, as the provider's client."""

import base64
import hashlib
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote_plus, urlencode

from copydesk.accounts.identity import Person
from copydesk_web.single_sign_on import claims, id_token
from copydesk_web.single_sign_on.calling import ProviderError, fetch
from copydesk_web.single_sign_on.settings import Settings, is_safe_address

DISCOVERY_SECONDS = 300


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What ties the provider's answer to the browser that asked."""

    state: str = field(default_factory=secrets.token_urlsafe)
    nonce: str = field(default_factory=secrets.token_urlsafe)
    verifier: str = field(default_factory=secrets.token_urlsafe, repr=False)


class Provider:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._discovered: tuple[float, dict[str, Any]] | None = None

    def endpoints(self) -> dict[str, Any]:
        """Its discovery document."""
        if not self._discovered or time.monotonic() > self._discovered[0]:
            self._discovered = time.monotonic() + DISCOVERY_SECONDS, self._discover()
        return self._discovered[1]

    def address_for(self, attempt: Attempt, redirect_uri: str, *, asks_again: bool = False) -> str:
        """Where to send the browser. With `asks_again`, a session at the provider is not enough."""
        challenge = base64.urlsafe_b64encode(hashlib.sha256(attempt.verifier.encode()).digest())
        query = {
            "response_type": "code",
            "client_id": self._settings.client_id,
            "redirect_uri": redirect_uri,
            "scope": " ".join(self._settings.scopes),
            "state": attempt.state,
            "nonce": attempt.nonce,
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
        } | ({"prompt": "login"} if asks_again else {})
        endpoint = self.endpoints()["authorization_endpoint"]
        return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(query)}"

    def person_for(self, answer: Mapping[str, str], attempt: Attempt, redirect_uri: str) -> Person:
        """`answer` is the query with which the browser has come back."""
        settings, endpoints = self._settings, self.endpoints()
        if answer.get("iss", settings.issuer) != settings.issuer:  # RFC 9207
            raise ProviderError("That answer is from another provider. Try again.")
        if "error" in answer or not answer.get("code"):
            said = ": ".join(answer[key][:200] for key in ("error", "error_description") if key in answer)
            raise ProviderError(f"{settings.name} did not sign you in ({said or 'no code'}). Try again.")
        tokens = self._redeem(answer["code"], attempt, redirect_uri)
        if not isinstance(tokens.get("id_token"), str):
            raise ProviderError("The provider sent no ID token. An admin should allow the scope openid.")
        # Fetched every time, so that a new key works at once and a withdrawn one stops at once.
        keys = fetch("key set", endpoints["jwks_uri"])
        known = id_token.verify(tokens["id_token"], keys, settings, attempt.nonce)
        if endpoints.get("userinfo_endpoint") and not claims.are_complete(known, settings.groups_claim):
            known = self._userinfo(str(tokens.get("access_token")), known["sub"]) | known
        return claims.person_in(known, settings.groups_claim)

    def _discover(self) -> dict[str, Any]:
        issuer = self._settings.issuer
        document = fetch("configuration", f"{issuer.rstrip('/')}/.well-known/openid-configuration")
        if document.get("issuer") != issuer:
            raise ProviderError(
                f"The provider calls itself {str(document.get('issuer'))[:300]!r}."
                " An admin should make oidc_issuer exactly that."
            )
        optional = ["userinfo_endpoint"] if document.get("userinfo_endpoint") else []
        for name in ("authorization_endpoint", "token_endpoint", "jwks_uri", *optional):
            if not is_safe_address(document.get(name)):
                raise ProviderError(f"The provider gives no https address as its {name}. Tell an admin.")
        return document

    def _redeem(self, code: str, attempt: Attempt, redirect_uri: str) -> dict[str, Any]:
        client_id, secret = self._settings.client_id, self._settings.client_secret
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": redirect_uri,
            "code_verifier": attempt.verifier,
        }
        methods, authorization = self.endpoints().get("token_endpoint_auth_methods_supported"), ""
        if secret and (not isinstance(methods, list) or "client_secret_basic" in methods):
            pair = f"{quote_plus(client_id)}:{quote_plus(secret)}"  # RFC 6749, section 2.3.1
            authorization = f"Basic {base64.b64encode(pair.encode()).decode()}"
        else:
            form |= {"client_id": client_id} | ({"client_secret": secret} if secret else {})
        url = self.endpoints()["token_endpoint"]
        return fetch("token endpoint", url, form=form, authorization=authorization)

    def _userinfo(self, access_token: str, subject: str) -> dict[str, Any]:
        if not (access_token.isascii() and access_token.isprintable()):
            raise ProviderError("The provider's access token is malformed. Tell an admin.")
        url = self.endpoints()["userinfo_endpoint"]
        userinfo = fetch("userinfo", url, authorization=f"Bearer {access_token}")
        if userinfo.get("sub") != subject:
            raise ProviderError("The provider's userinfo is about someone else. Try again, or tell an admin.")
        return userinfo
