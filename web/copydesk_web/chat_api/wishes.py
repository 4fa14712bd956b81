"""What both kinds of request say about tools, sampling and the form of the reply."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from copydesk.agents.output import check_output_schema
from copydesk.errors import InvalidInput
from copydesk.inquiries.inquiry import Inquiry
from copydesk.providers.chat import Message, Wishes
from copydesk.runs.run import Turn
from copydesk.tools.client import ClientTool
from copydesk_web.chat_api.errors import Refusal, bad
from copydesk_web.chat_api.parameters import Parameters, upload_id

MAX_TOOLS = 128
MAX_FILES = 10
_TOOL_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")

Details = Callable[[Parameters, str], Parameters]
"""Finds the details of an object of some type. Chat completions nest them under the type's name."""


def inquiry_of(
    body: Parameters,
    read_messages: Callable[[], Sequence[Message]],
    details: Details,
    *,
    limit: str,
    form: Parameters,
) -> Inquiry:
    """`limit` names the most tokens. The messages are read last, since their files take time."""
    client_tools, names = _tools(body, details)
    client_tools, must_call = _chosen(body, client_tools, details)
    # With a mere "required", as frameworks send to get a typed result, the agent may do its own work first.
    names_its_call = must_call and body.values["tool_choice"] != "required"
    wishes = Wishes(
        temperature=body.number("temperature", float, 0, 2),
        max_tokens=body.number(limit, int, 1, 10_000_000),
        top_p=body.number("top_p", float, 0, 1),
        stop=[text for text in body.texts("stop", 16) if text],
        seed=body.number("seed", int, -(2**63), 2**63 - 1),
        must_call=must_call,
        calls_one_at_a_time=body.optional("parallel_tool_calls", bool) is False,
        schema=_schema(form, details),
        keeps_words=bool(body.optional("stream", bool)),
    )
    return Inquiry(
        agent=body.required("model", str)[:200],
        turn=Turn(
            messages=list(read_messages()),
            client_tools=client_tools,
            only_tools=[] if names_its_call else names or None,
            wishes=wishes,
        ),
        session_id=body.optional("session_id", str) or None,
        profile=body.optional("llm_provider", str) or None,
        upload_ids=[upload_id(each) for each in body.texts("file_ids", MAX_FILES)],
    )


def refuse_unsupported(body: Parameters, *keys: str) -> None:
    """To ignore one of these would give an answer other than the one that was asked for."""
    for key in keys:
        if body.values.get(key) not in (None, False, []):
            raise Refusal(400, "unsupported_parameter", f"{key}: Is not supported. Leave it out.", param=key)


def _tools(body: Parameters, details: Details) -> tuple[list[ClientTool], list[str]]:
    """The client's own tools, and the names to which it narrows the agent's."""
    tools: dict[str, ClientTool] = {}
    names = []
    for number, value in enumerate(body.listed("tools", MAX_TOOLS)):
        if isinstance(value, str):
            names.append(value)
            continue
        entry = body.entry("tools", number)
        if entry.optional("type", str) not in (None, "function"):
            raise bad(entry.name("type"), "Must be function.")
        function = details(entry, "function")
        name = function.required("name", str)
        if not _TOOL_NAME.fullmatch(name) or name.casefold() in tools:
            raise bad(
                function.name("name"), "Needs 1 to 64 letters, digits or _.-, and no other tool may have it."
            )
        tools[name.casefold()] = ClientTool(
            id=name,
            description=function.optional("description", str) or "",
            parameters=function.optional("parameters", dict) or {"type": "object", "properties": {}},
            scope="client",
            needs_grant=False,
        )
    return list(tools.values()), names


def _chosen(body: Parameters, tools: list[ClientTool], details: Details) -> tuple[list[ClientTool], bool]:
    """Those that `tool_choice` leaves, and whether one must be called."""
    choice = body.values.get("tool_choice")
    if choice in (None, "auto", "none"):
        return ([] if choice == "none" else tools), False
    if choice == "required":
        names, must_call = {tool.id for tool in tools}, True
    elif isinstance(choice, dict):
        names, must_call = _named(body.nested("tool_choice"), details)
    else:
        raise bad("tool_choice", "Must be auto, none, required, a function or allowed_tools.")
    chosen = [tool for tool in tools if tool.id in names]
    if len(chosen) < len(names) or (must_call and not chosen):
        raise bad("tool_choice", "It asks for a function that is not in tools.")
    return chosen, must_call


def _named(choice: Parameters, details: Details) -> tuple[set[str], bool]:
    entries, must_call = [choice], True
    if choice.optional("type", str) == "allowed_tools":
        allowed = details(choice, "allowed_tools")
        entries, must_call = allowed.objects("tools", MAX_TOOLS), allowed.optional("mode", str) == "required"
    return {details(each, "function").required("name", str) for each in entries}, must_call


def _schema(wanted: Parameters, details: Details) -> Mapping[str, Any] | None:
    match wanted.optional("type", str):
        case None | "text":
            return None
        case "json_object":
            return {"type": "object"}
        case "json_schema":
            holder = details(wanted, "json_schema")
            schema: dict[str, Any] = holder.required("schema", dict)
            try:
                check_output_schema(schema)
            except InvalidInput as error:
                raise bad(holder.name("schema"), " ".join(*error.errors.values())) from error
            return schema
    raise bad(wanted.name("type"), "Must be text, json_object or json_schema.")
