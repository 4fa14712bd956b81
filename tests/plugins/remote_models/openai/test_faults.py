import email.utils
import json
import socket
import time
import traceback

import pytest

from copydesk import ModelError

KEY = "sk-very-secret"


@pytest.fixture
def failure(chat):
    def failure(**settings):
        with pytest.raises(ModelError, match="The connection lab") as caught:
            chat(**{"api_key": KEY, **settings})
        assert KEY not in "".join(traceback.format_exception(caught.value))
        return caught.value

    return failure


def error(message, **fields):
    return json.dumps({"error": {"message": message, **fields}}).encode()


@pytest.mark.parametrize(
    ("status", "body", "code", "retryable", "words"),
    [
        (401, error(f"Bad key {KEY}"), "unauthorized", False, "Set apiKey"),
        (403, error(f"{KEY} is blocked"), "unauthorized", False, "[key] is blocked"),
        (404, error("No such model"), "unavailable", False, "Does it have the model m1?"),
        (404, b"<html>Not found</html>", "unavailable", False, "ends in /v1"),
        (400, error("Too much", code="context_length_exceeded"), "too_long", False, "contextWindow"),
        (400, b'{"error": "Loaded with context length of only 9"}', "too_long", False, "contextWindow"),
        (400, error("Use 'max_completion_tokens'"), "model_error", False, "maxTokensParameter"),
        (400, error("reasoning_content is unsupported"), "model_error", False, "sendReasoning"),
        (400, b'{"error": "m1 does not support tools"}', "model_error", False, "toolCalling"),
        (400, b'[{"error": {"message": "Odd"}}]', "model_error", False, "Odd."),
        (422, b'{"detail": "Odd"}', "model_error", False, "Odd."),
        (429, error("Slow down"), "rate_limited", True, "Slow down."),
        (429, error("Pay", code="insufficient_quota"), "model_error", False, "credit"),
        (500, error("x" * 9000), "model_error", True, "read its log"),
        (502, b"<html>Bad gateway</html>", "model_error", True, "HTTP 502. It sent a web page"),
        (200, b"\n<!doctype html><p>Sign in", "model_error", False, "a web page, not a stream"),
        (200, b'{"choices": [{"message": {"content": "Hi"}}]}', "model_error", False, "allow streaming"),
        (200, error("Unknown route"), "model_error", False, "Unknown route."),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_refusal_gives_cause_and_cure_and_is_not_retried(
    server, failure, status, body, code, retryable, words
):
    server.sends(body, status=status)
    fault = failure()
    assert (fault.code, fault.retryable, len(server.requests)) == (code, retryable, 1)
    assert words in fault.message
    assert len(fault.message) < 1200


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("header", "seconds"), [("3", 3), ("-1", 0), ("soon", None), ("inf", None)])
def test_retry_after_in_seconds(server, failure, status, header, seconds):
    server.sends(status=status, headers={"Retry-After": header})
    assert failure().retry_after == seconds


def test_retry_after_as_a_date(server, failure):
    server.sends(status=429, headers={"Retry-After": email.utils.formatdate(time.time() + 600, usegmt=True)})
    assert 540 < failure().retry_after <= 600


def test_a_dead_server_is_unreachable(failure):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        fault = failure(endpoint=endpoint)
    assert (fault.code, fault.retryable) == ("unreachable", True)
    assert endpoint in fault.message
    assert "Check that it is running" in fault.message


@pytest.mark.parametrize("begun", [False, True], ids=["before the headers", "in mid reply"])
def test_a_silent_server_times_out(server, failure, begun):
    def answer(exchange):
        if begun:
            exchange.begin()
            exchange.say("Half")
        exchange.wait_for_hang_up()

    server.answer = answer
    fault = failure(silence_timeout=0.3)
    assert fault.code == "timeout"
    assert "silenceTimeout" in fault.message
    assert server.hung_up.wait(60)


def test_a_server_that_hangs_up_without_a_word_is_an_interruption(server, failure):
    server.answer = lambda exchange: setattr(exchange, "close_connection", True)
    fault = failure()
    assert (fault.code, fault.retryable, len(server.requests)) == ("interrupted", True, 1)


def test_a_redirect_is_not_followed(server, start_server, failure):
    elsewhere = start_server()
    server.sends(status=307, headers={"Location": elsewhere.url})
    assert elsewhere.url in failure().message
    assert elsewhere.requests == []


@pytest.mark.parametrize("rest", ["\r\nX-Other: 1", "…"])
def test_a_key_that_cannot_be_a_header_is_refused_unsent(server, failure, rest):
    assert failure(api_key=KEY + rest).code == "unauthorized"
    assert server.requests == []
