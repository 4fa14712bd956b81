"""What runs tell the log, the tally and the traces. Never pass on a prompt, a path or an error's message."""

import contextlib
import logging
import time
from collections.abc import Callable, Container, Iterator

from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.monitoring import tally, tracing
from copydesk.runs.run import Run, StepStatus

log = logging.getLogger("copydesk.runs")


@contextlib.contextmanager
def attempt(run: Run, ended_as: Callable[[], Run | None]) -> Iterator[None]:
    """Around one attempt. `ended_as` gives None if a cancel or another process has taken the run from it."""
    facts = {"run_id": str(run.id), "user_id": str(run.user_id), "agent": run.feature.alias}
    began, tracer = time.monotonic(), tracing.tracer()
    span = tracer.begin_run(run) if tracer else None
    log.info("A run has started.", extra={"facts": facts | {"attempt": run.claims}})
    try:
        yield
    finally:
        ended = ended_as()
        status = ended.status.value if ended else "interrupted"
        code = ended.error.code if ended and ended.error else None
        tally.count("runs", status)
        outcome = {"status": status, "error": code, "seconds": round(time.monotonic() - began, 3)}
        log.info("A run has stopped.", extra={"facts": facts | outcome})
        if tracer and span:
            tracer.end_run(span, run, status, code)


def item_ended(status: StepStatus) -> None:
    tally.count("items", status.value)


def call_ended(call: AuditEntry, run: Run, tools: Container[str]) -> None:
    """A call of a model or a tool. `tools` has the ids of those that are installed."""
    outcome = call.error_category or call.status.lower()
    if call.kind == "model":
        model = call.provider_id or "", call.model_id or ""
        tally.count("model_calls", *model, outcome)
        tally.count("tokens", *model, "input", amount=call.input_tokens)
        tally.count("tokens", *model, "output", amount=call.output_tokens)
        tally.count("cost", *model, amount=call.cost)
        tally.time_taken("model_seconds", *model, seconds=call.duration_ms / 1000)
        name = call.model_id or ""
    else:
        # A model may make up a tool's name, out of anything that it has read.
        name = call.action if call.action in tools or call.status is AuditStatus.SUCCEEDED else "other"
        tally.count("tool_calls", call.status.lower())
    if tracer := tracing.tracer():
        tracer.record_call(call, run, name)
