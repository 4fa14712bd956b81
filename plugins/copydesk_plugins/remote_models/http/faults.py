"""Says what went wrong with a server, and what to do about it."""

import email.utils
import math
import re
import ssl
import time
from collections.abc import Iterable
from datetime import UTC

import orjson
import urllib3

from copydesk import ModelCall, ModelError, OpenAIReplyReader
from copydesk_plugins.remote_models.http.transport import Response

CHECK_ENDPOINT = "Check the endpoint, which usually ends in /v1."
MALFORMED = (AttributeError, LookupError, TypeError, ValueError)
"""What reading JSON of an unexpected shape raises."""

STRICT_ROLES = "roles must alternate|[Ss]ystem role not supported|roles are supported, got system"
"""What the chat templates of Gemma and Mistral raise. llama.cpp passes it on as a fault of its own."""

_MOST_BODY_BYTES = 65536
_NO_CREDIT = re.compile(rb"insufficient_quota|spend_limit_reached|credit balance is too low|API usage limits")
_DAILY_QUOTA = re.compile(rb'"quotaId": *"\w*PerDay')  # Gemini's, which it also says to retry in seconds.
_FILTERED = re.compile(rb'"code": *"(content_filter|content_policy_violation|invalid_prompt)"')
_RETRY_INFO = re.compile(rb'"retryDelay": *"([\d.]{1,20})s"')
_TOO_LONG_SIGNS = ("exceed context limit", "exceeds the maximum number of tokens", "payload size exceeds")


class BadRequest(ModelError):
    """The server did no work, and might take the request in another form."""

    def __init__(self, message: str, words: str) -> None:
        super().__init__(message)
        self.words = words


def unfinished() -> ModelError:
    return ModelError("The reply broke off before its end.", code="interrupted", retryable=True)


def gave_up(reason: str) -> ModelError:
    return ModelError(f"The server gave up on the reply ({reason}).", code="interrupted", retryable=True)


def reported(error: object) -> ModelError:
    """Explain the `error` of a body or an event, whether OpenAI's, Anthropic's or Google's."""
    try:
        OpenAIReplyReader(ModelCall()).feed({"error": error or "It gave no reason."})
    except ModelError as read:
        if any(sign in read.message for sign in _TOO_LONG_SIGNS):
            return ModelError(read.message, code="too_long")
        read.retryable |= isinstance(error, dict) and error.get("type") in ("api_error", "timeout_error")
        return read
    raise AssertionError("The reader raises every error that it is fed.")


def unreachable(error: Exception) -> ModelError:
    cause = error.__cause__ if isinstance(error.__cause__, OSError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return ModelError(
            f"The server's certificate was refused: {cause.verify_message.rstrip('.')}."
            " Check the endpoint, or name your own authority's certificate in SSL_CERT_FILE.",
            code="unreachable",
        )
    return ModelError(
        f"The server cannot be reached: {getattr(cause, 'strerror', None) or cause}."
        " Check that it is running, and that the endpoint and any proxy are right.",
        code="unreachable",
        retryable=True,
    )


def broken_off(error: Exception, silence: float) -> ModelError:
    if isinstance(error, TimeoutError | urllib3.exceptions.TimeoutError):
        return ModelError(
            f"The server sent nothing for {silence:g} seconds. If it is only slow, raise silenceTimeout.",
            code="timeout",
            retryable=True,
        )
    return ModelError("The server hung up before it had answered.", code="interrupted", retryable=True)


def refusal(
    response: Response, pieces: Iterable[bytes], model_id: str, check: str = CHECK_ENDPOINT
) -> ModelError:
    """Explain an answer that is not a stream. `pieces` make up its body. `check` ends most cures."""
    status, body = response.status, _start_of(pieces)
    if turned_away := _turned_away(response, body):
        return turned_away
    told = _reported(body)
    if status == 200:
        return told or ModelError(
            f"The server answered with {_kind(body)}, not a stream."
            f" {check} The server and any gateway before it must allow streaming."
        )
    words = told.message if told else f"It sent {_kind(body)}."
    said = f"The server answered HTTP {status}. {words}"
    if status == 403:
        return ModelError(f"{said} Check that apiKey may use {model_id}.", code="unauthorized")
    if status == 402 or _NO_CREDIT.search(body):
        return ModelError(f"{said} Check the account's credit.")
    is_too_long = told and told.code == "too_long"
    would_recur = status == 501 or is_too_long or re.search(STRICT_ROLES, words)
    if status in (408, 409, 429) or (status >= 500 and not would_recur):
        return _not_now(response, body, said)
    if status == 413 or is_too_long:
        return ModelError(said, code="too_long")
    if status in (404, 405) or b"model_not_found" in body:
        return ModelError(f"{said} Does it have the model {model_id}? {check}", code="unavailable")
    if _FILTERED.search(body):
        return ModelError(f"{said} Reword the request.", code="filtered")
    return BadRequest(f"{said} {_cure_for_bad_request(words)}", words)


def _not_now(response: Response, body: bytes, said: str) -> ModelError:
    if _DAILY_QUOTA.search(body):
        return ModelError(f"{said} The day's quota is spent. Wait, or raise it.", code="rate_limited")
    is_limit = response.status == 429
    cure = "Wait, or work on fewer items at once." if is_limit else "Try again later, or read its log."
    return ModelError(
        f"{said} {cure}",
        code="rate_limited" if is_limit else None,
        retryable=response.headers.get("X-Should-Retry") != "false",
        retry_after=_wait(response, body),
    )


def _wait(response: Response, body: bytes) -> float | None:
    if (milliseconds := _seconds_until(response.headers.get("Retry-After-Ms", ""))) is not None:
        return milliseconds / 1000
    told = _RETRY_INFO.search(body)
    return _seconds_until(told[1].decode() if told else response.headers.get("Retry-After", ""))


def embedding_refusal(
    response: Response, body: bytes, model_id: str, check: str = CHECK_ENDPOINT
) -> ModelError:
    if response.status != 200:
        return refusal(response, [body], model_id, check)
    return _reported(body) or ModelError(
        f"The server answered with {_kind(body.strip())}, not one embedding for each text. {check}"
    )


def no_list(response: Response, body: bytes, check: str = CHECK_ENDPOINT) -> ModelError:
    """Explain an answer that is not a list of models."""
    if turned_away := _turned_away(response, body):
        return turned_away
    status, told = response.status, _reported(body)
    words = told.message if told else f"It sent {_kind(body)}."
    said = f"The server answered HTTP {status}, with no list of models. {words}"
    if status == 403:
        return ModelError(f"{said} Check that apiKey may list models.", code="unauthorized")
    if status in (408, 429) or status >= 500:
        return ModelError(f"{said} Try again later, or read its log.", retryable=True)
    return ModelError(f"{said} {check}")


def _turned_away(response: Response, body: bytes) -> ModelError | None:
    if 300 <= response.status < 400:
        return ModelError(
            f"The server redirects to {response.headers.get('Location', 'another address')}."
            " Redirects are not followed, to keep the key safe: correct the endpoint."
        )
    # Its words are left out, because they tend to quote part of the key. Google says it with a 400.
    if response.status == 401 or b'"API_KEY_INVALID"' in body:
        return ModelError(
            f"The key is wrong or missing (HTTP {response.status}). Set apiKey.", code="unauthorized"
        )
    return None


def _cure_for_bad_request(words: str) -> str:
    if "max_tokens" in words or "max_completion_tokens" in words:
        return "Check the profile's limit on tokens, and the connection's maxTokensParameter."
    if "reasoning_content" in words:
        return "Change the connection's sendReasoning."
    if "support tools" in words or "tool choice" in words:
        return "Choose a model that calls tools, or set the profile's toolCalling to false."
    return "Check the profile's model and settings."


def _start_of(pieces: Iterable[bytes]) -> bytes:
    body = b""
    for piece in pieces:
        body += piece
        if len(body) > _MOST_BODY_BYTES:
            break
    return body.strip()


def _kind(body: bytes) -> str:
    return {b"": "nothing", b"<": "a web page", b"{": "one JSON document"}.get(body[:1], "plain text")


def _reported(body: bytes) -> ModelError | None:
    """Find the error in a JSON body, under any of the names that servers give it."""
    try:
        document = orjson.loads(body)
    except orjson.JSONDecodeError:
        return None
    if isinstance(document, list) and document:  # Gemini
        document = document[0]
    if isinstance(document, dict):
        error = document.get("error") or document.get("detail") or (document.get("message") and document)
        return reported(error) if error else None
    return None


def _seconds_until(retry_after: str) -> float | None:
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            moment = email.utils.parsedate_to_datetime(retry_after)
        except (ValueError, OverflowError):
            return None
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
    return max(seconds, 0) if math.isfinite(seconds) else None
