"""Reaching a home's server on this machine, over a socket that only its own account can open."""

import contextlib
import json
import socket
import threading
from pathlib import Path
from typing import Any, Self

from copydesk.config import load_config
from copydesk.errors import CopydeskError

POINTERS = "servers"
"""The folder of the home in which each server says where its socket is. A home's path may be too long."""
_GREETING_SECONDS, _ANSWER_SECONDS = 3, 60


class LocalServer:
    """Acts as `admin`, as local commands do. It imports little, so that a client starts quickly."""

    def __init__(self, address: str) -> None:
        self._in_turn = threading.Lock()
        self._socket = socket.socket(socket.AF_UNIX)
        self._lines = self._socket.makefile("rb")
        try:
            self._socket.settimeout(_GREETING_SECONDS)
            self._socket.connect(address)
            greeting = self.ask("hello")
        except BaseException:
            self.close()
            raise
        self._socket.settimeout(_ANSWER_SECONDS)
        self.home = Path(greeting["home"])
        self.origin: str = greeting["origin"]

    @classmethod
    def find(cls, home: Path | None = None, port: int | None = None) -> Self | None:
        """The server at this port. Without one, any of the home's, the configured one first."""
        if not hasattr(socket, "AF_UNIX"):
            raise CopydeskError("This needs a Unix socket, which Windows lacks. Use the browser or the API.")
        config = load_config(home, port=port)
        pointers = (config.home / POINTERS).glob(f"{port or '*'}.txt")
        for pointer in sorted(pointers, key=lambda each: each.stem != str(config.port)):
            with contextlib.suppress(OSError, ValueError, CopydeskError):
                server = cls(pointer.read_text(encoding="utf-8"))
                if server.home == config.home.resolve():  # A copy of a home has the original's pointers.
                    return server
                server.close()
        return None

    def ask(self, request: str, **values: Any) -> dict[str, Any]:
        """Raises `CopydeskError`, with the code `unreachable` if the server has gone."""
        try:
            with self._in_turn:
                self._socket.sendall(json.dumps({"request": request, "values": values}).encode() + b"\n")
                answer = json.loads(self._lines.readline())
        except (OSError, ValueError) as error:
            self.close()  # A late answer would be taken for the next one.
            raise CopydeskError("The server does not answer. Start it again.", code="unreachable") from error
        if "error" in answer:
            raise CopydeskError(answer["error"], code=answer["code"])
        return dict(answer["result"])

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # Frees a thread that waits for an answer.
        self._lines.close()
        self._socket.close()
