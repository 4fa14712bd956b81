"""A client behind a load balancer: each request goes to any server that is up."""

import contextlib
import json
import math
import time

import urllib3

from faults.ledger import Write

PATIENCE_SECONDS = 180


class Unanswered(Exception):
    """The server or its database is away. What was asked may or may not have happened."""


class Api:
    def __init__(self, fleet, ledger, dice):
        self._fleet, self._ledger, self._dice = fleet, ledger, dice
        self._pool = urllib3.PoolManager(retries=False, timeout=60)

    def read(self, path):
        return self.patiently(lambda: self.ask("GET", path))

    def read_all(self, path):
        return self.read(f"{path}{'&' if '?' in path else '?'}take=10000")["items"]

    def patiently(self, attempt):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with contextlib.suppress(Unanswered):
                return attempt()
            time.sleep(0.2)
        raise TimeoutError(f"The site has not answered for {PATIENCE_SECONDS} s.")

    def write(self, verb, subject, path, body=None, method="POST", may_conflict=False):
        """Try once, and note it in the ledger. Return the answer, or None if there is none."""
        server, write = self.patiently(self._server), Write(verb, subject)
        self._ledger.writes.append(write)
        with contextlib.suppress(Unanswered), self._ledger.doing(verb, server):
            write.answer = self.ask(method, path, body or {}, server, may_conflict)
        return write.answer

    def ask(self, method, path, body=None, server=None, may_conflict=False):
        with self._opened(method, path, body, server, may_conflict=may_conflict) as answer:
            return None if answer.status == 409 else json.loads(answer.data or "null")

    def stream(self, method, path, body=None, headers=None, until=math.inf):
        """Each server-sent event's data, with its id as `number`."""
        with self._opened(method, path, body, None, headers=headers) as answer:
            rest = b""
            for chunk in answer.stream():
                if time.monotonic() > until:
                    raise Unanswered
                *blocks, rest = (rest + chunk).split(b"\n\n")
                for block in blocks:
                    lines = dict(line.partition(": ")[::2] for line in block.decode().splitlines())
                    if "data" in lines:
                        yield json.loads(lines["data"]) | {"number": int(lines.get("id", 0))}

    def _server(self):
        if up := [server for server in self._fleet.servers if server.is_up]:
            return self._dice.choice(up)
        raise Unanswered

    @contextlib.contextmanager
    def _opened(self, method, path, body, server, *, headers=None, may_conflict=False):
        url = f"http://127.0.0.1:{(server or self._server()).port}/api/v1/{path}"
        headers = {"Authorization": f"Bearer {self._fleet.token}", "Connection": "close", **(headers or {})}
        try:
            with self._pool.request(method, url, json=body, headers=headers, preload_content=False) as answer:
                self._ledger.statuses[answer.status] += 1
                if answer.status == 503:
                    raise Unanswered
                if answer.status >= 300 and not (may_conflict and answer.status == 409):
                    self._ledger.surprises.append(f"{method} {path} got {answer.status}: {answer.data[:400]}")
                    raise Unanswered
                yield answer
        except urllib3.exceptions.HTTPError as error:
            raise Unanswered from error
