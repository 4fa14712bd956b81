"""The models of search and of names. Each runs in a child process, which frees its memory when idle."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from typing import Any

import orjson

from copydesk import (
    EmbeddingModel,
    EmbeddingReply,
    ModelCall,
    ModelError,
    ModelSetup,
    NameModel,
    RankingModel,
)
from copydesk_plugins.embedded.encoder_files import (
    DEFAULT_EMBEDDER,
    DEFAULT_NAME_MODEL,
    DEFAULT_RERANKER,
    folder_of,
    manner_of,
)
from copydesk_plugins.embedded.model import Settings, default_threads

QUERY_IDLE_SECONDS = 300
INDEXING_IDLE_SECONDS = 15


class Child:
    """Starts when it is asked something. It answers one request at a time."""

    def __init__(self, name: str, setup: ModelSetup[Settings], threads: int, idle_seconds: float) -> None:
        self._name = name
        self._threads = threads
        self._settings = {"name": name, "cache": str(setup.cache), "threads": threads}
        self._idle_seconds = idle_seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._used_at = 0.0

    def ask(self, call: ModelCall, *request: Any) -> Any:
        while not self._lock.acquire(timeout=0.1):
            call.cancellation.check()
        try:
            answer = self._exchange(call, orjson.dumps(request))
        except BaseException:
            self._end()  # An answer that nobody read would pass for the next one.
            raise
        finally:
            self._used_at = time.monotonic()
            self._lock.release()
        if "error" in answer:
            raise ModelError(answer["error"], code="unavailable")
        return answer["result"]

    def stop(self) -> None:
        if process := self._process:
            process.kill()
        with self._lock:
            self._end()

    def _exchange(self, call: ModelCall, request: bytes) -> Any:
        if self._process is None or self._process.poll() is not None:
            self._end()
            self._process, request = self._start(), orjson.dumps(self._settings) + b"\n" + request
        process = self._process
        assert process.stdin
        assert process.stdout
        with (
            call.cancellation.interrupting(process.kill),
            contextlib.suppress(OSError, orjson.JSONDecodeError),
        ):
            process.stdin.write(request + b"\n")
            process.stdin.flush()
            for answer in map(orjson.loads, process.stdout):
                if "progress" not in answer:
                    return answer
                call.progress(*answer["progress"])
        call.cancellation.check()
        raise ModelError(
            f"The process of the model {self._name} stopped. Free some memory, or choose a smaller model.",
            code="interrupted",
            retryable=True,
        )

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "copydesk_plugins.embedded.encoder_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": str(self._threads)},
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )
        threading.Thread(target=self._end_when_idle, args=(process,), name="idle model", daemon=True).start()
        return process

    def _end_when_idle(self, process: subprocess.Popen[bytes]) -> None:
        while process.returncode is None:
            time.sleep(min(self._idle_seconds, 5))
            with self._lock:
                if process is self._process and time.monotonic() - self._used_at > self._idle_seconds:
                    self._end()

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()


class EmbeddedEmbeddings(EmbeddingModel):
    """Queries have a process to themselves, so that none waits for the indexer."""

    def __init__(self, setup: ModelSetup[Settings]) -> None:
        name = DEFAULT_EMBEDDER if setup.model_id == "default" else setup.model_id
        threads = setup.settings.threads or max(default_threads() - 1, 1)  # A core is left for requests.
        self._name, self._cache, self._dimensions = name, setup.cache, setup.dimensions
        self._for_passages = Child(name, setup, threads, INDEXING_IDLE_SECONDS)
        self._for_queries = Child(name, setup, min(threads, 2), QUERY_IDLE_SECONDS)

    def prepare(self, call: ModelCall) -> None:
        folder = folder_of(self._name, self._cache)
        if not folder.exists():
            self._for_passages.ask(call, "count", [])  # It downloads what it lacks.
        self.window = manner_of(self._name, folder).window

    def count_tokens(self, texts: Sequence[str], call: ModelCall) -> list[int]:
        return list(self._for_passages.ask(call, "count", list(texts)))

    def embed(self, texts: Sequence[str], call: ModelCall, *, as_queries: bool) -> EmbeddingReply:
        child = self._for_queries if as_queries else self._for_passages
        vectors = child.ask(call, "embed", list(texts), as_queries)
        return EmbeddingReply(vectors=[vector[: self._dimensions] for vector in vectors])

    def close(self) -> None:
        self._for_passages.stop()
        self._for_queries.stop()


class EmbeddedRanking(RankingModel):
    def __init__(self, setup: ModelSetup[Settings]) -> None:
        name = DEFAULT_RERANKER if setup.model_id == "default" else setup.model_id
        self._child = Child(name, setup, setup.settings.threads or default_threads(), QUERY_IDLE_SECONDS)

    def score(self, query: str, passages: Sequence[str], call: ModelCall) -> list[float]:
        return list(self._child.ask(call, "score", query, list(passages)))

    def close(self) -> None:
        self._child.stop()


class EmbeddedNames(NameModel):
    def __init__(self, setup: ModelSetup[Settings]) -> None:
        name = DEFAULT_NAME_MODEL if setup.model_id == "default" else setup.model_id
        # Threads that share their cores with requests spend most of their time waiting for each other.
        threads = setup.settings.threads or max(default_threads() // 2, 1)
        self._child = Child(name, setup, threads, QUERY_IDLE_SECONDS)
        self._has_loaded = False

    def prepare(self, call: ModelCall) -> None:
        if not self._has_loaded:
            self.find([], call)
            self._has_loaded = True

    def find(self, passages: Sequence[str], call: ModelCall) -> list[list[str]]:
        return list(self._child.ask(call, "names", list(passages)))

    def close(self) -> None:
        self._child.stop()
