import threading

import pytest

from copydesk import ModelCall, ModelError, Usage
from copydesk_plugins.remote_models.http import events

TEXT = 'data: {"choices": [{"delta": {"content": "café\u2028"}}]}\n\n'.encode()
STOP = b'data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}\n\n'
USAGE = b'data: {"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 2}}\n\n'
DONE = b"data: [DONE]\n\n"
CLEAN = TEXT + STOP + USAGE + DONE
STREAMS = {
    "clean": CLEAN,
    "comments": b": ping\n\n:\n\n" + CLEAN.replace(b"\n\n", b"\n:\n\n"),
    "no space": CLEAN.replace(b"data: ", b"data:"),
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "no blank lines": CLEAN.replace(b"\n\n", b"\n"),
    "events of several lines": CLEAN.replace(b'"choices": ', b'"choices":\ndata: '),
    "other fields": b"event: message\nid: 1\nretry: 5\ndata:\n\ndata: null\n\n" + CLEAN,
    "no done and no last line end": (TEXT + STOP + USAGE).strip(),
}


@pytest.mark.parametrize("size", [1, 10_000], ids=["byte by byte", "at once"])
@pytest.mark.parametrize("stream", STREAMS.values(), ids=STREAMS.keys())
def test_untidy_streams_read_like_a_clean_one(server, chat, stream, size):
    server.sends(*(stream[start : start + size] for start in range(0, len(stream), size)))
    reply = chat()
    assert (reply.message.text, reply.finish_reason, reply.usage) == ("café\u2028", "stop", Usage(3, 2))


@pytest.mark.parametrize("chunked", [True, False])
def test_text_is_passed_on_before_the_stream_ends(server, chat, chunked):
    shown = threading.Event()

    def answer(exchange):
        exchange.close_connection = True
        send = exchange.send if chunked else exchange.wfile.write
        exchange.begin() if chunked else send(b"HTTP/1.0 200 OK\r\n\r\n")
        send(TEXT)
        if shown.wait(60):
            send(STOP + DONE)

    server.answer = answer
    assert chat(call=ModelCall(on_text=lambda _: shown.set())).finish_reason == "stop"


@pytest.mark.parametrize(
    "error",
    [
        b'data: {"error": {"message": "busy"}}\n\n',
        b'event: error\ndata: {"message": "busy"}\n\n',
        b"event: error\ndata: busy\n\n",
        b'error: {"message": "busy"}\n\n',
    ],
)
def test_an_error_in_the_stream_fails_the_call(server, chat, error):
    server.sends(TEXT, error, DONE)
    with pytest.raises(ModelError, match=r"connection lab .* busy"):
        chat()


def drop_after(stream):
    def answer(exchange):
        exchange.begin()
        exchange.send(stream)
        exchange.close_connection = True

    return answer


def test_a_connection_dropped_after_the_finish_reason_is_a_success(server, chat):
    server.answer = drop_after(TEXT + STOP)
    assert chat().finish_reason == "stop"


@pytest.mark.parametrize("stream", [TEXT, TEXT + STOP[:20]])
def test_a_connection_dropped_before_the_finish_reason_is_an_interruption(server, chat, stream):
    server.answer = drop_after(stream)
    with pytest.raises(ModelError) as caught:
        chat()
    assert (caught.value.code, caught.value.retryable) == ("interrupted", True)


def test_done_ends_the_call_though_the_server_keeps_the_stream_open(server, chat):
    server.answer = lambda exchange: (
        exchange.begin(),
        exchange.send(TEXT + DONE),
        exchange.wait_for_hang_up(),
    )
    assert chat().finish_reason == "unknown"
    assert server.hung_up.wait(60)


@pytest.mark.parametrize("garbled", [b"data: {oops\n\n", b"data: {oops\n"])
def test_a_garbled_event_is_not_skipped(server, chat, garbled):
    server.sends(TEXT, garbled, STOP, DONE)
    with pytest.raises(ModelError, match="not JSON"):
        chat()


@pytest.mark.parametrize(
    ("piece", "what"), [(b"x" * 65536, "a line"), (b":" * 65536 + b"\n", "a reply")], ids=["line", "reply"]
)
def test_an_endless_answer_is_broken_off(server, chat, monkeypatch, piece, what):
    monkeypatch.setattr(events, "MAX_STREAM_BYTES", 2 * events.MAX_EVENT_BYTES)

    def answer(exchange):
        exchange.close_connection = True
        exchange.begin()
        while True:
            exchange.send(piece)

    server.answer = answer
    with pytest.raises(ModelError, match=f"{what} of more than"):
        chat()
