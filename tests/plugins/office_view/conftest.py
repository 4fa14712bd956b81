import contextlib
import json
import threading

import pytest
from websockets.sync.client import connect
from werkzeug.serving import make_server

from copydesk import ToolContext, tool
from copydesk.accounts.token import NewToken


class Onlooker:
    """A client of the socket, which keeps the floor as the frames describe it."""

    def __init__(self, socket):
        self.socket, self.frames, self.employees = socket, [], {}
        self.next("snapshot")

    def send(self, kind, employee=None, **values):
        self.socket.send(json.dumps({"type": kind, "empId": employee and employee["empId"], **values}))

    def next(self, kind, **values):
        while not _fits(frame := self._take(), {"type": kind, **values}):
            pass
        return frame

    def find(self, **values):
        while not (found := [each for each in self.employees.values() if _fits(each, values)]):
            self._take()
        return found[0]

    def see_off(self, employee):
        while employee["empId"] in self.employees:
            self._take()

    def afresh(self):
        self.send("hello")
        return [each for each in self.next("snapshot")["employees"] if each["kind"] != "idle"]

    def _take(self):
        self.frames.append(frame := json.loads(self.socket.recv(60)))
        if frame["type"] == "snapshot":
            self.employees = {each["empId"]: each for each in frame["employees"]}
        elif frame["type"] == "spawn":
            self.employees[frame["empId"]] = dict(frame)
        elif frame["type"] == "closed":
            del self.employees[frame["empId"]]
        elif frame["type"] in ("assign", "running", "method"):
            self.employees[frame["empId"]] |= frame
        return frame


def _fits(frame, values):
    return all(frame.get(key) == value for key, value in values.items())


@pytest.fixture
def address(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield f"127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture
def look_on(site, address):
    with contextlib.ExitStack() as sockets:

        def open_for(username="admin", scopes=None):
            token = site.core.accounts.tokens.create(site.admin, NewToken(username=username, scopes=scopes))
            headers = {"Authorization": f"Bearer {token.secret}"}
            opened = connect(f"ws://{address}/ws/office", additional_headers=headers, proxy=None)
            onlooker = Onlooker(sockets.enter_context(opened))
            onlooker.token = token
            return onlooker

        yield open_for


@pytest.fixture
def gate(site):
    """Holds up whoever calls the tool `ponder`, until it is set or their run is stopped."""
    opened = threading.Event()

    @tool(scope="pondering")
    def ponder(context: ToolContext, topic: str) -> str:
        """Take a while."""
        while not opened.is_set():
            context.cancellation.sleep(0.02)
        return "Pondered."

    site.add_tools(ponder)
    site.add_agent("thinker", allowedToolScopeIds=["pondering"])
    yield opened
    opened.set()
