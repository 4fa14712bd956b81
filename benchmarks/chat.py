"""Streamed chats through Copydesk and through Agno, in turns, against one model that costs next to nothing.

python benchmarks/chat.py PYTHON

PYTHON needs: pip install 'agno[os]' openai sqlalchemy uvicorn uvloop httptools
"""

import argparse
import asyncio
import contextlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import psutil

from measuring import free_port, new_site, report

TOKENS = 200
ROUNDS, TURNS_IN_A_ROUND, CHATS_IN_A_TURN = 5, 5, 20
STREAMS, STREAM_SECONDS = 200, 10
HERE = Path(__file__).parent


@dataclass(frozen=True)
class Subject:
    name: str
    port: int
    process: psutil.Process
    request: Callable[[str], tuple[str, str]]
    """From a prompt, the head and the body."""

    def cpu_seconds(self) -> float:
        return sum(sum(each.cpu_times()[:2]) for each in self._family())

    def megabytes(self) -> float:
        return sum(each.memory_full_info().pss for each in self._family()) / 2**20

    def _family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


async def chat(subject: Subject, pause: float) -> float:
    """Over a new connection. Return the seconds to the first token."""
    head, body = subject.request(f"Pause {pause}")
    start, first, received = time.perf_counter(), 0.0, bytearray()
    reader, writer = await asyncio.open_connection("127.0.0.1", subject.port)
    writer.write(f"{head}\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
    while not received.endswith(b"\r\n0\r\n\r\n"):
        data = await reader.read(1 << 16)
        assert data, received
        received += data
        if not first and b"t1." in received:
            first = time.perf_counter() - start
    writer.close()
    assert f"t{TOKENS}.".encode() in received, received
    return first


async def one_by_one(*subjects: Subject) -> list[float]:
    """For each, milliseconds of processor time for a chat, and the median to its first token.

    They take short turns, so that a slow spell of the machine falls on all alike.
    """
    cpu, firsts = dict.fromkeys(subjects, 0.0), {subject: [] for subject in subjects}
    for subject in subjects * TURNS_IN_A_ROUND:
        before = subject.cpu_seconds()
        firsts[subject] += [await chat(subject, 0) for _ in range(CHATS_IN_A_TURN)]
        cpu[subject] += subject.cpu_seconds() - before
    return [
        seconds * 1000
        for subject, times in firsts.items()
        for seconds in (cpu[subject] / len(times), statistics.median(times))
    ]


async def all_at_once(subject: Subject) -> tuple[float, float]:
    """Seconds until the last has ended, and the peak of memory."""
    start, peak = time.perf_counter(), 0.0
    chats = asyncio.gather(*(chat(subject, STREAM_SECONDS / TOKENS) for _ in range(STREAMS)))
    while not (await asyncio.wait([chats], timeout=1))[0]:
        peak = max(peak, subject.megabytes())
    chats.result()
    return time.perf_counter() - start, peak


@contextlib.contextmanager
def listening(port: int, *command: object, **variables: str) -> Iterator[psutil.Process]:
    with subprocess.Popen([*map(str, command), str(port)], env=os.environ | variables, cwd=HERE) as process:
        try:
            while not any(each.laddr.port == port for each in psutil.Process(process.pid).net_connections()):
                assert process.poll() is None, f"{command} ended"
                time.sleep(0.1)
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


@contextlib.contextmanager
def subjects(peer_python: str) -> Iterator[tuple[Subject, Subject]]:
    model_port, peer_port = free_port(), free_port()
    url = f"http://127.0.0.1:{model_port}/v1"
    with (
        listening(model_port, sys.executable, "chat_model.py", TOKENS),
        new_site(COPYDESK_MODEL_URL=url, COPYDESK_MODEL="m", COPYDESK_EMBEDDINGS="off") as site,
        site.serving() as server,
        listening(peer_port, peer_python, "chat_peer.py", url, site.home / "peer.db") as peer,
    ):

        def ours(prompt: str) -> tuple[str, str]:
            body = {"model": "assistant", "stream": True, "messages": [{"role": "user", "content": prompt}]}
            head = f"POST /v1/chat/completions HTTP/1.1\r\nAuthorization: Bearer {site.token}"
            return head, json.dumps(body)

        def theirs(prompt: str) -> tuple[str, str]:
            head = "POST /agents/peer/runs HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded"
            return head, urlencode({"message": prompt, "stream": "true"})

        yield (
            Subject("Copydesk", site.port, psutil.Process(server.pid), ours),
            Subject("Agno", peer_port, peer, theirs),
        )


async def measure(ours: Subject, peer: Subject) -> bool:
    for subject in ours, peer:
        for _ in range(10):
            await chat(subject, 0)
    rounds = [await one_by_one(ours, peer) for _ in range(ROUNDS)]
    cpu, first, peer_cpu, peer_first = map(list, zip(*rounds, strict=True))
    (seconds, memory), (peer_seconds, peer_memory) = await all_at_once(ours), await all_at_once(peer)
    their_cpu, their_first = statistics.median(peer_cpu), statistics.median(peer_first)
    print(
        f"Agno: {their_cpu:.1f} ms for a chat, first token after {their_first:.1f} ms;"
        f" {STREAMS} at once in {peer_seconds:.1f} s and {peer_memory:.0f} MB"
    )
    return all(
        [
            report("processor time for a chat", cpu, "ms", round(their_cpu / 5, 1)),
            report("first token", first, "ms", round(their_first, 1)),
            report(f"{STREAMS} replies of {STREAM_SECONDS} s at once", [seconds], "s", 12.5),
            report("peak memory meanwhile", [memory], "MB", 200),
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    with subjects(parser.parse_args().python) as both:
        sys.exit(not asyncio.run(measure(*both)))
