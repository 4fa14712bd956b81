"""Spans in OpenTelemetry's conventions for HTTP and generative AI, without any that hold content."""

import hashlib
import importlib.metadata
import os
import socket
import threading
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import TraceIdRatioBased
from opentelemetry.trace import NonRecordingSpan, Span, SpanContext, SpanKind, StatusCode, set_span_in_context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.config import Config
from copydesk.monitoring.asking import current_request
from copydesk.runs.run import Run

SENDING_SECONDS = 5
_PATH = "/v1/traces"
_PROVIDERS = {"azure-openai": "azure.ai.openai", "gemini": "gcp.gemini"}


class _Ids(RandomIdGenerator, threading.local):
    """Random, unless the thread has chosen those of its next span."""

    chosen: SpanContext | None = None

    def generate_trace_id(self) -> int:
        return self.chosen.trace_id if self.chosen else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return self.chosen.span_id if self.chosen else super().generate_span_id()


class Tracer:
    def __init__(self, config: Config) -> None:
        version = importlib.metadata.version("copydesk")
        about = {
            "service.name": os.environ.get("OTEL_SERVICE_NAME") or f"copydesk{'-dev' * config.dev}",
            "service.version": version,
            "service.instance.id": f"{socket.gethostname()}:{os.getpid()}",
            "deployment.environment.name": config.environment,
        }
        exporter = OTLPSpanExporter(
            endpoint=config.otlp_endpoint.rstrip("/").removesuffix(_PATH) + _PATH,
            headers=dict(each.split("=", 1) for each in config.otlp_headers),
            timeout=SENDING_SECONDS,
        )
        self._ids = _Ids()
        # By the trace's id alone, so that every process decides alike.
        sampler = TraceIdRatioBased(config.trace_percent / 100)
        self._provider = TracerProvider(
            sampler, Resource.create(_given(about)), shutdown_on_exit=False, id_generator=self._ids
        )
        self._provider.add_span_processor(BatchSpanProcessor(exporter, max_queue_size=8192))
        self._tracer = self._provider.get_tracer("copydesk", version)
        self._runs: dict[tuple[UUID, int], Span] = {}

    def close(self) -> None:
        self._provider.shutdown()

    def begin_request(self, method: str, route: str | None, traceparent: str) -> Span:
        return self._tracer.start_span(
            f"{method} {route}" if route else method,
            TraceContextTextMapPropagator().extract({"traceparent": traceparent}, Context()),
            SpanKind.SERVER,
            _given({"http.request.method": method, "http.route": route}),
        )

    def end_request(self, span: Span, status: int, request_id: str) -> None:
        span.set_attributes({"http.response.status_code": status, "copydesk.request.id": request_id})
        _mark(span, str(status) if status >= 500 else None)
        span.end()

    def begin_run(self, run: Run) -> Span:
        """A chat's turn is part of its request's trace. Any other run has a trace of its own."""
        asking = current_request.get()
        about = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.id": str(run.feature.id),
            "gen_ai.agent.name": run.feature.alias,
            "gen_ai.conversation.id": str(run.conversation_id),
            "copydesk.run.id": str(run.id),
            "user.id": str(run.user_id),
        }
        parent = set_span_in_context(asking.span) if asking and asking.span else Context()
        self._ids.chosen = _place_of(run)
        try:
            span = self._tracer.start_span(f"invoke_agent {run.feature.alias}", parent, attributes=about)
        finally:
            self._ids.chosen = None
        self._runs[run.id, run.claims] = span
        return span

    def end_run(self, span: Span, run: Run, status: str, error_code: str | None) -> None:
        self._runs.pop((run.id, run.claims), None)
        span.set_attribute("copydesk.run.status", status)
        _mark(span, error_code)
        span.end()

    def record_call(self, call: AuditEntry, run: Run, name: str) -> None:
        """`name` is the model's or the tool's."""
        about: dict[str, Any]
        if call.kind == "model":
            operation, kind = "chat", SpanKind.CLIENT
            about = {
                "gen_ai.provider.name": _PROVIDERS.get(call.provider_id or "", call.provider_id),
                "gen_ai.request.model": name,
                "gen_ai.usage.input_tokens": call.input_tokens,
                "gen_ai.usage.output_tokens": call.output_tokens,
            }
        else:
            operation, kind, about = "execute_tool", SpanKind.INTERNAL, {"gen_ai.tool.name": name}
        about |= {"gen_ai.operation.name": operation, "copydesk.run.id": str(run.id)}
        about["copydesk.audit.id"] = str(call.id)
        parent = self._runs.get((run.id, run.claims)) or NonRecordingSpan(_place_of(run))
        began = int(call.start_time.timestamp() * 1e6) * 1000
        span = self._tracer.start_span(
            f"{operation} {name}", set_span_in_context(parent), kind, _given(about), start_time=began
        )
        _mark(span, None if call.status is AuditStatus.CANCELLED else call.error_category)
        span.end(began + call.duration_ms * 1_000_000)


def _place_of(run: Run) -> SpanContext:
    """Every worker can work it out, so the calls of a shared sweep meet in one trace."""
    trace_id = hashlib.blake2b(run.id.bytes, digest_size=16).digest()
    span_id = hashlib.blake2b(f"{run.id}/{run.claims}".encode(), digest_size=8).digest()
    return SpanContext(int.from_bytes(trace_id), int.from_bytes(span_id), is_remote=False)


def _mark(span: Span, error_type: str | None) -> None:
    if error_type:
        span.set_attribute("error.type", error_type)
        span.set_status(StatusCode.ERROR)


def _given(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value not in (None, "")}
