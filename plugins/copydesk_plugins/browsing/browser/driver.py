"""A program that opens one page in Chromium. It reads an order and writes a report, both in JSON.

It is apart from the server so that it can be killed, and imports nothing of Copydesk so that it starts fast.
"""

import base64
import contextlib
import json
import os
import re
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Error, Locator, Page, Request, Response, sync_playwright

LOAD_SECONDS = 30
STEP_SECONDS = 10
SETTLE_SECONDS = 5
QUIET_SECONDS = 0.4
MOST_CHARACTERS = 10_000_001  # One more than the server takes, so that it says why.
WIDTH, HEIGHT, TALLEST_PICTURE = 1280, 900, 5000

_SWITCHES = [
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # Only the proxy looks names up.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-auto-reload",
    "--disable-domain-reliability",
    "--no-pings",
    "--autofill-server-url=about:blank",  # Or each form is described to Google.
    "--gaia-url=https://accounts.invalid:1",  # No switch stops it listing accounts, but it bars this port.
    "--disk-cache-size=20000000",
]
_PREFERENCES = {
    "credentials_enable_service": False,
    "profile": {"password_manager_leak_detection": False},  # It asks Google about each sign-in.
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    "safebrowsing": {"enabled": False},
    "alternate_error_pages": {"enabled": False},
    "translate": {"enabled": False},
    "net": {"network_prediction_options": 2},  # Never.
}
_KEYS = {"ctrl": "Control", "esc": "Escape", "return": "Enter", "down": "ArrowDown", "up": "ArrowUp"}
_PRESSABLE = "a, button, summary, input, [role=button], [role=link], [role=tab], [role=menuitem]"
_FILLABLE = "input, textarea, select, [contenteditable]"


class Failed(Exception):
    """Its message is for the model."""


class Visit:
    def __init__(self, browser: BrowserContext) -> None:
        self.status = 200
        self.unreached: tuple[str, str] | None = None
        """The address of a page that did not load, and Chromium's reason."""
        self._browser = browser
        self._loading: set[Request] = set()
        self._last_activity = time.monotonic()
        browser.set_default_timeout(STEP_SECONDS * 1000)
        browser.on("request", self._began)
        browser.on("response", self._answered)
        browser.on("requestfinished", self._ended)
        browser.on("requestfailed", self._ended)

    @property
    def page(self) -> Page:
        """The newest, since a link may open a tab."""
        return self._browser.pages[-1]

    def open(self, address: str) -> None:
        try:
            self.page.goto(address, wait_until="domcontentloaded", timeout=LOAD_SECONDS * 1000)
        except Error as error:
            if "Download is starting" in error.message:
                raise Failed("It is a file, and the browser downloads none. Use fetch_page.") from error
            raise Failed(f"The page did not load. {_summary(error)}") from error
        self._settle()

    def take(self, action: str, target: str, text: str) -> None:
        if action == "press":
            self.page.keyboard.press("+".join(map(_key, target.split("+"))))
        elif action == "click":
            self._find(target, _PRESSABLE, or_text=True).click()
        elif action == "fill":
            field = self._find(target, _FILLABLE, or_text=False)
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(text)
            else:
                field.fill(text)
        elif seconds := re.fullmatch(r"(\d{1,2}(?:\.\d+)?) ?(?:s|seconds?)?", target):
            self.page.wait_for_timeout(min(float(seconds[1]), STEP_SECONDS) * 1000)
        else:
            self._find(target, "*", or_text=True)
        self._settle()

    def seen(self) -> dict[str, Any]:
        script = Path(__file__).with_name("seen.js").read_text()
        try:
            seen = self.page.evaluate(script)
        except Error:  # The page went on to another meanwhile.
            self._settle()
            seen = self.page.evaluate(script)
        # The script runs among the page's own, which can undo any limit that it sets.
        return {key: str(seen[key])[:MOST_CHARACTERS] for key in ("html", "controls", "type")}

    def picture(self) -> str:
        png = self.page.screenshot(
            full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": TALLEST_PICTURE}
        )
        return base64.b64encode(png).decode()

    def _find(self, target: str, kinds: str, *, or_text: bool) -> Locator:
        end = time.monotonic() + STEP_SECONDS
        while time.monotonic() < end:
            for candidate in self._candidates(target, kinds, or_text):
                with contextlib.suppress(Error):  # Most words are no selector.
                    if (visible := candidate.locator("visible=true")).count():
                        return visible.first
            self.page.wait_for_timeout(200)
        raise Failed("Nothing on the page matches it.")

    def _candidates(self, target: str, kinds: str, or_text: bool) -> Iterator[Locator]:
        """The closest match first."""
        page = self.page
        for exact in True, False:
            yield page.get_by_label(target, exact=exact).and_(page.locator(kinds))
            yield page.get_by_placeholder(target, exact=exact)
            if or_text:
                yield page.get_by_role("button", name=target, exact=exact)
                yield page.get_by_role("link", name=target, exact=exact)
                yield page.get_by_text(target, exact=exact)
            if exact:
                yield page.locator(f"[name={json.dumps(target, ensure_ascii=False)}]").and_(
                    page.locator(kinds)
                )
                if re.search(r"^[#.]\w|\w[#.\[]\w|^\[| > ", target):
                    yield page.locator(f"css={target}")
        yield page.locator(f"css={target}")

    def _settle(self) -> None:
        """Until the page has stopped loading things, which some never do."""
        self._last_activity = time.monotonic()
        end = self._last_activity + SETTLE_SECONDS
        while (now := time.monotonic()) < end and (
            self._loading or now < self._last_activity + QUIET_SECONDS
        ):
            with contextlib.suppress(Error):  # A tab may close itself.
                self.page.wait_for_timeout(50)

    def _began(self, request: Request) -> None:
        if request.resource_type not in ("eventsource", "media"):
            self._loading.add(request)

    def _answered(self, response: Response) -> None:
        if _is_for_a_tab(response.request):
            self.status, self.unreached = response.status, None

    def _ended(self, request: Request) -> None:
        self._loading.discard(request)
        self._last_activity = time.monotonic()
        if request.failure and request.failure != "net::ERR_ABORTED" and _is_for_a_tab(request):
            self.unreached = request.url, request.failure


def _key(name: str) -> str:
    return _KEYS.get(name.lower(), name[:1].upper() + name[1:] if name[1:] else name)


def _is_for_a_tab(request: Request) -> bool:
    try:
        return request.is_navigation_request() and request.frame.parent_frame is None
    except Error:  # A new tab's first request comes before its frame.
        return True


def _summary(error: Exception) -> str:
    """The first line, without the name of Playwright's method."""
    return re.sub(r"^\w+\.\w+: (?:Error: )?", "", str(error).partition("\n")[0])[:300]


@contextlib.contextmanager
def _browser(order: dict[str, Any], report: dict[str, Any]) -> Iterator[BrowserContext]:
    preferences = Path(order["profile"], "Default", "Preferences")
    preferences.parent.mkdir(parents=True, exist_ok=True)
    preferences.write_text(json.dumps(_PREFERENCES))
    with sync_playwright() as playwright:

        def launch(sandbox: bool) -> BrowserContext:
            report["is_sandboxed"] = sandbox
            return playwright.chromium.launch_persistent_context(
                order["profile"],
                executable_path=order["program"] or playwright.chromium.executable_path,
                chromium_sandbox=sandbox,
                proxy=order["proxy"],
                args=_SWITCHES,
                accept_downloads=False,
                viewport={"width": WIDTH, "height": HEIGHT},
            )

        if not (order["program"] or Path(playwright.chromium.executable_path).exists()):
            raise Failed("Chromium is not installed. An admin can run `playwright install chromium`.")
        try:
            try:
                browser = launch(sandbox=os.geteuid() != 0)
            except Error as error:
                if not re.search("No usable sandbox|sandboxing failed|SUID sandbox", error.message):
                    raise
                browser = launch(sandbox=False)
        except Error as error:  # Its message shows the machine's paths.
            raise Failed("Chromium is installed, but does not start.") from error
        with contextlib.closing(browser), _keeping_session_cookies(browser, Path(order["profile"])):
            yield browser


@contextlib.contextmanager
def _keeping_session_cookies(browser: BrowserContext, profile: Path) -> Iterator[None]:
    """Chromium drops them when it closes, and most sign-ins are one."""
    file = profile / "session-cookies.json"
    with contextlib.suppress(OSError, ValueError, Error):
        browser.add_cookies(json.loads(file.read_text()))
    try:
        yield
    finally:
        file.write_text(json.dumps([each for each in browser.cookies() if each.get("expires") == -1]))


def _carry_out(visit: Visit, order: dict[str, Any], report: dict[str, Any]) -> None:
    visit.open(order["address"])
    for number, step in enumerate(order["steps"], 1):
        if visit.unreached:
            return
        try:
            visit.take(*step)
        except (Error, Failed) as error:
            report["failed_step"] = [number, _summary(error)]
            break
    if not visit.unreached:
        report |= {"seen": visit.seen(), "address": visit.page.url}
        if order["wants_picture"]:
            report["picture"] = visit.picture()


def main() -> None:
    order = json.load(sys.stdin)
    signal.alarm(int(order["seconds"]) + 5)  # In case the server has died. The browser follows.
    report: dict[str, Any] = {}
    try:
        with _browser(order, report) as browser:
            visit = Visit(browser)
            try:
                _carry_out(visit, order, report)
            finally:
                report |= {"unreached": visit.unreached, "status": visit.status}
    except (Error, Failed) as error:
        report["fault"] = _summary(error)
    json.dump(report, sys.stdout)


if __name__ == "__main__":
    main()
