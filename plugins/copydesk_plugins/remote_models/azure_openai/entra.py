"""Signing in to Entra ID as an application, with a client secret."""

import functools
import time
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from copydesk import Cancellation, ModelError
from copydesk_plugins.remote_models.azure_openai.settings import Settings
from copydesk_plugins.remote_models.http.server import Server, parsed, whole_body
from copydesk_plugins.remote_models.http.settings import ServerSettings

# No setting names an authority, or whoever may edit a connection could have its secret sent anywhere.
CLOUDS = {
    ".azure.us": ("https://login.microsoftonline.us", "https://cognitiveservices.azure.us/.default"),
    ".azure.cn": ("https://login.chinacloudapi.cn", "https://cognitiveservices.azure.cn/.default"),
    "": ("https://login.microsoftonline.com", "https://cognitiveservices.azure.com/.default"),
}
_SPARE_SECONDS = 300


class _Authority(Server):
    content_type = "application/x-www-form-urlencoded"


@dataclass
class _Token:
    value: str = ""
    renew_at: float = float("-inf")


def access_token(settings: Settings, cancellation: Cancellation) -> str:
    token = _token_of(settings)
    if time.monotonic() >= token.renew_at:
        token.value, seconds = _sign_in(settings, cancellation)
        token.renew_at = time.monotonic() + seconds - _SPARE_SECONDS
    return token.value


def forget_token(settings: Settings) -> None:
    _token_of(settings).renew_at = float("-inf")


@functools.lru_cache(maxsize=64)
def _token_of(settings: Settings) -> _Token:
    return _Token()


def _sign_in(settings: Settings, cancellation: Cancellation) -> tuple[str, int]:
    if not (settings.tenant_id and settings.client_id and settings.client_secret):
        raise ModelError(
            "Set apiKey, or tenantId, clientId and clientSecret. Managed identities are not supported.",
            code="unauthorized",
        )
    host = urlsplit(settings.endpoint).hostname or ""
    address, scope = next(cloud for ending, cloud in CLOUDS.items() if host.endswith(ending))
    form = {
        "grant_type": "client_credentials",
        "client_id": settings.client_id,
        "client_secret": settings.client_secret,
        "scope": scope,
    }
    authority = _Authority(ServerSettings(endpoint=address, silence_timeout=settings.silence_timeout), "")
    path = f"{settings.tenant_id}/oauth2/v2.0/token"
    with authority.request(path, urlencode(form).encode(), "application/json", cancellation) as response:
        answer = parsed(whole_body(response))
    match answer:
        case {"access_token": str(token), "expires_in": int(seconds)} if (
            token.isascii() and token.isprintable()
        ):
            return token, seconds
        case {"error_description": str(words)} if response.status in (400, 401, 403):
            reason = words.partition("Trace ID")[0].strip()
            raise ModelError(
                f"Entra ID refused to sign in. {reason} Check tenantId, clientId and clientSecret.",
                code="unauthorized",
            )
    raise ModelError(
        f"Entra ID answered HTTP {response.status}, with no token. Try again later.",
        retryable=response.status == 429 or response.status >= 500,
    )
