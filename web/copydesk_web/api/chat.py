"""Running an agent or a prompt while the client waits. Replies have the shapes that Umbraco.AI gives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from flask import Response
from marshmallow.validate import Length

from copydesk import schemas
from copydesk.agents.history import last_question, mended
from copydesk.changesets.changes import SetStatus
from copydesk.errors import Forbidden
from copydesk.prompts.execution import FieldRequest, Option, options_in
from copydesk.runs.run import Event, Question, Run, RunRequest, RunStatus, Turn
from copydesk.values import json_object
from copydesk_web.api.live import LiveTurn, failure_of
from copydesk_web.api.messages import SentMessages, check_conversation, compact_text, read_messages
from copydesk_web.api.routing import Routes
from copydesk_web.api.streams import json_stream
from copydesk_web.context import actor, site
from copydesk_web.documents import Json, RunFailed

routes = Routes("chat", __name__, description="Running an agent or a prompt, and waiting.", scopes=("chat",))


@dataclass(frozen=True, kw_only=True)
class Chat:
    messages: SentMessages
    thread_id: Annotated[str, Length(max=200), "Turns of one thread share a pending change set."] = ""
    profile: Annotated[str | None, Length(1, 100), "One of your own, to use instead of the agent's."] = None


@dataclass(frozen=True, kw_only=True)
class Reply:
    response_id: Annotated[UUID, "The run's id."]
    agent_id: UUID
    created_at: datetime
    messages: list[dict[str, Any]]
    usage: dict[str, int]
    text: str
    status: RunStatus
    waiting: Annotated[Question | None, "Answer it at /runs/{id}/answer."]
    change_set_id: UUID | None
    change_set_status: SetStatus | None
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class PromptResult:
    content: str
    usage: dict[str, int]
    result_options: list[Option]
    run_id: UUID


@routes.on("POST", "/agents/<key>/run")
@routes.body(Chat)
@routes.gives(Reply)
def run(chat: Chat, key: str) -> Reply:
    """Run an agent on a conversation, and return its reply."""
    try:
        live = _begin(chat, key)
        live.finish()
        return _reply(live)
    except Forbidden as error:
        if error.code == "agent_not_active":  # As Umbraco.AI answers.
            raise RunFailed(error.message, code=error.code) from error
        raise


@routes.on("POST", "/agents/<key>/stream")
@routes.body(Chat)
@routes.streams()
def stream(chat: Chat, key: str) -> Response:
    """Stream an agent's reply as server-sent events. A failure ends them with `{error}`."""
    live = _begin(chat, key)
    return json_stream(_updates(live), live.close)


@routes.on("POST", "/prompts/<key>/execute")
@routes.body(FieldRequest)
@routes.gives(PromptResult)
def execute(wanted: FieldRequest, key: str) -> PromptResult:
    """Run a prompt on a field, and return the values that it suggests. Nothing is saved."""
    prompt, begin = site().prompts.prepare(actor(), key, wanted)
    done = LiveTurn(begin).finish()
    if done.waiting:
        site().runs.cancel(actor(), done.id)
        raise RunFailed(
            "The model called a tool that needs approval. Use an agent for this.", code="approval"
        )
    spent = done.usage
    return PromptResult(
        content=compact_text(done.output),
        usage=schemas.dump(spent) | {"totalTokens": spent.input_tokens + spent.output_tokens},
        result_options=options_in(done.output, prompt, wanted),
        run_id=done.id,
    )


def _begin(chat: Chat, key: str) -> LiveTurn:
    messages = mended(read_messages(chat.messages))
    check_conversation(messages)
    request = RunRequest(agent=key, prompt=last_question(messages), profile=chat.profile)
    return LiveTurn(
        lambda: site().turns.begin(actor(), request, Turn(messages=messages), thread=chat.thread_id)
    )


def _reply(live: LiveTurn) -> Reply:
    done = live.run
    text, spent = "" if done.output is None else compact_text(done.output), done.usage
    return Reply(
        response_id=done.id,
        agent_id=done.agent_id,
        created_at=done.created_at,
        messages=[_update(done, "assistant", {"$type": "text", "text": text})],
        usage={
            "inputTokenCount": spent.input_tokens,
            "outputTokenCount": spent.output_tokens,
            "totalTokenCount": spent.input_tokens + spent.output_tokens,
        },
        text=text,
        status=done.status,
        waiting=done.waiting,
        change_set_id=done.change_set_id,
        change_set_status=live.change_set_status,
        warnings=live.warnings,
    )


def _updates(live: LiveTurn) -> Iterator[list[Json]]:
    has_spoken = False
    for events in live.batches():
        has_spoken |= any(event.type == "text" for event in events)
        yield [update for event in events if (update := _translated(live.run, event))]
    if failure := failure_of(live.run):
        yield [{"error": failure.message, "code": failure.code}]
        return
    reply = schemas.dump(_reply(live))
    unsaid = [{"$type": "text", "text": reply["text"]}] if reply["text"] and not has_spoken else []
    last = _update(live.run, "assistant", *unsaid, {"$type": "usage", "details": reply["usage"]})
    outcome = ("status", "waiting", "changeSetId", "changeSetStatus", "warnings")
    yield [last | {key: reply[key] for key in outcome if reply[key]}]


def _translated(turn: Run, event: Event) -> Json | None:
    data = event.data
    match event.type:
        case "text":
            return _update(turn, "assistant", {"$type": "text", "text": data["text"]})
        case "tool.call":
            call = {"$type": "functionCall", "callId": data["id"], "name": data["name"]}
            return _update(turn, "assistant", call | {"arguments": json_object(data["arguments"])})
        case "tool.result":
            return _update(
                turn, "tool", {"$type": "functionResult", "callId": data["id"], "result": data["text"]}
            )
        case "retry":
            return _update(turn, "assistant") | {"restart": True}
    return None


def _update(turn: Run, role: str, *contents: Json) -> Json:
    return {
        "role": role,
        "authorName": turn.feature.alias,
        "responseId": str(turn.id),
        "contents": list(contents),
    }
