"""Asking sockets whether they are ready, on every system."""

import selectors
import socket
from collections.abc import Collection

# `select` refuses high descriptors, but Windows has nothing else. epoll would cost a call for each socket.
_Selector: type[selectors.BaseSelector] = getattr(selectors, "PollSelector", selectors.SelectSelector)


def readable(channels: Collection[socket.socket], seconds: float = 0) -> set[socket.socket]:
    return _ready(channels, selectors.EVENT_READ, seconds)


def is_writable(channel: socket.socket) -> bool:
    return bool(_ready([channel], selectors.EVENT_WRITE, 0))


def _ready(channels: Collection[socket.socket], event: int, seconds: float) -> set[socket.socket]:
    """A closed one is ready: using it fails at once."""
    by_number = {channel.fileno(): channel for channel in channels}
    if not by_number or -1 in by_number:
        return {channel for channel in channels if channel.fileno() == -1}
    with _Selector() as selector:
        for number in by_number:
            selector.register(number, event)
        return {by_number[key.fd] for key, _ in selector.select(seconds)}
