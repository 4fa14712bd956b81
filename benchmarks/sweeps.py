"""How near a sweep comes to the model's own time, and how its cost grows.

Usage: python benchmarks/sweeps.py [POSTGRESQL_URL] [--only NAME]

The URL names an empty database, and adds the figures for four workers. Each item reads as an agent's does:
a call that asks for an edit, the edit, and a call that ends it.
"""

import argparse
import contextlib
import json
import multiprocessing
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import psutil

from measuring import COPYDESK, Site, free_port, new_site, report, seconds

BODY = "The library lends tools to its members, who bring them back clean. " * 14 + "It opens on Monday.\n"


class _Model(BaseHTTPRequestHandler):
    """A prompt is the seconds that each call takes, and perhaps a page to edit."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        wait, _, path = next(each for each in messages if each["role"] == "user")["content"].partition(" ")
        time.sleep(float(wait))
        delta: dict[str, Any] = {"content": "Done."}
        if path and messages[-1]["role"] == "user":
            edit = json.dumps({"path": path, "old": "Monday", "new": "Friday"})
            call = {"index": 0, "id": "1", "function": {"name": "replace_text", "arguments": edit}}
            delta = {"tool_calls": [call]}
        chunk = json.dumps({"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]})
        body = f"data: {chunk}\n\ndata: [DONE]\n\n".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        with contextlib.suppress(ConnectionError):  # Its caller may have been cancelled or killed.
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _serve_model(port: int) -> None:
    ThreadingHTTPServer.request_queue_size = 256
    ThreadingHTTPServer(("127.0.0.1", port), _Model).serve_forever()


@contextlib.contextmanager
def site_of(pages: int, model_url: str, database_url: str = "") -> Iterator[Site]:
    settings = {"COPYDESK_MODEL_URL": model_url, "COPYDESK_MODEL": "m", "COPYDESK_EMBEDDINGS": "off"}
    with new_site(COPYDESK_DATABASE_URL=database_url, **settings) as site:
        folder = site.home.parent / "pages"
        for number in range(pages):
            file = folder / f"s{number % 100}" / f"p{number}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"---\ntitle: Page {number}\n---\n{BODY}")
        site.cli("content", "import", folder)
        site.cli("links", "check")  # It brings the index of links up to date, which is no part of a sweep.
        yield site


def begin(site: Site, wait: float, items: int, at_once: int) -> str:
    request = {"agent": "assistant", "prompt": f"{wait} {{{{path}}}}", "each": ["all"], "limit": items}
    return str(site.api("POST", "runs", request | {"concurrency": at_once})["id"])


def sweep(site: Site, wait: float, items: int, at_once: int = 32) -> tuple[float, Any]:
    start, run_id = time.perf_counter(), begin(site, wait, items, at_once)
    while (run := site.api("GET", f"runs/{run_id}"))["status"] in ("queued", "running"):
        time.sleep(0.1)
    assert (run["status"], run["items"]["done"]) == ("completed", items), run
    return time.perf_counter() - start, run


def peak_megabytes(server: subprocess.Popen[bytes]) -> float:
    """Of the process that does the work, as the kernel has kept it."""
    [worker] = psutil.Process(server.pid).children()
    with open(f"/proc/{worker.pid}/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


def slow_model(model_url: str) -> list[bool]:
    with site_of(320, model_url) as site, site.serving():
        ratios = [sweep(site, 1, 320)[0] / 20 for _ in range(3)]
    return [report("A model of 1 s, against the ideal", ratios, "x", 1.15)]


def instant_model(model_url: str) -> list[bool]:
    with site_of(10_000, model_url) as site, site.serving():
        small, run = sweep(site, 0, 10_000)
        applied, reads = apply_beside_a_reader(site, run["changeSetId"])
    print(f"10,000 items: {10_000 / small:.0f} a second")
    print(f"{len(reads)} reads during the apply: median {statistics.median(reads):.0f} ms")
    return [
        report("An item of 10,000", [small / 10], "ms", 20),
        report("Applying 10,000 changes", [applied], "s", 10),
        report("The slowest read meanwhile", [max(reads)], "ms", 1000),
    ]


def growth(model_url: str) -> list[bool]:
    costs = []
    for items in 10_000, 100_000:
        with site_of(items, model_url) as site, site.serving() as server:
            costs.append(sweep(site, 0, items)[0] / items * 1000)
            peak = peak_megabytes(server)
        print(f"{items:,} items: {costs[-1]:.2f} ms each, at most {peak:.0f} MB")
    return [
        report("An item of 100,000, against one of 10,000", [costs[1] / costs[0]], "x", 1.5),
        report("Memory for 100,000 items", [peak], "MB", 300),
    ]


def apply_beside_a_reader(site: Site, set_id: str) -> tuple[float, list[float]]:
    applying = threading.Thread(target=site.api, args=("POST", f"change-sets/{set_id}/apply"))
    start, reads = time.perf_counter(), []
    applying.start()
    while applying.is_alive():
        reads.append(seconds(lambda: site.api("GET", "content?path=/s1/p1")) * 1000)
        applying.join(0.05)
    applied = time.perf_counter() - start
    assert site.api("GET", f"change-sets/{set_id}")["status"] == "applied"
    return applied, reads


def fairness(model_url: str) -> list[bool]:
    """The large sweep's model is instant, so it takes all the processor that it can get."""
    chat = {"model": "assistant", "messages": [{"role": "user", "content": "0.5"}]}

    def both(site: Site) -> tuple[list[float], list[float]]:
        chats = [seconds(lambda: site.api("POST", "/v1/chat/completions", chat)) for _ in range(7)]
        return chats, [sweep(site, 0.5, 8, 4)[0] for _ in range(3)]

    with site_of(10_000, model_url) as site, site.serving():
        alone = both(site)
        large = begin(site, 0, 10_000, 32)
        time.sleep(2)
        beside = both(site)
        assert site.api("POST", f"runs/{large}/cancel")["status"] == "cancelled"
    print(f"Alone: a chat {statistics.median(alone[0]):.2f} s, 8 items {statistics.median(alone[1]):.2f} s")
    return [
        report("A chat beside a large sweep", beside[0], "s", 2 * statistics.median(alone[0])),
        report("8 items beside a large sweep", beside[1], "s", 2 * statistics.median(alone[1])),
    ]


def four_workers(model_url: str, database_url: str) -> list[bool]:
    with site_of(320, model_url, database_url) as site, site.serving(), contextlib.ExitStack() as stack:
        one = sweep(site, 1, 320, 8)[0]
        workers = []
        for _ in range(3):
            workers.append(subprocess.Popen([COPYDESK, "worker"], env=site.env, stderr=subprocess.PIPE))
            stack.callback(workers[-1].wait)
            stack.callback(workers[-1].terminate)
            assert any(b"Working for" in line for line in workers[-1].stderr or ())
        four = sweep(site, 1, 320, 8)[0]
        print(
            f"320 items, 8 at a time in each: one worker {one:.1f} s, four {four:.1f} s, {one / four:.2f} x"
        )
        instant = sweep(site, 0, 320, 8)[0]
        print(f"With an instant model, the four do {320 / instant:.0f} items a second")
        threading.Timer(3, workers[0].kill).start()
        taken_over = sweep(site, 2, 40, 8)[0] - 3
    return [
        report("Four workers' time, against one's", [four / one], "x", 1 / 3.5),
        report("From a kill to the sweep's end", [taken_over], "s", 30),
    ]


def main() -> int:
    parts = {each.__name__: each for each in (slow_model, instant_model, fairness, growth)}
    parser = argparse.ArgumentParser()
    parser.add_argument("database_url", nargs="?")
    parser.add_argument("--only", choices=[*parts, "four_workers"])
    given, port = parser.parse_args(), free_port()
    if given.database_url:
        parts["four_workers"] = lambda model_url: four_workers(model_url, given.database_url)
    multiprocessing.Process(target=_serve_model, args=(port,), daemon=True).start()
    chosen = [parts[given.only]] if given.only else parts.values()
    verdicts = [met for part in chosen for met in part(f"http://127.0.0.1:{port}/v1")]
    return not all(verdicts)


if __name__ == "__main__":
    sys.exit(main())
