"""Requests to one site: bounded in size and time, cancellable, and never redirected."""

import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from datetime import UTC, datetime
from typing import Any

import httpx2

from copydesk import Cancellation, CopydeskError, Forbidden, InvalidInput
from copydesk_plugins.wordpress.live.answers import Answer, Overwhelmed, Row, as_rows
from copydesk_plugins.wordpress.settings import SiteSettings, base_url

MAX_ANSWER_BYTES = 50_000_000
ANSWER_SECONDS = 120.0
CONNECT_SECONDS = 15
ATTEMPTS = 4
LONGEST_WAIT_SECONDS = 60


class Client:
    def __init__(
        self, settings: SiteSettings, cancellation: Cancellation, warn: Callable[[str], None]
    ) -> None:
        self._url = base_url(settings.url)
        if not settings.password:
            raise InvalidInput("The source has no password. Make an application password in WordPress.")
        self._cancellation = cancellation
        self._warn = warn
        self._has_warned = False
        self._routes_in_path = False
        self._http = httpx2.Client(
            auth=(settings.username.strip(), settings.password.strip()),
            headers={"Accept": "application/json", "Cache-Control": "no-cache", "User-Agent": "Copydesk"},
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS, read=ANSWER_SECONDS * 2),
            follow_redirects=False,
            trust_env=self._url.startswith("https:"),  # A proxy could read plain http.
        )
        self.total: int | None = None
        """How many the last list has on all its pages, if the site said."""
        self.time = datetime.now(UTC)
        """Of the last answer, by the site's clock."""

    def find_home(self) -> str:
        """The site's address, as it gives it. `?rest_route=` suits any permalinks, but some hosts bar it."""
        try:
            return self._home()
        except CopydeskError as first:
            if isinstance(first, Forbidden) or first.code in ("unreachable", "busy"):
                raise
            self._routes_in_path = True
            try:
                return self._home()
            except CopydeskError as second:
                raise (second if isinstance(second, Forbidden) else first) from None

    def rows(self, route: str, **query: Any) -> list[Row]:
        return as_rows(self.request("GET", route, query))

    def row(self, method: str, route: str, body: Row | None = None, **query: Any) -> Row:
        return as_rows([self.request(method, route, query, body)])[0]

    def request(self, method: str, route: str, query: Mapping[str, Any], body: Row | None = None) -> Any:
        if self._routes_in_path:
            url, parameters = f"{self._url}/wp-json{route}", dict(query)
        else:
            url, parameters = f"{self._url}/", {"rest_route": route, **query}
        try:
            request = self._http.build_request(method, url, params=parameters, json=body)
        except httpx2.InvalidURL as error:
            raise InvalidInput(f"{url[:200]} cannot be asked for: {error}. Check the url.") from error
        answer = self._patiently(request)
        total = answer.headers.get("x-wp-total", "")
        self.total, self.time = int(total) if re.fullmatch(r"[0-9]{1,12}", total) else None, answer.time()
        return answer.json(self._warn_once)

    def close(self) -> None:
        self._http.close()

    def _home(self) -> str:
        index = self.request("GET", "/", {"_fields": "home"})
        if isinstance(index, dict) and isinstance(home := index.get("home"), str) and home:
            return home
        raise CopydeskError(f"{self._url} does not answer as WordPress does. Check the source's url.")

    def _warn_once(self, text: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._warn(text)

    def _patiently(self, request: httpx2.Request) -> Answer:
        """A write is sent again only if the site says that it was not made."""
        for attempt in range(1, ATTEMPTS + 1):
            answer = self._exchange(request)
            asked = answer.retry_after()
            is_harmless = request.method == "GET" or asked is not None
            if not (answer.status == 429 or (answer.status == 503 and is_harmless)):
                return answer
            seconds = 2 ** (attempt - 1) if asked is None else asked
            if seconds > LONGEST_WAIT_SECONDS or attempt == ATTEMPTS:
                break
            self._cancellation.sleep(seconds)
        when = f"in {asked:,.0f} seconds" if asked else "later"
        raise CopydeskError(f"The site is busy or being updated ({answer.status}). Try {when}.", code="busy")

    def _exchange(self, request: httpx2.Request) -> Answer:
        """On another thread, since nothing can interrupt looking up a name or waiting for headers."""
        self._cancellation.check()
        outcome: Future[Answer] = Future()
        abandoned, deadline = threading.Event(), time.monotonic() + ANSWER_SECONDS

        def work() -> None:
            try:
                outcome.set_result(self._receive(request, abandoned))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=work, name="wordpress request", daemon=True).start()
        try:
            while not wait([outcome], timeout=0.05).done:
                self._cancellation.check()
                if time.monotonic() > deadline:
                    late = f"The site took over {ANSWER_SECONDS:g} seconds to answer. Try again later."
                    raise CopydeskError(late, code="unreachable")
            return outcome.result()
        except httpx2.HTTPError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise CopydeskError(
                f"The connection to {self._url} failed: {cause}. Check the url, and that the site is up.",
                code="unreachable",
            ) from error
        finally:
            abandoned.set()

    def _receive(self, request: httpx2.Request, abandoned: threading.Event) -> Answer:
        response, body = self._http.send(request, stream=True), bytearray()
        try:
            for piece in response.iter_bytes():
                body += piece
                if len(body) > MAX_ANSWER_BYTES or abandoned.is_set():
                    raise Overwhelmed(f"The site's answer is larger than {MAX_ANSWER_BYTES:,} bytes.")
        finally:
            response.close()
        return Answer(response.status_code, response.headers, bytes(body))
