"""Reading the whole site through its API, once it has come to rest."""

import json
import time
from dataclasses import dataclass

from faults.api import PATIENCE_SECONDS
from faults.clients import FINAL, deployed


@dataclass
class Survey:
    runs: list
    """Each with its `mark`, `events`, `finished` items and `sets`, and each of those with its `changes`."""
    pages: list
    deployments: list
    deployed: dict


def settle(api):
    """Wait for the runs that have lost their client. Nobody will answer those that ask."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        unended = [
            run
            for status in ("queued", "running", "waiting")
            for run in api.read_all(f"runs?status={status}")
        ]
        if not unended and all(run["status"] in FINAL for run in api.read_all("runs")):
            return
        for run in unended:
            if run["status"] == "waiting":
                answer = {"answer": "deny", "name": run["waiting"]["name"]}
                api.write("deny", _mark(run), f"runs/{run['id']}/answer", answer)
        time.sleep(0.3)


def survey(api):
    runs = {run["id"]: run | {"mark": _mark(run), "sets": []} for run in api.read_all("runs")}
    for run in runs.values():
        path, is_final = f"runs/{run['id']}", run["status"] in FINAL
        run["output"] = api.read(path)["output"]
        run["finished"] = api.read_all(f"{path}/items")
        run["events"] = (
            api.patiently(lambda path=path: list(api.stream("GET", f"{path}/events"))) if is_final else []
        )
    for each in api.read_all("change-sets"):
        runs[each["runId"]]["sets"].append(
            each | {"changes": api.read_all(f"change-sets/{each['id']}/changes")}
        )
    return Survey(list(runs.values()), api.read_all("content"), api.read_all("deploy/history"), deployed(api))


def _mark(run):
    return json.loads(run["request"]["prompt"])["mark"]
