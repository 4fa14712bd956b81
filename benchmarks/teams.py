"""Compares a team's wall time with its critical path, on a stand-in model that sleeps for each task.

Usage: python benchmarks/teams.py
"""

import graphlib
import json
import random
import sys
import time
from datetime import datetime
from pathlib import Path
from typing import Any

from measuring import Site, new_site, report

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.model_server import ModelServer
from support.teaming import plan, task, task_in

RUNS = 5
Shape = dict[str, tuple[float, list[str]]]
"""For each task, its seconds and what it waits for."""


def layers(count: int, width: int) -> Shape:
    """Uneven tasks, each after two of the layer before. Running layer by layer would miss the target."""
    draw, shape = random.Random(9), Shape()
    for layer in range(count):
        before = [f"t{layer - 1}-{place}" for place in range(width)] if layer else []
        for place in range(width):
            shape[f"t{layer}-{place}"] = draw.uniform(0.2, 2), draw.sample(before, min(2, len(before)))
    return shape


SHAPES: dict[str, Shape] = {
    "A diamond of 4 tasks": {"a": (1, []), "b": (2, ["a"]), "c": (1, ["a"]), "d": (1, ["b", "c"])},
    "A chain of 10 tasks of 0.5 s": {f"t{n}": (0.5, [f"t{n - 1}"] if n else []) for n in range(10)},
    "30 uneven tasks, 6 abreast": layers(5, 6),
    "96 uneven tasks, 8 abreast": layers(12, 8),
}


def critical_path(shape: Shape) -> float:
    ends: dict[str, float] = {}
    for key in graphlib.TopologicalSorter({key: deps for key, (_, deps) in shape.items()}).static_order():
        ends[key] = shape[key][0] + max((ends[dep] for dep in shape[key][1]), default=0)
    return max(ends.values())


def wall_time(site: Site, server: ModelServer, shape: Shape) -> float:
    """From the request until the run's end is stored, so queueing and a planning that takes no time count."""

    def respond(request: dict[str, Any]) -> dict[str, str]:
        if key := task_in(each["content"] for each in request["messages"]):
            time.sleep(shape[key][0])
            return {"content": json.dumps({"output": "A sentence of the result. " * 80})}
        return {"content": json.dumps(plan(*(task(key, *deps) for key, (_, deps) in shape.items())))}

    server.respond, start = respond, time.time()
    started = site.api("POST", "/api/teams/start", {"goal": "Launch", "planOnly": False})
    while not (run := site.api("GET", f"runs/{started['jobId']}"))["finishedAt"]:
        time.sleep(0.25)
    assert run["status"] == "completed", run["error"]
    return datetime.fromisoformat(run["finishedAt"]).timestamp() - start


def main() -> int:
    with ModelServer() as server:
        variables = {"COPYDESK_MODEL_URL": server.url, "COPYDESK_MODEL": "m", "COPYDESK_EMBEDDINGS": "off"}
        with new_site(**variables) as site, site.serving():
            met = [
                report(
                    f"{name}, {critical_path(shape):.1f} s",
                    [wall_time(site, server, shape) / critical_path(shape) for _ in range(RUNS)],
                    "x",
                    1.2,
                )
                for name, shape in SHAPES.items()
            ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
