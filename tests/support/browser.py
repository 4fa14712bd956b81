"""The backoffice in real Chromium."""

import contextlib
import json
import re
import shutil
import threading
from html.parser import HTMLParser

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from support.services import missing

# Playwright is slow to pass anything but text.
_RUN_AXE = "axe.run({resultTypes: ['violations']}).then(report => JSON.stringify(report.violations))"


def program():
    return shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium")


@contextlib.contextmanager
def chromium():
    """Its headless shell, where that is installed, shows the same pages for less than half the work."""
    with sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        yield playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell") or program())


class Visitor:
    def __init__(self, core, app, browser):
        self.errors = []
        self._core, self._browser, self._expected = core, browser, []
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.origin = f"http://127.0.0.1:{self._server.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for context in self._browser.contexts:
            context.close()
        self._server.shutdown()

    def __call__(self, path="/", user="admin", **options):
        """The options are those of a Playwright context."""
        context = self._browser.new_context(base_url=self.origin, **options)
        context.set_default_timeout(60_000)
        context.on("dialog", self._answer)
        context.on("console", lambda message: message.type == "error" and self._note(message.text))
        context.on("weberror", lambda error: self._note(str(error.error)))
        link = self._core.accounts.create_sign_in_link(self._core.accounts.local_admin(), user)
        context.request.get(f"/sign-in/{link}", max_redirects=0)
        page = context.new_page()
        page.goto(path)
        return page

    def allow(self, pattern):
        """Chromium logs each refused form and dropped connection as an error: `allow("status of 400")`."""
        self._expected.append(pattern)

    def _note(self, error):
        if not any(re.search(pattern, error) for pattern in self._expected):
            self.errors.append(error)

    def _answer(self, dialog):
        if dialog.type not in ("confirm", "beforeunload"):
            self.errors.append(dialog.message)
        dialog.accept()


def button(scope, name):
    return scope.get_by_role("button", name=name)


def link(scope, name):
    return scope.get_by_role("link", name=name)


def serious_faults(page):
    """What axe-core finds serious or critical."""
    page.evaluate(f"window.axe || (() => {{ {Axe().axe_script}\n }})(); null")
    found = json.loads(page.evaluate(_RUN_AXE))
    return [
        (fault["id"], node["html"][:200], node["failureSummary"])
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]


class _Controls(HTMLParser):
    def __init__(self, form_id):
        super().__init__()
        self.sent, self._form_id, self._is_within, self._open = {}, form_id, False, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._is_within = given.get("id") == self._form_id
        elif tag == "option" and self._open is not None and ("selected" in given or not self._open):
            self._open[:] = [given["value"]]
        elif self._is_within and "name" in given and "disabled" not in given:
            if tag == "input" and (given.get("type") not in ("checkbox", "radio") or "checked" in given):
                self.sent.setdefault(given["name"], []).append(given.get("value", "on"))
            elif tag in ("select", "textarea"):
                self._open = self.sent[given["name"]] = []

    def handle_data(self, data):
        if self._open is not None and self.lasttag == "textarea":
            self._open.append(data.removeprefix("\n").replace("\n", "\r\n"))

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None
        self._is_within &= tag != "form"


def form_data(html, form_id="form"):
    """What a browser would send of a form, as lists by name, for tests that need no browser."""
    parser = _Controls(form_id)
    parser.feed(html)
    assert parser.sent, f"The page has no form {form_id!r}."
    return parser.sent
