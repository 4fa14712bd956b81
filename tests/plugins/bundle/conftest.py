"""A bundle on a plain file host, with no Copydesk running, and a model that a test scripts."""

import contextlib
import functools
import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from copydesk_plugins.bundle.carrying import Cargo
from copydesk_plugins.bundle.writing import bundle_files, write_files
from support.browser import chromium

ENTRIES = "[...document.querySelectorAll('#output > div')]"
RECORDS = """async (table) => {
  const answer = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await answer(indexedDB.open((await indexedDB.databases())[0].name));
  const records = await answer(database.transaction(table).objectStore(table).getAll());
  database.close();
  return records;
}"""


class Terminal:
    def __init__(self, page):
        self.page, self.input = page, page.get_by_label("Command", exact=True)

    def __call__(self, line):
        """Enters a line, and gives what it printed once it has ended."""
        self.type(line)
        return self.settle()

    def type(self, line):
        self.page.wait_for_selector("#prompt:not(:empty)")
        self.page.evaluate(f"{ENTRIES}.forEach((entry) => (entry.isOld = true))")
        self.input.fill(line)
        self.input.press("Enter")

    def settle(self):
        self.page.wait_for_selector("#prompt:not(.note)")
        return self.printed(":not(.command)")

    def printed(self, kind):
        """Since the last line was entered."""
        script = f"(kind) => {ENTRIES}.filter((e) => !e.isOld && e.matches(kind)).map((e) => e.textContent)"
        return "\n".join(self.page.evaluate(script, kind))

    def meanwhile(self, line):
        """Enters a line while a run goes on. Lines run in turn, so the echo of an empty one marks its end."""
        echoes = self.page.locator("#output > .command")
        before = echoes.count()
        self.type(line)
        self.input.press("Enter")
        echoes.nth(before + 1).wait_for()
        return self.printed(":not(.command)")

    def wait_for(self, text):
        self.page.locator("#output > div", has_text=text).first.wait_for()

    def reload(self):
        self.page.reload()
        self("")
        return self.page.locator("#output").inner_text()

    def write(self, name, text):
        self.type(f"edit {name}")
        self.page.locator("#editor-text").fill(text)
        self.page.get_by_role("button", name="Save").click()
        self.settle()

    def records(self, table):
        return self.page.evaluate(RECORDS, table)

    def statuses(self):
        return dict(line.split()[:2] for line in self("graph").splitlines())


class Endpoint(ThreadingHTTPServer):
    """`script` holds the next replies by task id, or under "planning". A function writes its own answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Completions)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.gates = defaultdict(list), defaultdict(list), {}
        self.keys, self.allows_pages = [], True

    def plan(self, *tasks, **fields):
        """A task may be given as its id, then the ids that it needs."""
        spelled = [self._task(*each.split()) if isinstance(each, str) else each for each in tasks]
        self.script["planning"].append({"tasks": spelled, **fields})

    def hold(self, *labels):
        self.gates |= {label: threading.Event() for label in labels}

    def release(self, *labels):
        for label in labels or list(self.gates):
            self.gates[label].set()

    def prompt(self, label, role="user"):
        messages = self.requests[label][-1]["messages"]
        said = [each["content"] for each in messages if each["role"] == role]
        return said[-1] if label == "planning" else "\n".join(said)

    def calls(self):
        return {label: len(requests) for label, requests in self.requests.items() if requests}

    @staticmethod
    def _task(key, *deps):
        return {"id": key, "description": f"Do {key}", "agent": "team-writer", "deps": deps}


class _Completions(BaseHTTPRequestHandler):
    def do_OPTIONS(self):
        self.answer(204)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        task = re.search(
            r"in which your task is (\S+)", "\n".join(each["content"] for each in request["messages"])
        )
        label = task[1] if task else "planning" if request["messages"][0]["role"] == "system" else "test"
        script = self.server.script[label]
        reply = script.pop(0) if script else {"output": f"Done {label}"}
        self.server.keys.append(self.headers["Authorization"])
        self.server.requests[label].append(request)
        if label in self.server.gates:
            self.server.gates[label].wait(60)
        with contextlib.suppress(ConnectionError):
            if callable(reply):
                reply(self)
            elif isinstance(reply, int):
                self.answer(reply, '{"error": {"message": "Out of order"}}')
            else:
                self.stream(reply if isinstance(reply, str) else json.dumps(reply))

    def stream(self, text, finish="stop"):
        pieces = [{"delta": {"content": text[at : at + 40]}} for at in range(0, len(text), 40)]
        choices = [*pieces, {"delta": {}, "finish_reason": finish}]
        self.answer(200, "".join(f"data: {json.dumps({'choices': [each]})}\n\n" for each in choices))

    def answer(self, status, body="", headers=()):
        self.send_response(status)
        allowing = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*"}
        allowing["Access-Control-Allow-Headers"] = "authorization, content-type"
        for name, value in {**(allowing if self.server.allows_pages else {}), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    with server:
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    """The bundle's, below the host's root."""
    path = tmp_path / "www" / "tools" / "desk"
    write_files(path, bundle_files(Cargo().agents()))
    return path


@pytest.fixture
def host(folder):
    handler = functools.partial(_Files, directory=folder.parent.parent)
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), handler)) as server:
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def context(browser):
    """The test fails if a page throws, opens an alert or logs an error other than a refused request."""
    errors = []

    def note(message):
        if message.type == "error" and not re.search("Failed to load resource|CORS policy", message.text):
            errors.append(message.text)

    with browser.new_context() as opened:
        opened.set_default_timeout(60_000)
        opened.on("console", note)
        opened.on("weberror", lambda error: errors.append(str(error.error)))
        opened.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        yield opened
    assert errors == []


@pytest.fixture
def open_tab(context, host):
    def opened(address="/tools/desk/"):
        page = context.new_page()
        page.goto(address if ":" in address else host + address)
        return Terminal(page)

    return opened


@pytest.fixture
def terminal(open_tab):
    return open_tab()


@pytest.fixture
def endpoint():
    with serving(Endpoint()) as server:
        yield server
        server.release()


@pytest.fixture
def team(terminal, endpoint):
    """A terminal whose model is `endpoint`."""
    terminal(f"model endpoint {endpoint.url} small")
    return terminal
