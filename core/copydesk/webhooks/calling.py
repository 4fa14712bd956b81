"""One POST to a receiver, within a time limit.

It is asynchronous because only that can break a call off at any stage, however slowly its bytes come.
"""

import asyncio
import contextlib
import email.utils
import functools
import ssl
from collections.abc import Mapping
from datetime import UTC

import httpx2

from copydesk.cancellation import Cancellation, Cancelled
from copydesk.urls import is_loopback
from copydesk.values import now, storable
from copydesk.webhooks.announcement import Outcome

CALL_SECONDS = 15
EXCERPT_SECONDS = 2
EXCERPT_BYTES = 200

_HEADERS = {"Content-Type": "application/json", "User-Agent": "Copydesk", "Accept-Encoding": "identity"}
_tls = functools.cache(ssl.create_default_context)


def post(url: str, headers: Mapping[str, str], body: bytes, cancellation: Cancellation) -> Outcome:
    loop = asyncio.new_event_loop()  # `asyncio.run` would wait for a name server that does not answer.
    call = loop.create_task(_post(url, headers, body))
    try:
        with cancellation.interrupting(lambda: loop.call_soon_threadsafe(call.cancel)):
            return loop.run_until_complete(call)
    except asyncio.CancelledError:
        raise Cancelled from None
    finally:
        call.cancel()
        loop.run_until_complete(asyncio.wait([call]))
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()


async def _post(url: str, headers: Mapping[str, str], body: bytes) -> Outcome:
    try:
        uses_proxy = not is_loopback(httpx2.URL(url).host)
        async with (
            asyncio.timeout(CALL_SECONDS),
            httpx2.AsyncClient(verify=_tls(), timeout=None, trust_env=uses_proxy) as client,
            client.stream("POST", url, headers={**_HEADERS, **headers}, content=body) as answer,
        ):
            if answer.is_success:
                return Outcome(None, answer.status_code)
            wait = _seconds_until(answer.headers.get("Retry-After", ""))
            return Outcome(await _refusal(answer), answer.status_code, wait)
    except TimeoutError:
        return Outcome(f"The receiver did not answer within {CALL_SECONDS} seconds.")
    except Exception as error:  # A bad host name or proxy raises all sorts, and none may stop the others.
        return Outcome(f"The call failed: {_cause(error)}. Check the url, and that the receiver is up.")


async def _refusal(answer: httpx2.Response) -> str:
    said = f"The receiver answered {answer.status_code}"
    if answer.is_redirect:
        return f"{said}, a redirect, which is not followed. Give the final address as the url."
    start = b""
    with contextlib.suppress(TimeoutError, httpx2.HTTPError):
        async with asyncio.timeout(EXCERPT_SECONDS):
            async for piece in answer.aiter_raw():
                start += piece
                if len(start) >= EXCERPT_BYTES:
                    break
    excerpt = _one_line(start[:EXCERPT_BYTES].decode(errors="replace"))
    return f"{said}: {excerpt}" if excerpt else f"{said}."


def _cause(error: BaseException) -> str:
    """The innermost error that says anything, since the outer ones say only that connecting failed."""
    inner = (
        error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
    )
    if isinstance(error, ConnectionRefusedError):
        return "the connection was refused"
    if inner and str(inner) and not isinstance(error, ssl.SSLError):
        return _cause(inner)
    return _one_line(str(error))[:EXCERPT_BYTES].rstrip(".") or type(error).__name__


def _one_line(text: str) -> str:
    return " ".join(storable(text).split())


def _seconds_until(retry_after: str) -> float:
    try:
        if retry_after.isdecimal():
            return float(retry_after)
        moment = email.utils.parsedate_to_datetime(retry_after)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - now()).total_seconds()
    except (ValueError, OverflowError):
        return 0
