"""From a run's events to AG-UI's. The two dialects differ mainly in how a run ends."""

import abc
import json
import time
from typing import Any
from uuid import uuid4

from copydesk import schemas
from copydesk.changesets.changes import SetStatus
from copydesk.runs.run import Event, Failure, Question, Run
from copydesk_web.agui.resuming import interrupt_id
from copydesk_web.api.messages import compact_text
from copydesk_web.documents import Json


def event(event_type: str, **fields: Any) -> Json:
    return _without_nulls(type=event_type, timestamp=time.time_ns() // 1_000_000, **fields)


class Narrator(abc.ABC):
    """Tells one run: RUN_STARTED first, and exactly one closing event last."""

    def __init__(self, thread_id: str, run_id: str) -> None:
        self._ids = {"threadId": thread_id, "runId": run_id}
        self._message_id = str(uuid4())
        self._has_spoken = False
        self._handed_over: list[str] = []

    def started(self) -> Json:
        return event("RUN_STARTED", **self._ids)

    def tell(self, happened: Event) -> list[Json]:
        data = happened.data
        match happened.type:
            case "text" if data["text"]:
                self._has_spoken = True
                return [
                    event(
                        "TEXT_MESSAGE_CHUNK", messageId=self._message_id, role="assistant", delta=data["text"]
                    )
                ]
            case "tool.call":
                self._handed_over += [data["id"]] if data.get("client") else []
                call = {
                    "toolCallId": data["id"],
                    "toolCallName": data["name"],
                    "delta": data["arguments"] or "{}",
                }
                return [event("TOOL_CALL_CHUNK", parentMessageId=self._message_id, **call)]
            case "tool.result":
                self._message_id = str(uuid4())
                result = {"toolCallId": data["id"], "content": self._result(data["text"]), "role": "tool"}
                return [event("TOOL_CALL_RESULT", messageId=str(uuid4()), **result)]
            case "retry":  # What was sent cannot be taken back, so the client is told which message is void.
                void, self._message_id = self._message_id, str(uuid4())
                return [event("CUSTOM", name="retry", value={"messageId": void, "message": data["message"]})]
            case "warning":
                return [event("CUSTOM", name="warning", value={"message": data["message"]})]
        return []

    def ended(self, run: Run, failure: Failure | None, set_status: SetStatus | None) -> list[Json]:
        if failure:
            return [self.failed(failure)]
        unsaid = (
            "" if self._has_spoken or self._handed_over or run.output is None else compact_text(run.output)
        )
        result = _without_nulls(
            runId=str(run.id),
            changeSetId=run.change_set_id and str(run.change_set_id),
            changeSetStatus=set_status,
        )
        return [
            *self.tell(Event("text", {"text": unsaid})),
            self._finished(result=result, **self._outcome(run)),
        ]

    @abc.abstractmethod
    def failed(self, failure: Failure) -> Json: ...

    @abc.abstractmethod
    def _outcome(self, run: Run) -> Json: ...

    def _result(self, text: str) -> str:
        return text

    def _finished(self, **fields: Any) -> Json:
        return event("RUN_FINISHED", **self._ids, **fields)


class CurrentNarrator(Narrator):
    def failed(self, failure: Failure) -> Json:
        if failure.code == "cancelled":
            return self._finished(outcome={"type": "cancelled"})
        return event("RUN_ERROR", message=failure.message, code=failure.code.upper())

    def _outcome(self, run: Run) -> Json:
        tokens = schemas.dump(run.usage)
        usage = [tokens | {"totalTokens": sum(tokens.values())}]
        if question := run.waiting:
            reason = "tool_call" if question.call else "input_required"
            interrupt = {"id": interrupt_id(run), "reason": reason, **_asked(question)}
            return {"outcome": {"type": "interrupt", "interrupts": [interrupt]}}
        outcome = _without_nulls(type="success", pendingToolCallIds=self._handed_over or None)
        return {"outcome": outcome, "usage": usage}


class UmbracoNarrator(Narrator):
    def failed(self, failure: Failure) -> Json:
        codes = {
            "not_found": "NOT_FOUND",
            "agent_not_active": "AGENT_NOT_ACTIVE",
            "cancelled": "EXECUTION_CANCELLED",
        }
        return event("RUN_ERROR", message=failure.message, code=codes.get(failure.code, "STREAMING_ERROR"))

    def _outcome(self, run: Run) -> Json:
        if question := run.waiting:
            details = {
                "reason": "human_approval" if question.call else "input_required",
                "payload": _asked(question),
            }
            return {"outcome": "interrupt", "interrupt": {"id": interrupt_id(run), **details}}
        if self._handed_over:
            return {
                "outcome": "interrupt",
                "interrupt": {"id": interrupt_id(run), "reason": "tool_execution"},
            }
        return {"outcome": "success"}

    def _result(self, text: str) -> str:
        """Its clients parse every result as JSON."""
        try:
            json.dumps(json.loads(text), allow_nan=False)
        except (ValueError, RecursionError):
            return json.dumps(text, ensure_ascii=False)
        return text


def _asked(question: Question) -> Json:
    choices = {"enum": question.choices} if question.choices else {}
    name, shape = (
        ("approved", {"type": "boolean"}) if question.call else ("answer", {"type": "string", **choices})
    )
    call = question.call
    return _without_nulls(
        message=question.text,
        toolCallId=call and call.id,
        responseSchema={"type": "object", "properties": {name: shape}, "required": [name]},
        metadata=call and {"tool": call.tool, "arguments": call.arguments},
    )


def _without_nulls(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
