"""One request to the provider."""

import contextlib
import functools
import json
import ssl
import time
from typing import Any

import httpx2

from copydesk.errors import CopydeskError
from copydesk_web.single_sign_on.settings import is_on_this_machine

CALL_SECONDS = 10
MAX_ANSWER_BYTES = 1_000_000

_tls = functools.cache(ssl.create_default_context)


class ProviderError(CopydeskError):
    """The provider cannot be reached, refuses, or says what cannot be believed."""

    code = "identity_provider"


def fetch(
    what: str, url: str, *, form: dict[str, str] | None = None, authorization: str = ""
) -> dict[str, Any]:
    """The JSON object at an address. `what` names it in messages."""
    headers = {"Accept": "application/json", "Accept-Encoding": "identity"}
    headers |= {"Authorization": authorization} if authorization else {}
    lead, body, deadline = f"The provider's {what} at {url[:300]}", b"", time.monotonic() + CALL_SECONDS
    try:
        with (
            httpx2.Client(verify=_tls(), timeout=CALL_SECONDS, trust_env=not is_on_this_machine(url)) as web,
            web.stream("POST" if form else "GET", url, data=form, headers=headers) as answer,
        ):
            for chunk in answer.iter_bytes():
                body += chunk
                if len(body) > MAX_ANSWER_BYTES or time.monotonic() > deadline:
                    raise ProviderError(f"{lead} sent over 1 MB, or took over {CALL_SECONDS} seconds.")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        # Other errors may quote a header, and so a token.
        cause = str(error) if isinstance(error, httpx2.ConnectError) else type(error).__name__
        raise ProviderError(f"{lead} cannot be reached ({cause}). Try again, or tell an admin.") from None
    document = None
    with contextlib.suppress(ValueError, RecursionError):
        document = json.loads(body)
    if not answer.is_success:
        said = document if isinstance(document, dict) else {}
        raise ProviderError(f"{lead} answered {answer.status_code}{_reason(said)}. {_cure(said)}")
    if not isinstance(document, dict):
        raise ProviderError(f"{lead} is no JSON object. An admin should check oidc_issuer.")
    return document


def _reason(said: dict[str, Any]) -> str:
    words = [str(said[key])[:200] for key in ("error", "error_description") if said.get(key)]
    return f" {': '.join(words)!r}" if words else ""


def _cure(said: dict[str, Any]) -> str:
    if said.get("error") in ("invalid_client", "unauthorized_client"):
        return "An admin should check oidc_client_id and oidc_client_secret."
    return "Try again, or tell an admin."
