"""The forms of a plan and of a task's reply: in words, and as schemas for models that can be held to one."""

from collections.abc import Sequence
from typing import Any

Schema = dict[str, Any]

PLAN_FORM = """\
Answer with one JSON object:
- "reasoning": a sentence or two on how you split the work.
- "tasks": a list. Each has an "id" (t1, t2 and so on), a "description" that tells its agent what to do, \
the "agent"'s name, and "deps": the ids of the tasks whose results it needs. Tasks that need nothing from \
each other run at the same time. A large task may hold "subtasks".
- "team", if needed: "notes" for every agent, and "prompts" that replace an agent's system prompt.
Only plan. Do not do the tasks."""

REPLY_FORM = """\
You work in a team. Do your own task only, and answer with one JSON object:
- "output": the finished work itself, in full. Later tasks get it.
- "artifact", only if your task asks for files: {"files": [{"path", "content"}]}.
- "messages", only if others must know something: [{"topic", "text"}]. The topic "all" reaches everyone, and \
an agent's name reaches that agent. "subscribe" lists other topics that you want to hear."""

_TEXT: Schema = {"type": "string"}


def _object(required: Schema, **optional: Schema) -> Schema:
    properties = required | optional
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _prompts(names: Sequence[str]) -> Schema:
    return _list(_object({"agent": {"type": "string", "enum": list(names)}, "system_prompt": _TEXT}))


def plan_schema(names: Sequence[str]) -> Schema:
    agent = {"type": "string", "enum": list(names)}
    fields = {"id": _TEXT, "description": _TEXT, "agent": agent, "deps": _list(_TEXT)}
    tasks = _list(_object(fields, subtasks=_list(_object(fields)))) | {"minItems": 1}
    return _object(
        {"reasoning": _TEXT, "tasks": tasks}, team=_object({}, notes=_TEXT, prompts=_prompts(names))
    )


def reply_schema(names: Sequence[str]) -> Schema:
    return _object(
        {"output": _TEXT},
        artifact=_object({"files": _list(_object({"path": _TEXT, "content": _TEXT}))}),
        messages=_list(_object({"topic": _TEXT, "text": _TEXT})),
        subscribe=_list(_TEXT),
        team=_object({"prompts": _prompts(names)}),
    )
