"""The tools that list agents and run one."""

import time
from typing import Annotated, Any

import mcp_types as types
from pydantic import BaseModel, ConfigDict, Field

from copydesk.agents.access import Place
from copydesk.audit.queries import AuditQuery
from copydesk.cancellation import Cancellation
from copydesk.conversations.conversation import Attachment
from copydesk.errors import CopydeskError
from copydesk.inquiries.inquiry import Answer, Inquiry
from copydesk.providers.chat import Message
from copydesk.runs.run import Turn
from copydesk_web.api.live import failure_of
from copydesk_web.chat_api.parameters import file_id
from copydesk_web.mcp.caller import Caller, data, result

Name = Annotated[str | None, Field(max_length=100)]


class RunArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt: Annotated[
        str, Field(max_length=1_000_000, pattern=r"\S", description="What the agent should do.")
    ]
    model: Annotated[Name, Field(description="An alias from list_agents. The default is assistant.")] = None
    llm_provider: Annotated[Name, Field(description="A profile to use instead of the agent's.")] = None
    max_iterations: Annotated[
        int | None, Field(ge=1, le=200, description="The most model calls, within the agent's own limit.")
    ] = None
    session_id: Annotated[Name, Field(description="From an earlier result, to go on from there.")] = None


def list_agents(caller: Caller, _: Any, cancellation: Cancellation) -> types.CallToolResult:
    agents = [
        {"model": each.alias, "name": each.name, "description": each.body.description}
        for each in caller.site.agents.offered(caller.actor, Place())
    ]
    return data({"agents": agents})


def agent_run(caller: Caller, given: RunArguments, cancellation: Cancellation) -> types.CallToolResult:
    inquiries, began = caller.site.inquiries, time.monotonic()
    inquiry = Inquiry(
        agent=given.model or "assistant",
        turn=Turn(messages=[Message("user", given.prompt)], max_steps=given.max_iterations),
        session_id=given.session_id or None,
        begins_session=True,
        profile=given.llm_provider or None,
    )
    try:
        accepted = inquiries.accept(caller.actor, inquiry)
    except CopydeskError as error:
        return result(error.message, _facts(error.code, began, session_id=given.session_id), failed=True)
    answer = inquiries.answer(accepted, caller.links, cancellation)
    run, failure = answer.run, failure_of(answer.run)
    facts = _facts(
        failure.code if failure else str(run.status),
        began,
        iterations=_model_calls(caller, answer),
        session_id=answer.session_id,
        attachments=[_attachment(caller, file) for file in answer.files],
        text="\n\n".join(filter(None, [answer.text, failure.message if failure else None])),
        warnings=list(answer.warnings),
        run_id=str(run.id),
        review_url=caller.links.review(run) if answer.change_set_status else None,
    )
    told = result(facts["text"], facts, failed=failure is not None)
    # Some clients show their model only the content, and others only the structured part.
    asides = [
        *(f"Warning: {warning}" for warning in answer.warnings),
        *([f"session_id: {answer.session_id}"] if answer.session_id else []),
    ]
    if asides:
        told.content.append(types.TextContent(text="\n".join(asides)))
    return told


def _facts(code: str, began: float, **known: Any) -> dict[str, Any]:
    return {
        "success": code == "completed",
        "code": code,
        "iterations": 0,
        "elapsed_ms": round((time.monotonic() - began) * 1000),
        "attachments": [],
        **known,
    }


def _model_calls(caller: Caller, answer: Answer) -> int:
    with caller.site.database.read() as uow:
        return uow.audit.listing(AuditQuery(run_id=answer.run.id, action="model.chat"), 0, 0).total


def _attachment(caller: Caller, attachment: Attachment) -> dict[str, Any]:
    key, file = file_id(attachment.id), attachment.file
    url = caller.links.file(attachment.id)
    return {"id": key, "name": file.name, "mime_type": file.media_type, "bytes": file.size, "url": url}
