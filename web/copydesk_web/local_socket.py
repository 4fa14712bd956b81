"""The server's socket for programs of its own account on this machine. Each line is one JSON object."""

import contextlib
import errno
import inspect
import json
import logging
import socket
import socketserver
import tempfile
import threading
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from copydesk import schemas
from copydesk.accounts.token import NewToken
from copydesk.channels import commands, settings
from copydesk.describing import json_schema
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.local_server import POINTERS
from copydesk.public_address import public_root
from copydesk.site import Site
from copydesk.values import check_json, now
from copydesk_web.documents import Json

MAX_LINE_BYTES = 200_000
TOKEN_LIFETIME = timedelta(days=1)
_PREFIX = "copydesk-server-"

log = logging.getLogger(__name__)


class Visit:
    """One connection. Each public method is a request, whose values are texts."""

    def __init__(self, site: Site, tokens: list[UUID]) -> None:
        self._site = site
        self._tokens = tokens

    def hello(self) -> Json:
        return {"home": str(self._site.config.home.resolve()), "origin": self._site.config.origin}

    def token(self) -> Json:
        """One for the HTTP routes. It is revoked when the connection ends."""
        accounts = self._site.accounts
        new = NewToken(name="A program on the server's machine", expires_at=now() + TOKEN_LIFETIME)
        token = accounts.tokens.create(accounts.local_admin(), new)
        self._tokens.append(token.id)
        return {"token": token.secret}

    def sign_in(self, page: str = "/") -> Json:
        """A link that opens a page of the backoffice as `admin`, once."""
        admin = self._site.accounts.local_admin()
        key = self._site.accounts.create_sign_in_link(admin, admin.user.username)
        root = public_root(self._site.config)
        return {"link": f"{root}/sign-in/{key}?{urlencode({'next': page}, safe='/')}"}

    def providers(self) -> Json:
        """Those that can chat, with what a connection to each takes."""
        return {
            key: {
                "name": provider.name,
                "settings": json_schema(provider.settings),
                "secrets": schemas.marked_keys(provider.settings, schemas.Secret),
            }
            for key, provider in self._site.registry.providers.items()
            if provider.connect
        }

    def channels(self) -> Json:
        bench = self._site.workbench(self._site.accounts.local_admin())
        return {
            key: {
                "name": channel.name,
                "status": bench.channel(key).status(),
                "settings": list(bench.channel(key).settings()),
                "secrets": settings.secret_keys(channel),
                "commands": [
                    {"name": c.name, "summary": c.summary, "argument": c.argument, "isSecret": c.is_secret}
                    for c in commands.commands_of(channel)
                ],
            }
            for key, channel in self._site.registry.channels.items()
        }

    def channel(self, id: str, line: str) -> Json:
        desk = self._site.workbench(self._site.accounts.local_admin()).channel(id)
        return {"text": commands.carry_out(desk, line)}


class _Handler(socketserver.StreamRequestHandler):
    server: "_Server"

    def handle(self) -> None:
        tokens: list[UUID] = []
        visit, accounts = Visit(self.server.site, tokens), self.server.site.accounts
        with contextlib.suppress(OSError):
            while (line := self.rfile.readline(MAX_LINE_BYTES)).endswith(b"\n"):
                self.wfile.write(json.dumps(_answer(visit, line)).encode() + b"\n")
        for token_id in tokens:
            with contextlib.suppress(CopydeskError):
                accounts.tokens.revoke(accounts.local_admin(), token_id)


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    site: Site


def _answer(visit: Visit, line: bytes) -> Json:
    try:
        method, values = _request(visit, line)
        return {"result": method(**values)}
    except CopydeskError as error:
        return {"error": error.message, "code": error.code}
    except Exception:
        log.exception("A request on the local socket failed.")
        return {"error": "That failed. The site's log has the details.", "code": "error"}


def _request(visit: Visit, line: bytes) -> tuple[Any, dict[str, str]]:
    with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
        sent = json.loads(line)
        name, values = sent["request"], sent.get("values", {})
        if not name.startswith("_") and all(isinstance(each, str) for each in values.values()):
            inspect.signature(getattr(visit, name)).bind(**values)
            check_json(values, "The request")
            return getattr(visit, name), values
    raise InvalidInput("The server does not know that request. It may be of another version: restart it.")


@contextlib.contextmanager
def listening(site: Site) -> Iterator[None]:
    pointer = site.config.home / POINTERS / f"{site.config.port}.txt"
    pointer.parent.mkdir(exist_ok=True)
    _clear_up_after(pointer)
    # Only its owner can enter a temporary folder.
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX) as folder,
        _Server(f"{folder}/socket", _Handler) as server,
    ):
        server.site = site
        threading.Thread(target=server.serve_forever, name="local", daemon=True).start()
        pointer.write_text(f"{folder}/socket", encoding="utf-8")
        try:
            yield
        finally:
            pointer.unlink(missing_ok=True)
            server.shutdown()


def _clear_up_after(pointer: Path) -> None:
    """A server that was killed has left its socket. In a copy of a home, it may be a living server's."""
    with contextlib.suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as probe:
        left = Path(pointer.read_text(encoding="utf-8"))
        if left.parent.name.startswith(_PREFIX) and probe.connect_ex(str(left)) == errno.ECONNREFUSED:
            left.unlink()
            left.parent.rmdir()
