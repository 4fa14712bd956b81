"""Prometheus's view. Names with `site` are the same in every process, and the others are its own."""

import importlib.metadata
import itertools
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from copydesk.accounts.actor import Actor
from copydesk.monitoring import tally
from copydesk.monitoring.workload import Workload, read_workload
from copydesk.site import Site
from copydesk_web.api import streams

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_MODEL = ("provider", "model")
_COUNTERS: dict[tally.Counter, tuple[str, str, tuple[str, ...]]] = {
    "requests": ("http_requests", "Requests answered.", ("method", "route", "status")),
    "runs": ("run_attempts", "Attempts at runs, by the status that they left the run in.", ("status",)),
    "items": ("items", "Items of sweeps that have ended.", ("status",)),
    "model_calls": ("model_calls", "Model calls, by `succeeded` or an error's code.", (*_MODEL, "outcome")),
    "tokens": ("model_tokens", "Tokens of model calls.", (*_MODEL, "direction")),
    "cost": ("model_cost", "The cost of model calls, in the site's currency.", _MODEL),
    "tool_calls": ("tool_calls", "Tool calls of runs.", ("status",)),
    "logged": ("log_lines", "Warnings and errors logged.", ("level",)),
}
_FROM_THE_START: dict[tally.Counter, Sequence[str]] = {
    # Prometheus sees no increase in a series that begins at 1.
    "runs": ("completed", "failed", "cancelled", "waiting", "queued", "interrupted"),
    "items": ("done", "failed", "skipped"),
    "tool_calls": ("succeeded", "failed", "blocked", "cancelled"),
    "logged": ("warning", "error"),
}
_HISTOGRAMS: dict[tally.Histogram, tuple[str, str, tuple[str, ...]]] = {
    "request_seconds": ("http_request_duration_seconds", "Time to a request's end.", ("method", "route")),
    "model_seconds": ("model_call_duration_seconds", "Time to a model call's end.", _MODEL),
}


@dataclass(frozen=True)
class _Gathered(Collector):
    metrics: Sequence[Metric]

    def collect(self) -> Sequence[Metric]:
        return self.metrics


def exposition(site: Site, actor: Actor) -> bytes:
    workload = read_workload(site.database, actor, site.config.takeover_seconds)
    return generate_latest(_Gathered([*_of_site(workload), *_of_process(site), *_counted(), *_timed()]))


def _of_site(workload: Workload) -> Iterator[Metric]:
    left = workload.unfinished
    runs = dict.fromkeys(("queued", "running", "waiting"), 0) | left.runs
    yield _gauges("site_runs", "Runs that have not ended.", "status", runs)
    yield _gauge(
        "site_queue_wait_seconds", "The longest wait of a queued run.", workload.longest_wait_seconds
    )
    yield _gauge("site_workers", "Processes that carry out runs, and are alive.", workload.workers)
    yield _gauge("site_items_left", "Items that unfinished sweeps have yet to do.", left.items)
    yield _gauges("site_index_backlog", "Pages that wait to be indexed.", "index", left.backlog)
    yield _gauge("site_webhook_backlog", "Announcements that wait to be sent.", left.webhooks)


def _of_process(site: Site) -> Iterator[Metric]:
    yield _gauges("build_info", "The release.", "version", {importlib.metadata.version("copydesk"): 1})
    yield _gauge("draining", "1 once the process has been told to stop.", site.worker.is_draining)
    yield _gauge("open_streams", "Streams that are open.", streams.open_count())
    yield _gauge("max_streams", "Beyond so many, a stream is refused.", streams.MAX_STREAMS)
    yield _gauge("threads", "Python's threads.", threading.active_count())
    yield from ProcessCollector(registry=None).collect()


def _counted() -> Iterator[Metric]:
    for key, (name, meaning, labels) in _COUNTERS.items():
        family = CounterMetricFamily(f"copydesk_{name}", meaning, labels=labels)
        zeros: dict[tally.Labels, float] = {(each,): 0 for each in _FROM_THE_START.get(key, ())}
        for values, amount in sorted((zeros | tally.counts(key)).items()):
            family.add_metric(values, amount)
        yield family


def _timed() -> Iterator[Metric]:
    bounds = [*(str(float(each)) for each in tally.BOUNDS), "+Inf"]
    for key, (name, meaning, labels) in _HISTOGRAMS.items():
        family = HistogramMetricFamily(f"copydesk_{name}", meaning, labels=labels)
        for values, (*counts, seconds) in sorted(tally.timings(key).items()):
            family.add_metric(values, list(zip(bounds, itertools.accumulate(counts), strict=True)), seconds)
        yield family


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"copydesk_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"copydesk_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
