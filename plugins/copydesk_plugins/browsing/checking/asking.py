"""Asking other sites about their addresses, politely."""

import threading
import time
from typing import NamedTuple

from copydesk import Cancellation, CopydeskError

from ..addresses import Address
from ..transfer import Connect, Deadline, location_of, request

PATIENCE = 3
"""How often in a row a host may time out or ask for fewer requests, before it is left alone."""
SECONDS = 15

_NOT_CONNECTED = ("unreachable", "private_address")


class Answer(NamedTuple):
    status: int = 0
    location: str | None = None
    error: CopydeskError | None = None


class _Host:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.answers: dict[Address, Answer] = {}
        self.free_at = 0.0
        self.rebuffs = 0


class Asker:
    """Asks each address once, and each host one thing at a time. Any thread may use it."""

    def __init__(self, connect: Connect, cancellation: Cancellation, pause_seconds: float) -> None:
        self._connect = connect
        self._cancellation = cancellation
        self._pause_seconds = pause_seconds
        self._hosts: dict[str, _Host] = {}

    def answer(self, address: Address) -> Answer:
        address = address._replace(fragment="")
        host = self._hosts.setdefault(address.host, _Host())
        with host.lock:
            if address not in host.answers:
                host.answers[address] = self._ask(host, address)
            return host.answers[address]

    def _ask(self, host: _Host, address: Address) -> Answer:
        if host.rebuffs >= PATIENCE:
            return Answer(error=CopydeskError(f"It was not asked, as {address.host} had stopped answering."))
        answer = self._request(host, "HEAD", address)
        if _may_differ_for_get(answer):
            answer = self._request(host, "GET", address)
        host.rebuffs = host.rebuffs + 1 if answer.status == 429 or _is_timeout(answer.error) else 0
        return answer

    def _request(self, host: _Host, method: str, address: Address) -> Answer:
        self._cancellation.sleep(max(0, host.free_at - time.monotonic()))
        try:
            with request(self._connect, method, address, Deadline(SECONDS, self._cancellation)) as response:
                answer = Answer(response.status, location_of(response))
        except CopydeskError as error:
            answer = Answer(error=error)
        was_heard = answer.error is None or answer.error.code not in _NOT_CONNECTED
        host.free_at = time.monotonic() + self._pause_seconds * was_heard
        return answer


def _may_differ_for_get(answer: Answer) -> bool:
    """Many servers refuse HEAD, or get it wrong."""
    if answer.error:
        return answer.error.code not in (*_NOT_CONNECTED, "bad_certificate")
    return answer.status >= 400 and answer.status != 429


def _is_timeout(error: CopydeskError | None) -> bool:
    return error is not None and (error.code == "timeout" or isinstance(error.__cause__, TimeoutError))
