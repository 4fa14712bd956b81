"""Against a receiver on loopback, whose bodies are decoded as OTLP."""

import dataclasses
import sys

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from copydesk import InvalidInput, ModelError, Unavailable
from copydesk.audit.entries import AuditEntry
from copydesk.monitoring import observing, tracing
from copydesk.testing import call
from support.receiver import Receiver

TRACE, CALLER = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"


@pytest.fixture
def receiver():
    with Receiver() as opened:
        yield opened


@pytest.fixture
def sending(site, receiver):
    def configure(**settings):
        settings.setdefault("otlp_endpoint", receiver.url)
        return tracing.sending(dataclasses.replace(site.core.config, **settings))

    return configure


def spans_of(receiver):
    return [
        span
        for each in receiver.calls
        for resource in ExportTraceServiceRequest.FromString(each.body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


@pytest.mark.parametrize("is_streamed", [False, True])
def test_a_chat_is_one_trace_without_content(site, client_for, receiver, sending, is_streamed):
    site.add_page("/embargoed", title="embargoed")
    site.model.script(call("get_content", path="/embargoed"), call("embargoed"), "embargoed")
    body = {
        "model": "assistant",
        "messages": [{"role": "user", "content": "embargoed"}],
        "stream": is_streamed,
    }
    client = client_for("admin")
    with sending(otlp_headers=("X-Key=a=b",)):
        headers = {"traceparent": f"00-{TRACE}-{CALLER}-01"}
        with client.post("/v1/chat/completions", json=body, headers=headers) as answer:
            assert "embargoed" in answer.text
        client.get("/health/live")

    *calls, run, request = spans = spans_of(receiver)
    assert [span.name for span in spans] == [
        *("chat script", "execute_tool get_content", "chat script", "execute_tool other", "chat script"),
        *("invoke_agent assistant", "POST /v1/chat/completions"),
    ]
    assert {span.trace_id.hex() for span in spans} == {TRACE}
    assert (request.parent_span_id.hex(), run.parent_span_id) == (CALLER, request.span_id)
    assert {span.parent_span_id for span in calls} == {run.span_id}
    first = site.audited("model")[0]
    assert attributes(calls[0]) == {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "scripted",
        "gen_ai.request.model": "script",
        "gen_ai.usage.input_tokens": first.input_tokens,
        "gen_ai.usage.output_tokens": first.output_tokens,
        "copydesk.run.id": str(first.run_id),
        "copydesk.audit.id": str(first.id),
    }
    assert attributes(request)["http.response.status_code"] == 200
    assert {(each.path, each.headers["x-key"]) for each in receiver.calls} == {("/hook/v1/traces", "a=b")}
    assert not any(b"embargoed" in each.body for each in receiver.calls)


def test_a_failure_is_marked_by_its_code_and_another_worker_joins_the_trace(site, receiver, sending):
    def refuse(request):
        raise ModelError("embargoed", code="unauthorized")

    site.model.respond(refuse)
    started = site.start("assistant", "Hi")
    with sending():
        site.finish(started)
    with site.core.database.read() as uow:
        claimed = uow.runs.get(started.id)
    with sending():  # A new tracer, which has never seen the run's span.
        observing.call_ended(
            AuditEntry(kind="tool", action="t", user_id=site.admin.id, user_name=""), claimed, ()
        )
    model, run, elsewhere = spans_of(receiver)
    assert [(attributes(each)["error.type"], each.status.code) for each in (model, run)] == [
        ("unauthorized", 2)
    ] * 2
    assert (elsewhere.trace_id, elsewhere.parent_span_id, run.parent_span_id) == (
        run.trace_id,
        run.span_id,
        b"",
    )
    assert not any(b"embargoed" in each.body for each in receiver.calls)


def test_nothing_is_sent_unless_it_is_asked_for(site, receiver, sending, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.url)
    site.model.respond(lambda request: "Hello")
    for settings in {"otlp_endpoint": ""}, {"trace_percent": 0}:
        with sending(**settings):
            assert site.run("assistant", "Hi")["status"] == "completed"
    assert receiver.calls == []


def test_what_is_wrong_or_missing_is_named_at_the_start(sending, monkeypatch):
    with pytest.raises(InvalidInput, match="such as http"), sending(otlp_endpoint="collector:4318"):
        pass
    with pytest.raises(InvalidInput, match="NAME=VALUE"), sending(otlp_headers=("key",)):
        pass
    monkeypatch.setitem(sys.modules, "opentelemetry.sdk.trace", None)
    with pytest.raises(Unavailable, match="extra `otel`"), sending():
        pass
