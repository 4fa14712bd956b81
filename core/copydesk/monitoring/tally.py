"""What this process has counted since it started. Counting needs no library, so a scrape alone loads one."""

import bisect
import threading
from typing import Literal

Counter = Literal["requests", "runs", "items", "model_calls", "tokens", "cost", "tool_calls", "logged"]
Histogram = Literal["request_seconds", "model_seconds"]
Labels = tuple[str, ...]

BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
MAX_SERIES = 5000
"""Beyond it, the labels of a new series all read `other`."""

_lock = threading.Lock()
_counts: dict[tuple[Counter, Labels], float] = {}
_timings: dict[tuple[Histogram, Labels], list[float]] = {}


def count(name: Counter, *labels: str, amount: float = 1) -> None:
    with _lock:
        if len(_counts) >= MAX_SERIES and (name, labels) not in _counts:
            labels = ("other",) * len(labels)
        _counts[name, labels] = _counts.get((name, labels), 0) + amount


def time_taken(name: Histogram, *labels: str, seconds: float) -> None:
    with _lock:
        if len(_timings) >= MAX_SERIES and (name, labels) not in _timings:
            labels = ("other",) * len(labels)
        row = _timings.get((name, labels)) or _timings.setdefault((name, labels), [0] * (len(BOUNDS) + 2))
        row[bisect.bisect_left(BOUNDS, seconds)] += 1
        row[-1] += seconds


def counts(name: Counter) -> dict[Labels, float]:
    with _lock:
        return {labels: amount for (each, labels), amount in _counts.items() if each == name}


def timings(name: Histogram) -> dict[Labels, list[float]]:
    """How many fell up to each bound and beyond the last, and then the sum of their seconds."""
    with _lock:
        return {labels: row.copy() for (each, labels), row in _timings.items() if each == name}
