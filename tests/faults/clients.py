"""People and scripts that keep working whatever happens. Each piece of work has a mark of its own."""

import contextlib
import functools
import itertools
import json
import random
import threading
import time
import traceback

from faults.api import PATIENCE_SECONDS, Api, Unanswered
from faults.ledger import Write
from faults.outside import AGENTS_END, TIMEOUT_SECONDS, order

FOLDERS = {"/reviewed": 8, "/brief": 3, "/unreviewed": 4, "/chat": 1}
"""How many pages each has."""
PEOPLES_END = "(end of people)"
BODY = f"Agents wrote {AGENTS_END}\n\nA line that nobody touches.\n\nPeople wrote {PEOPLES_END}\n"
FINAL = ("completed", "failed", "cancelled")
DEPLOYED = 4


def paths_in(folder):
    return [f"{folder}/{number}" for number in range(FOLDERS[folder])]


def furnish(api):
    for path in itertools.chain(*map(paths_in, FOLDERS)):
        api.ask("POST", "content", {"path": path, "fields": {"body": BODY}})
    for alias, scope in ("stamper", "content-write"), ("hasty", "content-write"), ("postman", "post"):
        config = {"$type": "standard", "allowedToolScopeIds": [scope]}
        api.ask(
            "POST",
            "agents",
            {"alias": alias, "name": alias, "config": config, "applyAtOnce": alias == "hasty"},
        )
    profile = api.read("profiles/default")
    profile["settings"] = {"$type": "chat", "timeoutSeconds": TIMEOUT_SECONDS}
    api.ask("PUT", "profiles/default", profile)


def edition(mark):
    """The names of the agents that one deploy brings, by alias. It changes, creates and deletes some."""
    return {f"deployed-{each}": mark for each in (*range(DEPLOYED), mark)}


def deployed(api):
    """From one reading of the database."""
    agents = api.read_all("agents?filter=deployed-")
    return {agent["alias"]: agent["name"] for agent in agents}


class Client:
    def __init__(self, name, seed, fleet, ledger):
        self.dice, self.ledger = random.Random(f"{seed} {name}"), ledger
        self.api = Api(fleet, ledger, random.Random(f"{seed} {name}'s servers"))
        self.marks = (f"{name}{number}" for number in itertools.count(1))

    def sweep(self, folder, agent="stamper"):
        mark = next(self.marks)
        wanted = {
            "agent": agent,
            "prompt": order(mark, "{{path}}"),
            "each": [f"under:{folder}"],
            "concurrency": 3,
        }
        if not (run := self.api.write("start", mark, "runs", wanted)):
            return
        with self.ledger.doing("sweep"):
            if self.dice.random() < 0.15:
                time.sleep(self.dice.uniform(0, 1.5))
                self._note(self.api.write("cancel", mark, f"runs/{run['id']}/cancel"))
            run = self._follow(run["id"])
        if run["changeSetId"] and agent == "stamper":
            decisions = self.dice.choice([["apply"], ["apply", "undo"], ["apply", "undo"], ["reject"]])
            for status, verb in zip(("pending", "applied"), decisions, strict=False):
                self._decide(run["changeSetId"], status, verb)

    def edit(self):
        mark, path = next(self.marks), self.dice.choice(paths_in(self.dice.choice(list(FOLDERS))))
        [page] = self.api.read(f"content?path={path}")["items"]
        body = page["fields"]["body"].replace(PEOPLES_END, f"{mark} {PEOPLES_END}")
        edit = {"version": page["version"], "fields": {"body": body}}
        self.api.write("edit", mark, f"content/{page['id']}", edit, "PATCH", may_conflict=True)

    def chat(self):
        write = Write("chat", next(self.marks))
        turn = {"messages": [{"role": "user", "content": order(write.subject, "/chat/0")}]}
        self.api.read("me")
        self.ledger.writes.append(write)
        with contextlib.suppress(Unanswered), self.ledger.doing("chat"):
            for update in self.api.stream("POST", "agents/stamper/stream", turn):
                if "responseId" in update:
                    write.answer = {"id": update["responseId"]}
                    self._note(write.answer | {"status": update.get("status")})

    def post(self):
        mark, verb = next(self.marks), self.dice.choice(["approve"] * 4 + ["deny"])
        if run := self.api.write("start", mark, "runs", {"agent": "postman", "prompt": order(mark)}):
            while (run := self._follow(run["id"]))["status"] == "waiting":
                answer = {"answer": verb, "name": run["waiting"]["name"]}
                self.api.write(verb, mark, f"runs/{run['id']}/answer", answer, may_conflict=True)

    def deploy(self):
        mark, config = next(self.marks), {"$type": "standard"}
        files = {
            f"agent.{alias}.json": json.dumps(
                {"formatVersion": 1, "kind": "agent", "alias": alias, "name": name, "config": config}
            )
            for alias, name in edition(mark).items()
        }
        is_done = self.api.write(
            "deploy", mark, "deploy/apply", {"files": files, "prune": True, "message": mark}
        )
        self.ledger.editions.append(deployed(self.api))
        if is_done and self.dice.random() < 0.4:
            self.api.write("rollback", mark, "deploy/rollback")
            self.ledger.editions.append(deployed(self.api))

    def _follow(self, run_id):
        """Until it ends or waits, taking the stream up where it broke off."""
        events, deadline = self.ledger.events[run_id], time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with contextlib.suppress(Unanswered):
                headers = {"Last-Event-ID": str(events[-1]["number"] if events else 0)}
                for event in self.api.stream("GET", f"runs/{run_id}/events", headers=headers, until=deadline):
                    events.append(event)  # One by one, since those before a break count.
            run = self.api.read(f"runs/{run_id}")
            if run["status"] not in ("queued", "running"):
                self._note(run)
                return run
            time.sleep(0.2)
        raise TimeoutError(f"The run {run_id} has not ended in {PATIENCE_SECONDS} s.")

    def _decide(self, set_id, status, verb):
        """Only a repeat may be refused, since the first try can still land."""
        for attempt in range(100):
            if self.api.read(f"change-sets/{set_id}")["status"] != status:
                return
            if self.api.write(verb, set_id, f"change-sets/{set_id}/{verb}", may_conflict=attempt > 0):
                return
            time.sleep(0.3)
        raise TimeoutError(f"The change set {set_id} is still {status}.")

    def _note(self, run):
        if run and run["status"] in FINAL:
            self.ledger.endings.append((run["id"], run["status"]))


# A client's name, what it does again and again, and its longest pause in seconds.
STAFF = [
    ("sweep", functools.partial(Client.sweep, folder="/reviewed"), 1),
    ("brief", functools.partial(Client.sweep, folder="/brief"), 1),
    ("hasty", functools.partial(Client.sweep, folder="/unreviewed", agent="hasty"), 4),
    ("edit", Client.edit, 1),
    ("chat", Client.chat, 2),
    ("letter", Client.post, 2),
    ("deploy", Client.deploy, 2),
]


@contextlib.contextmanager
def working(seed, fleet, ledger):
    """Each finishes the work in hand before this ends."""
    stopping = threading.Event()

    def keep_on(name, work, pause):
        client = Client(name, seed, fleet, ledger)
        try:
            while True:
                work(client)
                if stopping.wait(client.dice.uniform(0, pause)):
                    return
        except Exception:
            ledger.surprises.append(f"The client {name!r} gave up. {traceback.format_exc(limit=-1)}")

    threads = [threading.Thread(target=keep_on, args=each, daemon=True) for each in STAFF]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
    for thread in threads:
        thread.join()
