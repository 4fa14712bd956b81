"""A stand-in for a team's model, and a user at the teams' routes."""

import json
import re
import threading
from collections import Counter
from uuid import UUID

from support.services import until


def task_in(texts):
    """The id of the task that a request's messages ask for, or None if they ask for a plan."""
    found = re.search(r"^# The plan, in which your task is (\S+)", "\n".join(texts), re.MULTILINE)
    return found and found[1]


def task(key, *deps, agent="team-writer", **more):
    return {"id": key, "description": f"Do {key}.", "agent": agent, "deps": list(deps), **more}


def plan(*tasks, **more):
    return {"high_level_goal": "Launch", "tasks": list(tasks), **more}


DIAMOND = plan(task("a"), task("b", "a"), task("c", "a", agent="team-designer"), task("d", "b", "c"))


class Players:
    """Answers planning from `plans`, and each task from `replies`: a value, a list of tries or a function."""

    def __init__(self):
        self.plans, self.replies, self.asked, self.calls = [DIAMOND], {}, {}, Counter()
        self._gates = {}

    def __call__(self, request):
        key = task_in(each.text for each in request.messages)
        self.asked[key] = request
        self.calls[key] += 1
        if key in self._gates:
            assert self._gates[key].wait(60)
        reply = self.replies.get(key, {"output": f"Result {key}"}) if key else self.plans
        if isinstance(reply, list):
            reply = reply[min(self.calls[key], len(reply)) - 1]
        reply = reply(request) if callable(reply) else reply
        return json.dumps(reply) if isinstance(reply, dict) else reply

    def hold(self, key):
        """The task's reply waits until the returned event is set."""
        self._gates[key] = threading.Event()
        return self._gates[key]

    def release(self):
        for gate in self._gates.values():
            gate.set()

    def read_by(self, key):
        return "\n".join(message.text for message in self.asked[key].messages)

    def system_of(self, key):
        return self.asked[key].messages[0].text


class Caller:
    """Sessions are the JSON that the routes give."""

    def __init__(self, site, app, username="admin", token=None):
        self.site, self.client = site, app.test_client()
        token = token or site.core.accounts.create_token(site.admin, username)
        self.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"

    def __call__(self, method, path, body=None, status=None):
        answer = self.client.open(f"/api/teams{path}", method=method, json=body)
        assert answer.status_code == status if status else answer.status_code < 300, answer.text
        return answer.get_json(silent=True)

    def start(self, goal="Launch the ferry", **brief):
        started = self("POST", "/start", {"goal": goal, "planOnly": False, "waitSeconds": 0, **brief})
        return {"id": started["jobId"]}

    def run(self, goal="Launch the ferry", **brief):
        return self.finish(self.start(goal, **brief))

    def finish(self, session):
        """Carry it out on this thread, until it ends or waits."""
        while (run := self.site.core.runs.get(self.site.admin, UUID(session["id"]))).status == "queued":
            self.site.finish(run)
        return self.read(session)

    def read(self, session):
        return self("GET", f"/runs/{session['id']}")

    def post(self, session, path="", status=None, **body):
        return self("POST", f"/runs/{session['id']}{path}", body, status)

    def control(self, session, command, status=None):
        return self.post(session, "/control", status, command=command)

    def file(self, session, name):
        answer = self.client.get(f"/api/teams/runs/{session['id']}/files/{name}")
        assert answer.status_code == 200, answer.text
        return answer.text

    def files(self, session):
        return [each["name"] for each in self("GET", f"/runs/{session['id']}/files")["items"]]

    def until(self, session, **expected):
        """Until these tasks have these statuses."""
        return until(lambda: expected.items() <= statuses(now := self.read(session)).items() and now)


def statuses(session):
    return {each["id"]: each["status"] for each in session["tasks"]}
