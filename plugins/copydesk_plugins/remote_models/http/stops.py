"""Ends a reply at a stop sequence that the server would not take."""

import re
from collections.abc import Callable, Sequence

from copydesk import ChatReply, Message

Listener = Callable[[str], None]


class _Reached(Exception):
    """Leaves the stream, which hangs up on the server."""


def stopping_at(stops: Sequence[str], on_text: Listener, ask: Callable[[Listener], ChatReply]) -> ChatReply:
    """`ask` streams a reply to the listener that it is given."""
    pattern, doubtful = re.compile("|".join(map(re.escape, stops))), max(map(len, stops)) - 1
    told: list[str] = []
    held = ""

    def listen(piece: str) -> None:
        nonlocal held
        held += piece
        found = pattern.search(held)
        end = found.start() if found else len(held) - doubtful
        if end > 0:
            told.append(held[:end])
            on_text(held[:end])
            held = held[end:]
        if found:
            raise _Reached

    try:
        reply = ask(listen)
    except _Reached:
        return ChatReply(message=Message("assistant", "".join(told)), finish_reason="stop")
    if held:
        on_text(held)
    return reply
