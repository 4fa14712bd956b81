"""The session's cookie, which belongs to one address of one site."""

import hashlib
from collections.abc import Callable
from typing import Any

from flask import Flask, Request, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface


class Sessions(SecureCookieSessionInterface):
    def __init__(self, is_shared: Callable[[], bool]) -> None:
        """`is_shared` says whether the answer in hand is the same for everyone."""
        self._is_shared = is_shared

    def get_cookie_name(self, app: Flask) -> str:
        """Cookies ignore ports, and a copy of a home has its key, so the name tells the address too."""
        name = super().get_cookie_name(app)
        place = request.host.rpartition("]")[2].partition(":")[2] + request.script_root
        return f"{name}_{hashlib.sha256(place.encode()).hexdigest()[:6]}" if place else name

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        if "HTTP_COOKIE" not in request.environ:  # Programs send none, and need no signer built.
            return self.session_class()
        if self.get_cookie_name(app) in request.cookies:
            return super().open_session(app, request)
        # Earlier releases gave the cookie the same name at every address.
        return SecureCookieSessionInterface().open_session(app, request)

    def save_session(self, *arguments: Any, **options: Any) -> None:
        if not self._is_shared():  # Its `Vary: Cookie` would keep shared caches from sharing.
            super().save_session(*arguments, **options)
